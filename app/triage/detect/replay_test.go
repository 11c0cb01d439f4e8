package detect_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/triage/detect"
)

var historyFolder = flag.String("history", "", "a folder of streams to replay, each a folder of CTRF files")

// ctrfRun is as much of a CTRF file as the replay needs.
type ctrfRun struct {
	Summary     struct{ Start int64 }
	Environment struct{ Commit, BranchName string }
	Tests       []struct {
		Name, FilePath, Status, Message string
		Duration                        float64
		Flaky                           bool
	}
}

func readStream(t *testing.T, folder string) *trial {
	t.Helper()
	var runs []ctrfRun
	for _, name := range must(filepath.Glob(filepath.Join(folder, "*.json"))) {
		var file struct{ Results ctrfRun }
		if err := json.Unmarshal(must(os.ReadFile(name)), &file); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		runs = append(runs, file.Results)
	}
	slices.SortStableFunc(runs, func(x, y ctrfRun) int { return cmp.Compare(x.Summary.Start, y.Summary.Start) })
	stream := &trial{}
	tests := map[[2]string]int{}
	for _, source := range runs {
		run := &model.Run{StartedAt: source.Summary.Start}
		run.Commit = source.Environment.Commit
		run.Branch = source.Environment.BranchName
		stream.add(run, func(yield func(int, model.Result) bool) {
			for _, test := range source.Tests {
				name := [2]string{test.FilePath, test.Name}
				if _, ok := tests[name]; !ok {
					tests[name] = len(tests)
				}
				result := model.Result{Outcome: model.Skipped, DurationMs: int32(test.Duration), AttemptCount: 1}
				switch {
				case test.Status == "failed":
					result.Outcome = model.Failed
					result.SetError(&model.Error{Message: test.Message})
				case test.Flaky:
					result.Outcome = model.Flaky
				case test.Status == "passed":
					result.Outcome = model.Passed
				}
				yield(tests[name], result)
			}
		})
	}
	return stream
}

// replay gathers how often the next runs bore out what was said after each run.
type replay struct {
	figures
	*trial
	listed map[int]bool // the tests that have been listed as slower
}

func (r *replay) step(run int) {
	timeline := r.timeline(run + 1)
	main := detect.FindMainLine(timeline.Runs, "")
	a := detect.Analyze(timeline, main, nil)
	for test, finding := range r.labels(a, run) {
		next := r.after(test, run)
		if len(next) == 0 || next[0].outcome == model.Skipped {
			continue
		}
		passed := next[0].outcome.Passing()
		switch {
		case finding.Label == detect.LabelFlaky:
			r.figures.add("known flaky, and passes next", passed)
		case finding.Label == detect.LabelNew:
		case finding.Breakage.LastPassing == model.Unknown:
			r.figures.add("already broken, and fails next", !passed)
		default:
			r.figures.add("already broken, and fails next", !passed)
			r.figures.add("the same, of tests that once passed", !passed)
		}
	}
	for _, slowdown := range a.Slower(main.Name) {
		held, known := r.holds(slowdown, run)
		listedBefore := r.listed[slowdown.Test]
		r.listed[slowdown.Test] = true
		if !known {
			continue
		}
		r.figures.add("slower, and holds", held)
		if !listedBefore {
			r.figures.add("the same, when first listed", held)
		}
	}
}

// holds reports whether the median of a test's passes in the next ten runs is nearer, by ratio, to its
// slow duration than to its fast one. That is known if ten runs follow, and it passes in five.
func (r *replay) holds(s detect.Slowdown, run int) (held, known bool) {
	const runs, fewest = 10, 5
	var durations []int32
	for _, next := range r.after(s.Test, run) {
		if int(next.run) <= run+runs && next.outcome.Passing() {
			durations = append(durations, next.ms)
		}
	}
	midway := math.Sqrt(float64(s.BeforeMs * s.AfterMs))
	return float64(model.Percentile(durations, 0.5)) >= midway, run+runs < len(r.runs) && len(durations) >= fewest
}

func corpusFolder(t *testing.T) string {
	t.Helper()
	const missing = "TESTLORE_CORPUS is not set: it names the folder that holds the real history"
	folder := os.Getenv("TESTLORE_CORPUS")
	switch {
	case folder != "":
	case os.Getenv("CI") == "true":
		t.Fatal(missing)
	default:
		t.Skip(missing)
	}
	return folder
}

// TestRealHistory logs the table in docs/triage.md. Each step sees only the runs up to its own.
func TestRealHistory(t *testing.T) {
	folder := *historyFolder
	floors := map[string]float64{}
	if folder == "" {
		archive := filepath.Join(corpusFolder(t), "histories", "lammps.tar.xz")
		folder = t.TempDir()
		output, err := exec.CommandContext(t.Context(), "tar", "-xf", archive, "-C", folder, "--strip-components=1").
			CombinedOutput()
		if err != nil {
			t.Fatalf("tar: %v: %s", err, output)
		}
		floors = map[string]float64{"already broken, and fails next": 0.99, "slower, and holds": 0.95}
	}
	total := figures{}
	for _, entry := range must(os.ReadDir(folder)) {
		r := replay{total, readStream(t, filepath.Join(folder, entry.Name())), map[int]bool{}}
		for run := range r.runs {
			r.step(run)
		}
	}
	for _, name := range []string{
		"known flaky, and passes next", "already broken, and fails next", "the same, of tests that once passed",
		"slower, and holds", "the same, when first listed",
	} {
		got := cmp.Or(total[name], &share{})
		t.Logf("| %s | %d of %d | %.1f%% |", name, got.hits, got.of, 100*got.rate())
		if floors[name] > 0 && !(got.rate() >= floors[name]) {
			t.Errorf("%s: below %.0f%%", name, 100*floors[name])
		}
	}
}
