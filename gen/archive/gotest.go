package archive

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

var goTestFormat = Format{
	Name:   "go-test",
	Detail: 2,
	keys:   [][]string{{"Action", "Package"}, {"Action", "ImportPath"}, {"Action", "Test"}, {"Action", "Time"}},
	claims: hasGoEvents,
	read:   readGoTest,
}

// hasGoEvents finds events after the plain text that a failed build or a download prints.
func hasGoEvents(head []byte) bool {
	for _, start := range []string{"\n{\"Time\":\"", "\n{\"Action\":\"", "\n{\"ImportPath\":\""} {
		if before, after, ok := bytes.Cut(head, []byte(start)); ok && !bytes.Contains(before, []byte("```")) {
			line, _, _ := bytes.Cut(after, []byte("\n"))
			return bytes.Contains(line, []byte(`"Package":"`)) || bytes.Contains(line, []byte(`"Action":"`))
		}
	}
	return false
}

type goEvent struct {
	Time                                           moment
	Action, Package, Test, ImportPath, FailedBuild string
	Output, Key, Value                             string
	Elapsed                                        number
}

// goUnit is a test, or a package's own events, until its final one.
type goUnit struct {
	output []byte
	tags   []string
	order  int
}

type goPackage struct {
	goUnit
	name      string
	running   map[string]*goUnit
	hasFailed bool // one of its tests did
}

type goFile struct {
	report   *Report
	event    goEvent // the one being read
	span     span
	packages map[string]*goPackage
	started  int
	builds   map[string][]byte // compiler output by import path; "" holds plain text
	unbuilt  []string          // import paths
	blamed   map[string]bool   // packages and import paths whose failure has a result
}

func readGoTest(in *input) (*Report, error) {
	g := &goFile{report: newReport("go"), packages: map[string]*goPackage{}, builds: map[string][]byte{}, blamed: map[string]bool{}}
	if err := eachRecord(in, g.addLine); err != nil {
		return nil, err
	}
	g.finish()
	g.report.setSpan(g.span)
	g.report.Results = foldRepeats(g.report.Results, func([]model.Result) bool { return true })
	return g.report, nil
}

func (g *goFile) addLine(line *record) error {
	if line.text[0] != '{' {
		g.addText(line.text)
		return nil
	}
	event := &g.event
	*event = goEvent{}
	if err := decodeRecord(line, event); err != nil {
		return err
	}
	if len(g.report.Results) > MaxResults {
		return ErrTooManyResults
	}
	at := g.report.at(event.Time)
	g.span.cover(at, at)
	g.addEvent(event)
	return nil
}

// addText handles what Go before 1.24 prints, outside the JSON, for a package that does not build.
func (g *goFile) addText(line []byte) {
	fields := strings.Fields(string(line))
	if len(fields) == 4 && fields[0] == "FAIL" && fields[3] == "failed]" {
		g.builds[fields[1]], g.builds[""] = g.builds[""], nil
		g.unbuilt = append(g.unbuilt, fields[1])
		return
	}
	g.builds[""] = appendOutput(appendOutput(g.builds[""], line), []byte("\n"))
}

func (g *goFile) addEvent(e *goEvent) {
	switch e.Action {
	case "build-output":
		g.builds[e.ImportPath] = appendOutput(g.builds[e.ImportPath], []byte(e.Output))
	case "build-fail":
		g.unbuilt = append(g.unbuilt, e.ImportPath)
	case "run", "start":
		g.unit(e)
	case "output":
		// Output can follow a test's end, and must not bring it back.
		pkg := g.pkg(e.Package)
		unit := cmp.Or(pkg.running[e.Test], &pkg.goUnit)
		if e.Test != "" && unit == &pkg.goUnit && strings.HasPrefix(e.Output, "=== RUN") {
			unit = g.unit(e)
		}
		unit.output = appendOutput(unit.output, []byte(e.Output))
	case "attr":
		unit := g.unit(e)
		unit.tags = append(unit.tags, parameter(e.Key, e.Value))
	case "pass", "fail", "skip", "bench":
		outcome, _ := parseOutcome(e.Action) // a benchmark's end is a pass
		if e.Test == "" {
			g.endPackage(g.pkg(e.Package), outcome, e.FailedBuild)
		} else {
			g.unit(e)
			g.endTest(g.pkg(e.Package), e.Test, outcome, e.Elapsed.float()*1000)
		}
	}
}

func (g *goFile) pkg(name string) *goPackage {
	pkg := g.packages[name]
	if pkg == nil {
		pkg = &goPackage{name: name, running: map[string]*goUnit{}}
		g.packages[name] = pkg
	}
	return pkg
}

func (g *goFile) unit(e *goEvent) *goUnit {
	pkg := g.pkg(e.Package)
	if e.Test == "" {
		return &pkg.goUnit
	}
	unit := pkg.running[e.Test]
	if unit == nil {
		g.started++
		unit = &goUnit{order: g.started}
		pkg.running[e.Test] = unit
	}
	return unit
}

func (g *goFile) endTest(pkg *goPackage, name string, outcome model.Outcome, ms float64) {
	unit := pkg.running[name]
	delete(pkg.running, name)
	var detail *model.Error
	if outcome == model.Skipped {
		detail = goSkipReason(string(unit.output))
	} else if outcome.Failing() {
		detail = goError(string(unit.output))
	}
	pkg.hasFailed = pkg.hasFailed || outcome.Failing()
	test := &model.Test{File: pkg.name, Title: name, Tags: unit.tags}
	g.report.Results = append(g.report.Results, newResult(test, outcome, ms, detail))
}

// endPackage fails the tests that never ended, or else the package itself if nothing explains its failure.
func (g *goFile) endPackage(pkg *goPackage, outcome model.Outcome, failedBuild string) {
	delete(g.packages, pkg.name)
	names := slices.SortedFunc(maps.Keys(pkg.running), func(a, b string) int { return pkg.running[a].order - pkg.running[b].order })
	for _, name := range names {
		unit, ended := pkg.running[name], outcome
		switch {
		case outcome.Passing(): // benchmarks have no final event
		case strings.HasPrefix(name, "Benchmark") && bytes.Contains(unit.output, []byte("ns/op")):
			ended = model.Passed
		case bytes.Contains(slices.Concat(unit.output, pkg.output), []byte("panic: test timed out")):
			ended = model.TimedOut
		}
		if goError(string(unit.output)) == nil {
			unit.output = pkg.output
		}
		g.endTest(pkg, name, ended, math.NaN())
	}
	if outcome == model.Failed && !pkg.hasFailed {
		g.blamed[failedBuild] = true
		g.failPackage(pkg.name, slices.Concat(g.builds[cmp.Or(failedBuild, pkg.name)], pkg.output))
	}
}

func (g *goFile) failPackage(name string, output []byte) {
	g.blamed[name] = true
	test := &model.Test{File: name, Title: model.NotLoaded}
	g.report.Results = append(g.report.Results, newResult(test, model.Errored, math.NaN(), goError(string(output))))
}

func (g *goFile) finish() {
	for _, name := range slices.Sorted(maps.Keys(g.packages)) {
		if pkg := g.packages[name]; len(pkg.running) > 0 {
			g.endPackage(pkg, model.Failed, "")
			g.report.note("the events end while tests are running; those count as failed")
		}
	}
	for _, path := range g.unbuilt {
		name, _, _ := strings.Cut(path, " ")
		if name = strings.TrimSuffix(name, ".test"); !g.blamed[path] && !g.blamed[name] {
			g.failPackage(name, g.builds[path])
		}
	}
}
