package archive

import (
	"bytes"
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// goPackage is one execution of a package's tests.
type goPackage struct {
	name    string
	output  []byte // what belongs to no running test
	running map[string]*goTest
	started int
	results []model.Result
	// failedParents are the tests with a subtest that failed.
	failedParents map[string]bool
	// announced is set by a start event, which promises a final one.
	announced bool
	// stopped is set if it ended before all its tests had run.
	stopped bool
}

// goTest is a test until its final event.
type goTest struct {
	order  int
	output []byte
	tags   []string
	paused bool // at t.Parallel
}

const goUnfinished = "It had not finished when its package stopped."

func goStopped(pkg string) string {
	return "The package " + pkg + " stopped before all its tests had run."
}

func newGoPackage(name string) *goPackage {
	return &goPackage{name: name, running: map[string]*goTest{}, failedParents: map[string]bool{}}
}

// goParents yields the tests that a subtest is nested in, innermost first.
func goParents(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := len(name) - 1; at > 0; at-- {
			if name[at] == '/' && !yield(name[:at]) {
				return
			}
		}
	}
}

func goTopLevel(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}

// test starts the test if it is not running, as run events can be missing.
func (p *goPackage) test(name string) *goTest {
	test := p.running[name]
	if test == nil {
		p.started++
		test = &goTest{order: p.started}
		p.running[name] = test
	}
	return test
}

func (p *goPackage) addOutput(name string, output goText) {
	if output.starts && name != "" {
		p.test(name)
	}
	if output.text == "" {
		return
	}
	kept := &p.output // output can follow a test's end, and must not bring it back
	if test := p.running[name]; test != nil {
		kept = &test.output
	}
	*kept = appendOutput(*kept, []byte(withoutGoFrames(output.text, name)))
}

func (p *goPackage) endTest(name string, outcome model.Outcome, ms float64) {
	test := p.test(name)
	delete(p.running, name)
	result := newResult(&model.Test{File: p.name, Title: name, Tags: test.tags}, outcome, ms, nil)
	switch {
	case outcome == model.Skipped:
		result.SetError(goSkipReason(string(test.output)))
	case outcome.Failing():
		p.explainFailure(&result, parseGoOutput(string(test.output)))
	}
	if len(p.failedParents) > 0 {
		delete(p.failedParents, name)
	}
	p.results = append(p.results, result)
}

func (p *goPackage) explainFailure(result *model.Result, output *goOutput) {
	name := result.Test.Title
	p.stopped = p.stopped || output.crash >= 0
	if p.failedParents[name] {
		output = p.returnPanic(name, output)
		// A report may be only a log, but to pass it over could hide a failure.
		result.Inherited = !output.hasReport()
	}
	result.SetError(output.failure())
	if result.Inherited {
		result.SetError(newError("A subtest failed.", ""))
	}
	for parent := range goParents(name) {
		p.failedParents[parent] = true
	}
}

// returnPanic gives a subtest's panic, which is printed once its parents have failed, back to it.
// It returns what is left of the parent's output.
func (p *goPackage) returnPanic(parent string, output *goOutput) *goOutput {
	if output.crash < 0 || output.crashedIn("."+parent+"(") {
		return output
	}
	var subtest *model.Result
	for i := range slices.Backward(p.results) {
		result := &p.results[i]
		if !failing(*result) || !strings.HasPrefix(result.Test.Title, parent+"/") {
			break
		}
		subtest = result
		parent = result.Test.Title
	}
	if subtest == nil {
		return output
	}
	before := subtest.Last()
	trace := output.text(lineRange{output.crash, len(output.lines)})
	subtest.SetError(newError(output.message(), cmp.Or(before.Stack, before.Message)+"\n"+trace))
	return &goOutput{lines: output.lines[:output.crash], reports: output.reports, crash: -1}
}

// end finishes the tests that have no final event. The outcome is the package's, or Interrupted if it has none.
func (p *goPackage) end(outcome model.Outcome) {
	// Innermost first, so that a parent ends after its subtests.
	names := slices.SortedFunc(maps.Keys(p.running), func(a, b string) int {
		return p.running[b].order - p.running[a].order
	})
	names = slices.DeleteFunc(names, func(name string) bool {
		// Benchmarks have no final event.
		isMeasured := strings.HasPrefix(name, "Benchmark") && bytes.Contains(p.running[name].output, []byte("ns/op"))
		if isMeasured || !outcome.Failing() {
			p.endTest(name, model.Passed, model.Unknown)
		}
		return p.running[name] == nil
	})
	if len(names) > 0 {
		p.endAbruptly(names, outcome)
	}
	if outcome.Failing() && parseGoOutput(string(p.output)).crash >= 0 {
		p.stopped = true
	}
	if bytes.Contains(p.output, []byte("\t(cached)")) {
		for i := range p.results {
			p.results[i].Cached = true
		}
	}
}

// endAbruptly fails the running tests that may have ended the process, and skips the others.
func (p *goPackage) endAbruptly(names []string, outcome model.Outcome) {
	explained := p.stopped && slices.ContainsFunc(p.results, hasCrash)
	p.stopped = true
	// The last words of a process are put down to whichever test printed last.
	ending := p.output
	for _, name := range names {
		if parseGoOutput(string(p.running[name].output)).crash >= 0 {
			ending = p.running[name].output
		}
		if bytes.Contains(p.running[name].output, []byte("signal: interrupt")) {
			outcome = model.Interrupted
		}
	}
	crash := parseGoOutput(string(ending))
	if bytes.Contains(ending, []byte("panic: test timed out")) {
		outcome = model.TimedOut
	}
	var suspects map[string]bool
	if !explained {
		suspects = p.suspects(names, crash)
	}
	for _, name := range names {
		test := p.running[name]
		switch {
		case p.failedParents[name] && !suspects[name]:
			p.endTest(name, outcome, model.Unknown)
		case !suspects[name]:
			test.output = []byte(goUnfinished)
			p.endTest(name, model.Skipped, model.Unknown)
		default:
			own := parseGoOutput(string(test.output))
			if own.crash < 0 {
				test.output = slices.Concat(test.output, ending)
			}
			delete(p.failedParents, name)
			p.endTest(name, outcome, model.Unknown)
		}
	}
}

func hasCrash(result model.Result) bool {
	return failing(result) && parseGoOutput(result.Last().Message).crash >= 0
}

// suspects are the tests that were at work: not paused, and not waiting for a subtest.
// If a crash's trace names some of them, it is only those.
func (p *goPackage) suspects(names []string, crash *goOutput) map[string]bool {
	waiting := map[string]bool{}
	working := map[string]bool{}
	traced := map[string]bool{}
	for _, name := range names {
		if p.running[name].paused || waiting[name] {
			continue
		}
		for parent := range goParents(name) {
			waiting[parent] = true
		}
		working[name] = true
		function := "." + goTopLevel(name)
		if crash.crashedIn(function+"(") || crash.crashedIn(function+".") {
			traced[name] = true
		}
	}
	if len(traced) > 0 {
		return traced
	}
	return working
}
