package query

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// Real runners execute these commands in gen/internal/e2e/runners.

func repeatOf(job model.Job, entries ...history.Entry) string {
	var pointers []*history.Entry
	for i := range entries {
		pointers = append(pointers, &entries[i])
	}
	return repeatTests(&job, pointers)
}

func TestRepeatCommandsKeepTitlesAsText(t *testing.T) {
	line := repeatOf(model.Job{Tool: "playwright"},
		history.Entry{File: "a b.spec.ts", Title: "it's $(id) `x` (1+1)", Project: "web;kit"})
	out, err := exec.Command("sh", "-c", `printf '%s\n' `+line).Output()
	want := []string{
		"npx", "playwright", "test", `a b\.spec\.ts`, "--project=web;kit",
		"--grep", "(^| )(it's \\$\\(id\\) `x` \\(1\\+1\\))( @.*)? *$", "",
	}
	if err != nil || !slices.Equal(strings.Split(string(out), "\n"), want) {
		t.Errorf("the shell read %q (%v)", out, err)
	}
}

func TestRepeatCommandsFollowTheJob(t *testing.T) {
	pytest := history.Entry{Suite: "tests.test_cart.TestTotal", Title: "test_sums[1]", Path: "api/tests/test_cart.py"}
	jest := history.Entry{File: "web/cart.test.js", Title: "adds"}
	ran := func(folder, command string) model.Job {
		return model.Job{Folder: folder, Recipe: model.Recipe{Command: command}}
	}
	for want, got := range map[string]string{
		"(cd api && uv run pytest -c ci.ini 'tests/test_cart.py::TestTotal::test_sums[1]')": repeatOf(
			ran("api", "uv run pytest -x -c ci.ini --junitxml=junit.xml tests"), pytest),
		"(cd api && pytest 'tests/test_cart.py::TestTotal::test_sums[1]')": repeatOf(ran("", "cd api && pytest"), pytest),
		"pytest tests/test_cart.py::test_sums": repeatOf(
			model.Job{Tool: "pytest"}, history.Entry{Suite: "tests.test_cart", Title: "test_sums[order-…]"}),
		`npx jest 'web/cart\.test\.js' --testNamePattern '(^| )(adds) *$'; npx jest 'pay\.test\.js'`: repeatOf(
			model.Job{Tool: "jest"}, jest, history.Entry{File: "pay.test.js", Title: model.NotLoaded}),
		`npx mocha --grep '(^| )(logs in as .*) *$'`: repeatOf(
			model.Job{Tool: "mocha"}, history.Entry{Title: "logs in as ***"}),
		"": repeatOf(ran("", "node build.js"), jest),
	} {
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestEachJobHasItsOwnCommands(t *testing.T) {
	run := &model.Run{Jobs: []model.Job{{Name: "api", Tool: "pytest"}, {Name: "e2e", Tool: "playwright"}}}
	failed := history.Stored{Job: 1, Outcome: model.Failed, Entry: &history.Entry{File: "pay.ts", Title: "checkout"}}
	var got []string
	for _, command := range RepeatCommands(run, []history.Stored{failed}) {
		got = append(got, command.Label+": "+command.Line)
	}
	want := []string{
		"All tests in api: pytest", "All tests in e2e: npx playwright test",
		`Only the failures in e2e: npx playwright test 'pay\.ts' --grep '(^| )(checkout)( @.*)? *$'`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestJobNamesMayLeaveOutWhatTellsCopiesApart(t *testing.T) {
	run := &model.Run{ProjectsJSON: `[{"project": "firefox"}]`}
	for name, want := range map[string]bool{
		"test": true, "test Linux": true, "test (3.12, pg) Linux": true, "test 2/4": true, "test: [a, b]": true,
		"test firefox": true, "tests": false, "test e2e": false, "test2": false, "lint": false,
	} {
		if JobIs(run, &model.Job{Name: name}, "test") != want {
			t.Errorf("is %q job test? want %v", name, want)
		}
	}
}

func TestRepeatCommandsTurnAllureNamesIntoPytestNodes(t *testing.T) {
	const module = "tests.test_cart"
	for want, entry := range map[string]history.Entry{
		"pytest tests/test_cart.py::test_sums": {File: module, Suite: "tests > test_cart", Title: "test_sums [qty=1]"},
		"pytest api/tests/test_cart.py::TestTotal::test_sums": {
			File: module, Path: "api/tests/test_cart.py", Suite: "tests > test_cart > TestTotal", Title: "test_sums",
		},
		"pytest tests/test_cart.py": {File: module, Suite: "tests > test_cart", Title: "Sums the cart"},
		"pytest tests/test_pay.py":  {File: "tests.test_pay", Suite: "tests > Checkout", Title: "test_pays"},
	} {
		got := repeatOf(model.Job{Tool: "pytest"}, entry)
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
