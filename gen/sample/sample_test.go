package sample

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
)

func read(t *testing.T, name string, data []byte) *archive.Report {
	t.Helper()
	var reports []*archive.Report
	file := archive.File{Name: name, Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }}
	_, err := new(archive.Reader).Read(file, func(r *archive.Report) error {
		reports = append(reports, r)
		return nil
	})
	if err != nil || len(reports) != 1 {
		t.Fatalf("%s gave %d reports: %v", name, len(reports), err)
	}
	return reports[0]
}

func TestSeedsRepeat(t *testing.T) {
	records := func(seed uint64) []*model.Record {
		return slices.Collect(Shape{Runs: 8, Tests: 30, Seed: seed}.Records())
	}
	if !cmp.Equal(records(1), records(1)) || cmp.Equal(records(1), records(2)) {
		t.Error("a history must follow from its seed")
	}
}

func TestTypicalHistory(t *testing.T) {
	end := time.Date(2026, time.May, 4, 12, 0, 0, 0, time.UTC)
	var counts model.Counts
	var started []int64
	for record := range (Shape{Runs: 1000, Tests: 500, Seed: 1, End: end}).Records() {
		counts, started = counts.Plus(model.CountsOf(record.Results)), append(started, record.Jobs[0].StartedAt)
	}
	if share := float64(counts.Failing()) / float64(counts.Total); share < 0.005 || share > 0.02 {
		t.Errorf("%.2f%% of results fail, want about 1%%", 100*share)
	}
	if !slices.IsSorted(started) || started[len(started)-1] != end.UnixMilli() {
		t.Error("runs must be in order, and the last must start at End")
	}
}

func TestCatalogueHasNoRepeats(t *testing.T) {
	ids := map[string]bool{}
	for _, test := range catalogue(200_000) {
		ids[test.ID()] = true
	}
	if len(ids) != 200_000 {
		t.Errorf("%d distinct tests", len(ids))
	}
}

func eventfulRun() *model.Record {
	mix := Mix{Retries: 1, Flaky: 0.5, Skipped: 0.1, Breakages: 0.2, Unfixed: 1, MedianMs: 150}
	return Shape{Runs: 1, Tests: 200, Seed: 1, Mix: &mix}.Plan().Record(0)
}

func TestZenAndJUnitNameTheSameResults(t *testing.T) {
	record := eventfulRun()
	for name, data := range map[string][]byte{"run.jsonl": AppendZen(nil, record), "run.xml": AppendJUnit(nil, record)} {
		got := read(t, name, data).Results
		if diff := cmp.Diff(record.Results, got, cmpopts.IgnoreFields(model.Result{}, "Attempts", "AttemptCount"), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestReportsKeepTheirCounts(t *testing.T) {
	record := eventfulRun()
	want := model.CountsOf(record.Results)
	for _, report := range Reports {
		t.Run(report.Name, func(t *testing.T) {
			data, err := report.Render(record)
			if err != nil {
				t.Fatal(err)
			}
			got := model.CountsOf(read(t, "run"+report.Extension, data).Results)
			if got.Total != want.Total || got.Failing() != want.Failing() || got.Skipped != want.Skipped {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}

func TestDemoReadsBackWhole(t *testing.T) {
	dir, now := t.TempDir(), time.Date(2026, time.May, 4, 12, 0, 0, 0, time.UTC)
	if err := WriteDemo(dir, now); err != nil {
		t.Fatal(err)
	}
	for _, plan := range Demo(now) {
		for want := range plan.Records() {
			data, err := os.ReadFile(filepath.Join(dir, want.Key+".json"))
			if err != nil {
				t.Fatal(err)
			}
			got := read(t, want.Key+".json", data)
			if got.Label != want.Label || !cmp.Equal(got.Jobs, want.Jobs) || got.End() > now.UnixMilli() {
				t.Fatalf("got %+v %+v, want %+v %+v, over by now", got.Label, got.Jobs, want.Label, want.Jobs)
			}
			if diff := cmp.Diff(want.Results[:20], got.Results[:20], cmpopts.EquateEmpty()); diff != "" || len(got.Results) != len(want.Results) {
				t.Fatalf("%s: %s", want.Key, diff)
			}
		}
	}
}
