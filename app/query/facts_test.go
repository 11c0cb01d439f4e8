package query

import (
	"os/exec"
	"testing"

	"github.com/testlore/testlore/app/history"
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

func TestRepeatCommandsKeepTitlesAsText(t *testing.T) {
	failed := []history.Stored{{Outcome: model.Failed, Entry: &history.Entry{File: "a b.spec.ts", Title: "it's $(id) `x` (1+1)", Project: "web;kit"}}}
	commands := RepeatCommands(&model.Job{Tool: "playwright"}, failed)
	out, err := exec.Command("sh", "-c", `printf '%s\n' `+commands[1].Line).Output()
	want := "npx\nplaywright\ntest\na b.spec.ts\n--grep\n(it's \\$\\(id\\) `x` \\(1\\+1\\))\n--project=web;kit\n"
	if err != nil || string(out) != want {
		t.Errorf("the shell read %q (%v)", out, err)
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
