package repo_test

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
)

func TestLoadErrorsAreKnownWithoutTheirTitles(t *testing.T) {
	written, _ := folderSite(t)
	add(t, written, record("1", model.Job{}, "a=passed unloaded=error b=failed"))
	released := &repo.Site{Store: must(store.New("../../testdata/release-1-load-error/site", nil, ""))}
	for _, site := range []*repo.Site{written, released} {
		index := must(read(t, site).TestIndex(t.Context()))
		var want []int32
		for test := range int32(index.Len()) {
			if index.Test(test).Title == model.NotLoaded {
				want = append(want, test)
			}
		}
		if len(want) == 0 || !slices.Equal(index.LoadErrors, want) {
			t.Errorf("%s: the load errors are %v, and should be %v", site.Store, index.LoadErrors, want)
		}
	}
}

func TestMessagesReadTheSameWithoutLongStacks(t *testing.T) {
	const tests = 200
	run := record("1", model.Job{}, "")
	noise := rand.NewChaCha8([32]byte{})
	for i := range tests {
		frames := make([]byte, 2000)
		must(noise.Read(frames))
		problem := model.Error{Stack: hex.EncodeToString(frames)}
		if i%10 > 0 {
			problem.Message = fmt.Sprint("broke in case ", i)
		}
		result := model.Result{Test: &model.Test{Title: fmt.Sprint(i)}, Outcome: model.Failed, AttemptCount: 1}
		result.SetError(&problem)
		run.Results = append(run.Results, result)
	}
	site, _ := folderSite(t)
	add(t, site, run)
	h := read(t, site)
	results := must(h.Results(t.Context(), history.ResultQuery{Runs: h.AllRuns, Columns: history.WithMessages}))
	if len(results) != tests {
		t.Fatalf("got %d results", len(results))
	}
	for i := range results {
		got, want := results[i].Result().Last(), run.Results[i]
		if results[i].ErrorText() != want.ErrorText() || got.Message != "" && got.Stack != "" {
			t.Errorf("case %d has the message %q and a stack of %d bytes", i, got.Message, len(got.Stack))
		}
	}
}
