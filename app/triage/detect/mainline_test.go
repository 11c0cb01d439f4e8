package detect_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/triage/detect"
)

func TestMainLine(t *testing.T) {
	// A run is its branch, then # if it has a pull request, or > and the CI's default branch.
	for _, c := range []struct{ runs, configured, want string }{
		{runs: "x x master", want: "master"},
		{runs: "develop main develop", want: "main"},
		{runs: "x y y", want: "y"},
		{runs: "x# x# y", want: "y"},
		{runs: "x# x#", want: "main"},
		{runs: "main dev>dev main", want: "dev"},
		{runs: "main>main dev main", configured: "dev", want: "dev"},
		{runs: "main x", configured: "dev", want: "main"},
		{runs: "x>main x>main", want: "main"},
		{runs: strings.Repeat("nightly>main ", 25), want: "nightly"},
		{runs: "master master main x main", want: "main master"},
		{runs: strings.Repeat("master ", 10) + "main master main", want: "main master"},
		{runs: "master main master main", want: "main"},
		{runs: "old>old old>old new>new", want: "new old"},
		{runs: "master>master master>master x>main", want: "master"},
	} {
		var runs []*model.Run
		for text := range strings.FieldsSeq(c.runs) {
			run := &model.Run{}
			text, run.DefaultBranch, _ = strings.Cut(text, ">")
			run.Branch = strings.TrimSuffix(text, "#")
			run.PullRequest = text[len(run.Branch):]
			runs = append(runs, run)
		}
		line := detect.FindMainLine(runs, c.configured)
		got := strings.Join(append([]string{line.Name}, line.Former...), " ")
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestCommitOrder(t *testing.T) {
	// A run is its commit, then ^ and its parent, @ and its time, * if dirty, or : and its branch.
	for runs, want := range map[string]string{
		"a b c":             "0 1 2",
		"a b c a":           "0 3 1 2",
		"a b x:x c b":       "0 1 2 4 3",
		"a b a*":            "0 1 2",
		"a@1 c@3 b@2":       "0 2 1",
		"a c^b b^a":         "0 2 1",
		"a@5 b^a@4":         "0 1",
		"a@1 b@2 old:x@0 b": "0 1 2 3",
	} {
		var list []*model.Run
		for text := range strings.FieldsSeq(runs) {
			run := &model.Run{ID: strconv.Itoa(len(list))}
			text, at, _ := strings.Cut(text, "@")
			run.CommittedAt, _ = strconv.ParseInt(at, 10, 64)
			text, run.Branch, _ = strings.Cut(text, ":")
			text, run.Parent, _ = strings.Cut(text, "^")
			run.Commit = strings.TrimSuffix(text, "*")
			if run.Commit != text {
				run.Dirty = model.DirtyYes
			}
			list = append(list, run)
		}
		var got []string
		for _, run := range detect.InCommitOrder(list, detect.MainLine{}) {
			got = append(got, run.ID)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", runs, got, want)
		}
	}
}

func TestCommitOrderSortsAnyOrderOfRunning(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		runs := make([]*model.Run, 12)
		for i := range runs {
			runs[i] = &model.Run{Number: int32(i)}
			runs[i].CommittedAt = 1 + dice.Int64N(8)
			runs[i].Commit = strconv.FormatInt(runs[i].CommittedAt, 10)
		}
		want := slices.Clone(runs)
		slices.SortStableFunc(want, func(x, y *model.Run) int { return int(x.CommittedAt - y.CommittedAt) })
		if !slices.Equal(detect.InCommitOrder(runs, detect.MainLine{}), want) {
			t.Fatalf("runs are not in the order of their commits")
		}
	}
}
