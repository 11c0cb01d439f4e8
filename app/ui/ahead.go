package ui

import "encoding/json"

// ahead is what the loader fetches for a link while the viewer is still on its way. It is a guess that saves round
// trips, and a page works whatever it says. Every page gets the runs, and by default the tests and recent outcomes.
type ahead struct {
	RunsOnly bool `json:"runsOnly,omitzero"`
	// Scattered is set if the page needs a little of every segment, and only the viewer can tell which.
	Scattered bool `json:"scattered,omitzero"`
	Charts    bool `json:"charts,omitzero"`
	Totals    bool `json:"totals,omitzero"`
	Evidence  bool `json:"evidence,omitzero"` // its index
	// Durations and Details are numbers of the newest segments.
	Durations int `json:"durations,omitzero"`
	Details   int `json:"details,omitzero"`
}

// recentRun is for a page about one run. A link from CI is nearly always to one of the newest.
var recentRun = ahead{Durations: 1, Details: 2, Evidence: true}

var (
	recentResults = ahead{Durations: 2, Details: 2}
	chartsOfRuns  = ahead{RunsOnly: true, Charts: true}
	chartsOfTests = ahead{Scattered: true, Charts: true}
)

// AheadJSON gives each route's pattern with what to fetch ahead for it. The loader is built with it.
func AheadJSON() ([]byte, error) {
	byPattern := map[string]ahead{}
	for _, r := range routes() {
		byPattern[r.pattern] = r.ahead
	}
	return json.Marshal(byPattern)
}
