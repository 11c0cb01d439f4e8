package ui

import (
	"encoding/json"

	"github.com/testlore/testlore/app/triage"
)

// ahead is what the loader fetches for a link while the viewer is still on its way. It is a guess that saves round
// trips, and a page works whatever it says. Every page gets the runs, and by default the tests and recent outcomes.
type ahead struct {
	RunsOnly bool `json:"runsOnly,omitzero"`
	// Scattered is set if the page needs a little of every segment, and only the viewer can tell which.
	Scattered bool `json:"scattered,omitzero"`
	Charts    bool `json:"charts,omitzero"`
	Totals    bool `json:"totals,omitzero"`
	Evidence  bool `json:"evidence,omitzero"` // its index
	// Outcomes is set for every page by AheadJSON.
	Outcomes  reach `json:"outcomes,omitzero"`
	Durations reach `json:"durations,omitzero"`
	Details   reach `json:"details,omitzero"`
}

// reach chooses the newest segments, until they hold so many runs or so many results.
type reach struct {
	Runs    int `json:"runs"`
	Results int `json:"results"`
}

var (
	window = reach{Runs: triage.MostRuns, Results: triage.MostResults}
	// A link from CI is nearly always to one of the newest runs. Merging keeps those in small segments.
	newestRuns = reach{Runs: 4, Results: 1000}

	recentRun     = ahead{Durations: newestRuns, Details: window, Evidence: true}
	recentResults = ahead{Durations: window, Details: window}
	chartsOfRuns  = ahead{RunsOnly: true, Charts: true}
	chartsOfTests = ahead{Scattered: true, Charts: true}
)

// AheadJSON gives each route's pattern with what to fetch ahead for it. The loader is built with it.
func AheadJSON() ([]byte, error) {
	byPattern := map[string]ahead{}
	for _, r := range routes() {
		r.ahead.Outcomes = window
		byPattern[r.pattern] = r.ahead
	}
	return json.Marshal(byPattern)
}
