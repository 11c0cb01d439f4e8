package archive

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/jsonscan"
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
		before, after, ok := bytes.Cut(head, []byte(start))
		if ok && !bytes.Contains(before, []byte("```")) {
			line, _, _ := bytes.Cut(after, []byte("\n"))
			return bytes.Contains(line, []byte(`"Package":"`)) || bytes.Contains(line, []byte(`"Action":"`))
		}
	}
	return false
}

type goEvent struct {
	Time                                               moment
	Package, Test, ImportPath, FailedBuild, Key, Value string
	Action                                             goAction
	Output                                             goText
	Elapsed                                            number
}

// goAction keeps no copy of the actions that every test has.
type goAction string

func (action *goAction) ScanJSON(s *jsonscan.Scanner) error {
	read := s.Scalar()
	for _, common := range [...]goAction{"run", "output", "pass"} {
		if read == string(common) {
			*action = common
			return nil
		}
	}
	*action = goAction(strings.Clone(read))
	return nil
}

// goText is an event's output. It passes over the two lines that frame every test that passes.
type goText struct {
	test   *string // the event's, which Go writes first
	text   string
	starts bool // it is the frame of the test's start
}

func (t *goText) ScanJSON(s *jsonscan.Scanner) error {
	t.starts = s.StartsWith(goRunFrame, *t.test, `\n"`)
	if t.starts || s.StartsWith("--- PASS: ", *t.test, " (") {
		s.Skip()
		return nil
	}
	t.text = strings.Clone(s.Scalar())
	t.starts = strings.HasPrefix(t.text, goRunFrame)
	return nil
}

const goRunFrame = "=== RUN   "

// goFile reads the events of go test -json, in which packages and parallel tests interleave.
type goFile struct {
	in      *input
	report  *Report
	event   goEvent // the one being read
	span    span
	running map[string]*goPackage
	latest  *goPackage // the running one of the last event, or nil
	// ended holds each package's executions, and order their names as they first ended.
	ended   map[string][]*goPackage
	order   []string
	results int

	builds  map[string][]byte // compiler output by import path; "" holds plain text
	unbuilt []string          // import paths
	blamed  map[string]bool   // packages and import paths whose failure has a result
}

func readGoTest(in *input) (*Report, error) {
	g := &goFile{
		in: in, report: newReport("go"),
		running: map[string]*goPackage{}, ended: map[string][]*goPackage{},
		builds: map[string][]byte{}, blamed: map[string]bool{},
	}
	if err := eachRecord(in, g.addLine); err != nil {
		return nil, err
	}
	g.finish()
	g.report.setSpan(g.span)
	return g.report, nil
}

func (g *goFile) addLine(line *record) error {
	if line.text[0] != '{' {
		g.addText(line.text)
		return nil
	}
	event := &g.event
	*event = goEvent{Output: goText{test: &event.Test}}
	if err := decodeRecord(line, event); err != nil {
		return err
	}
	at := g.report.at(event.Time)
	g.span.cover(at, at)
	return g.addEvent(event)
}

// addText handles what Go before 1.24 prints, outside the JSON, for a package that does not build.
func (g *goFile) addText(line []byte) {
	fields := strings.Fields(string(line))
	isSummary := len(fields) == 4 && fields[0] == "FAIL"
	if isSummary && fields[3] == "failed]" {
		g.builds[fields[1]] = g.builds[""]
		g.builds[""] = nil
		g.unbuilt = append(g.unbuilt, fields[1])
		return
	}
	g.builds[""] = appendOutput(appendOutput(g.builds[""], line), []byte("\n"))
}

func (g *goFile) addEvent(e *goEvent) error {
	switch e.Action {
	case "build-output":
		g.builds[e.ImportPath] = appendOutput(g.builds[e.ImportPath], []byte(e.Output.text))
	case "build-fail":
		g.unbuilt = append(g.unbuilt, e.ImportPath)
	case "start":
		g.pkg(e.Package).announced = true
	case "output":
		g.pkg(e.Package).addOutput(e.Test, e.Output)
	case "run", "pause", "cont":
		if e.Test != "" {
			g.pkg(e.Package).test(e.Test).paused = e.Action == "pause"
		}
	case "attr":
		if e.Test != "" {
			test := g.pkg(e.Package).test(e.Test)
			test.tags = append(test.tags, parameter(e.Key, e.Value))
		}
	case "pass", "bench":
		return g.addEnd(e, model.Passed)
	case "fail":
		return g.addEnd(e, model.Failed)
	case "skip":
		return g.addEnd(e, model.Skipped)
	}
	return nil
}

func (g *goFile) addEnd(e *goEvent, outcome model.Outcome) error {
	pkg := g.pkg(e.Package)
	if e.Test == "" {
		g.endPackage(pkg, outcome, e.FailedBuild)
		return nil
	}
	keep, err := g.in.admitNext()
	if !keep {
		delete(pkg.running, e.Test)
		return err
	}
	pkg.endTest(e.Test, outcome, e.Elapsed.float()*1000)
	g.results++
	return nil
}

func (g *goFile) pkg(name string) *goPackage {
	if g.latest != nil && g.latest.name == name {
		return g.latest
	}
	if g.running[name] == nil {
		g.running[name] = newGoPackage(name)
	}
	g.latest = g.running[name]
	return g.latest
}

// endPackage ends the tests that are still running, and fails the package itself if none explains its failure.
func (g *goFile) endPackage(pkg *goPackage, outcome model.Outcome, failedBuild string) {
	delete(g.running, pkg.name)
	g.latest = nil
	pkg.end(outcome)
	if pkg.stopped {
		g.report.stop(goStopped(pkg.name))
	}
	if outcome == model.Failed && !slices.ContainsFunc(pkg.results, failing) {
		g.blamed[failedBuild] = true
		g.blamed[pkg.name] = true
		build := g.builds[pkg.name]
		if failedBuild != "" {
			build = g.builds[failedBuild]
		}
		pkg.results = append(pkg.results, goNotLoaded(pkg.name, slices.Concat(build, pkg.output)))
	}
	if g.ended[pkg.name] == nil {
		g.order = append(g.order, pkg.name)
	}
	g.ended[pkg.name] = append(g.ended[pkg.name], pkg)
}

func goNotLoaded(name string, output []byte) model.Result {
	return notLoaded(name, "", parseGoOutput(withoutGoFrames(string(output), "")).failure())
}

func (g *goFile) finish() {
	for _, name := range slices.Sorted(maps.Keys(g.running)) {
		pkg := g.running[name]
		pkg.stopped = pkg.stopped || pkg.announced
		g.endPackage(pkg, model.Interrupted, "")
	}
	r := g.report
	r.Results = make([]model.Result, 0, g.results)
	for _, name := range g.order {
		r.Results = append(r.Results, r.foldGoExecutions(g.ended[name])...)
	}
	for _, path := range g.unbuilt {
		name, _, _ := strings.Cut(path, " ")
		name = strings.TrimSuffix(name, ".test")
		if !g.blamed[path] && !g.blamed[name] {
			g.blamed[name] = true
			r.Results = append(r.Results, goNotLoaded(name, g.builds[path]))
		}
	}
}
