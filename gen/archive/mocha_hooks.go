package archive

import (
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// mochaHook is a hook that failed. Mocha reports it as a test, under a title
// such as `"before each" hook: log in for "adds"` or `"before all" hook in "Cart"`.
type mochaHook struct {
	kind string // before all, before each, after each or after all
	test string // the title of the test that it ran for, if it names one
}

func parseMochaHook(title string) (mochaHook, bool) {
	quoted, rest, ok := strings.Cut(title, `" hook`)
	kinds := []string{`"before all`, `"before each`, `"after each`, `"after all`}
	if !ok || !slices.Contains(kinds, quoted) {
		return mochaHook{}, false
	}
	_, test, _ := strings.Cut(rest, ` for "`)
	return mochaHook{kind: quoted[1:], test: strings.TrimSuffix(test, `"`)}, true
}

// blameMochaHook gives the failure of a hook to the test that it ran for, so that the hook has no history
// of its own. It reports whether the result is still to be added: any other result is left as it is.
func (r *Report) blameMochaHook(result *model.Result) bool {
	hook, isHook := parseMochaHook(result.Test.Title)
	if !isHook || !result.Outcome.Failing() {
		return true
	}
	test := result.Test
	described := strings.TrimSpace(test.Suite + " " + test.Title)
	if hook.kind == "after all" {
		r.fail(described + ": " + result.ErrorText())
		return false
	}
	r.stop(described + " failed, so Mocha ran no more tests of that suite.")
	if hook.kind == "after each" && r.failLatest(hook.test, result) {
		return false
	}
	keepFormerNames(test)
	test.Title = hook.test
	if hook.test == "" || test.Suite == "" { // a root hook does not say which suite its test is in
		test.Title = model.NotLoaded
	}
	return true
}

// failLatest adds a hook's failure to the latest result with the title, and reports whether there is one.
func (r *Report) failLatest(title string, hook *model.Result) bool {
	for i := range slices.Backward(r.Results) {
		result := &r.Results[i]
		inSuite := result.Test.File == hook.Test.File && strings.HasPrefix(result.Test.Suite, hook.Test.Suite)
		if !inSuite || result.Test.Title != title {
			continue
		}
		result.SetError(joinProblems(errorOf(result), errorOf(hook)))
		if !result.Outcome.Failing() {
			result.Outcome = hook.Outcome
		}
		return true
	}
	return false
}
