package model

import (
	"cmp"
	"math"
	"slices"
)

// Tally sums the results of a run, or of one project in it.
type Tally struct {
	Counts
	Files      int   `json:"files"`        // or Unknown
	Timed      int   `json:"timed"`        // results, skips aside, that have a duration
	TestTimeMs int64 `json:"test_time_ms"` // their sum, or Unknown
	P95Ms      int64 `json:"p95_ms"`       // their 95th percentile, or Unknown
}

// ProjectTally is one project's share of a run.
type ProjectTally struct {
	Project string `json:"project"`
	Tally
}

// Tallier builds the tallies of one run. It is quickest when results come project by project and file by file.
type Tallier struct {
	shares  []*share
	current *share
}

type share struct {
	project   string
	lastFile  string
	files     map[string]bool
	outcomes  Histogram
	durations []int32
	timeMs    int64
}

// Add counts a result.
func (t *Tallier) Add(project, file string, outcome Outcome, durationMs int32) {
	s := t.current
	if s == nil || s.project != project {
		s = t.shareOf(project)
	}
	if s.lastFile != file && file != "" {
		s.lastFile = file
		s.files[file] = true
	}
	s.outcomes[outcome]++
	if outcome != Skipped && durationMs >= 0 {
		s.durations = append(s.durations, durationMs)
		s.timeMs += int64(durationMs)
	}
}

func (t *Tallier) shareOf(project string) *share {
	byProject := func(s *share, name string) int { return cmp.Compare(s.project, name) }
	i, found := slices.BinarySearchFunc(t.shares, project, byProject)
	if !found {
		t.shares = slices.Insert(t.shares, i, &share{project: project, files: map[string]bool{}})
	}
	t.current = t.shares[i]
	return t.current
}

// Tally sums what was added, in all and by project.
func (t *Tallier) Tally() (Tally, []ProjectTally) {
	projects := make([]ProjectTally, len(t.shares))
	for i, s := range t.shares {
		projects[i] = ProjectTally{s.project, s.tally()}
	}
	if len(projects) == 1 {
		return projects[0].Tally, projects
	}
	all := share{files: map[string]bool{}}
	for _, s := range t.shares {
		for outcome, n := range s.outcomes {
			all.outcomes[outcome] += n
		}
		for file := range s.files {
			all.files[file] = true
		}
		all.durations = append(all.durations, s.durations...)
		all.timeMs += s.timeMs
	}
	return all.tally(), projects
}

func (s *share) tally() Tally {
	tally := Tally{
		Counts: s.outcomes.Counts(), Files: len(s.files), Timed: len(s.durations), TestTimeMs: Unknown, P95Ms: Unknown,
	}
	if tally.Files == 0 && tally.Total > 0 {
		tally.Files = Unknown
	}
	if len(s.durations) > 0 {
		tally.TestTimeMs = s.timeMs
		tally.P95Ms = int64(Percentile(s.durations, 0.95))
	}
	return tally
}

// Percentile gives item ceil(share × n) of the values in rising order, or
// Unknown if there are none. It reorders them.
func Percentile[N int32 | int64 | float32 | float64](values []N, share float64) N {
	if len(values) == 0 {
		return Unknown
	}
	k := max(int(math.Ceil(share*float64(len(values))-1e-9))-1, 0)
	low, high := 0, len(values)-1
	for low < high { // quickselect: a sort would be most of an import's time
		pivot, i, j := values[low+(high-low)/2], low, high
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		switch {
		case k <= j:
			high = j
		case k >= i:
			low = i
		default:
			return values[k]
		}
	}
	return values[k]
}
