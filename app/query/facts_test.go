package query

import (
	"testing"

	"github.com/testlore/testlore/app/model"
)

func TestTimeSaved(t *testing.T) {
	for want, run := range map[string]model.Run{
		"45s (2.5x)":        {Workers: 10, DurationMs: 31229, Tally: model.Tally{TestTimeMs: 76712}},
		"312ms lost (0.2x)": {Workers: 10, DurationMs: 371, Tally: model.Tally{TestTimeMs: 59}},
		"0s":                {Workers: 1, DurationMs: 191729, Tally: model.Tally{TestTimeMs: 6030}},
		"":                  {Workers: model.Unknown, DurationMs: 5, Tally: model.Tally{TestTimeMs: 9}},
	} {
		if summary := SummaryOf(&run); summary.TimeSavedText() != want {
			t.Errorf("got %q, want %q", summary.TimeSavedText(), want)
		}
	}
}

func TestLinksFollowTheForge(t *testing.T) {
	for repository, want := range map[string]string{
		"https://github.com/acme/gitlab-tools.git": "https://github.com/acme/gitlab-tools/compare/aaa...bbb",
		"https://gitlab.example.com/a/b":           "https://gitlab.example.com/a/b/-/compare/aaa...bbb",
		"https://dev.azure.com/o/p/_git/r":         "https://dev.azure.com/o/p/_git/r/branchCompare?baseVersion=GCaaa&targetVersion=GCbbb",
		"javascript:alert(1)":                      "",
	} {
		run := func(commit string) *model.Run {
			return &model.Run{Label: model.Label{Git: model.Git{Commit: commit, Repository: repository}}}
		}
		if got := RangeURL(run("aaa"), run("bbb")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
