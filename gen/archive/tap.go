package archive

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

var tapFormat = Format{Name: "tap", claims: startsAsTAP, read: readTAP}

// startsAsTAP looks for a version line near the start, or for a plan or test point before any other output.
// Points may come in any order, but a line such as "ok 200" is TAP only if another point or a plan follows.
func startsAsTAP(head []byte) bool {
	const longestBanner = 4 << 10
	afterOutput, afterPoint := false, false
	for raw := range bytes.Lines(head[:min(len(head), longestBanner)]) {
		line := strings.TrimRight(string(raw), "\r\n")
		text := strings.TrimSpace(line)
		_, isPlan := parseTAPPlan(text)
		point, isPoint := parseTAPPoint(text)
		isNumbered := isPoint && point.number != ""
		switch {
		case isTAPVersion(line):
			return true
		case isPlan || isNumbered && (afterPoint || point.number == "1"):
			return !afterOutput
		case isNumbered:
			afterPoint = true
		case afterPoint && strings.HasPrefix(line, " "): // its diagnostics
		case strings.HasPrefix(line, "```"): // a document that quotes TAP
			return false
		case text != "" && !strings.ContainsRune("#>[", rune(text[0])):
			afterOutput = true
		}
	}
	return false
}

// tapLevel is a stream of test points: the top one, or the subtests of the point that will follow them.
type tapLevel struct {
	first  int // the index of its first result
	points int
	name   string    // of the point to come, if a comment gave it
	opened *tapPoint // a point whose subtests follow it in braces

	plans   []int // several, if files were joined
	numbers []int // of the points that have one
}

type tapFile struct {
	in     *input
	report *Report
	levels []tapLevel
	point  *tapPoint // the latest, which may yet get its diagnostics

	afterVersion bool // the line before was the version
	isTape       bool // comments name the tests, and points are their assertions
	tapeTest     string
}

func readTAP(in *input) (*Report, error) {
	t := &tapFile{in: in, report: newReport(""), levels: []tapLevel{{}}}
	if err := eachLine(in, func(line *record) error { return t.addLine(string(line.text)) }); err != nil {
		return nil, err
	}
	if err := t.endStream(); err != nil {
		return nil, err
	}
	takeTimingsFromTitles(t.report.Results)
	return t.report, nil
}

func (t *tapFile) addLine(line string) error {
	const subtestIndent, deepest = 4, 100
	text := strings.TrimSpace(line)
	indent := len(line) - len(strings.TrimLeft(line, " "))
	if t.point != nil && t.point.takeYAML(line, indent) || text == "" {
		return nil
	}
	depth := min(indent/subtestIndent, deepest)
	isAligned := indent%subtestIndent == 0
	afterVersion := t.afterVersion
	t.afterVersion = isTAPVersion(line)
	if point, ok := parseTAPPoint(text); ok && isAligned {
		return t.startPoint(point, depth)
	}
	if planned, ok := parseTAPPlan(text); ok && isAligned {
		err := t.endPoint()
		t.enter(depth)
		t.levels[depth].plans = append(t.levels[depth].plans, planned)
		return err
	}
	switch {
	case t.afterVersion && t.levels[0].points > 0: // files were joined
		return t.endStream()
	case strings.HasPrefix(strings.ToLower(text), "bail out!"):
		t.report.stop(text)
	case text == "}" && isAligned:
		return t.closeBraces(depth)
	case text[0] == '#':
		return t.addComment(strings.TrimPrefix(text[1:], " "), depth, afterVersion)
	case t.point != nil && indent > 0:
		t.point.addDiagnostic(text)
	}
	return nil
}

func (t *tapFile) addComment(text string, depth int, afterVersion bool) error {
	name, isSubtest := strings.CutPrefix(text, "Subtest: ")
	t.isTape = t.isTape || afterVersion && !isSubtest
	switch {
	case isSubtest:
		err := t.endPoint()
		t.enter(depth)
		t.levels[depth].name = unescapeTAP(name)
		return err
	case t.isTape:
		err := t.endPoint()
		t.tapeTest = text
		return err
	case isTAPSummary(text):
		return t.endPoint()
	case t.point != nil:
		t.point.addDiagnostic(text)
	}
	return nil
}

func (t *tapFile) enter(depth int) {
	for len(t.levels) <= depth {
		t.levels = append(t.levels, tapLevel{first: len(t.report.Results)})
	}
}

func (t *tapFile) startPoint(point *tapPoint, depth int) error {
	err := t.endPoint()
	t.enter(depth)
	t.isTape = t.isTape && !point.hasDash
	point.depth = depth
	t.levels[depth].points++
	if point.number != "" {
		t.levels[depth].numbers = append(t.levels[depth].numbers, parseCount(point.number))
	}
	if point.opensBraces {
		t.levels[depth].opened = point
	} else {
		t.point = point
	}
	return err
}

func (t *tapFile) closeBraces(depth int) error {
	if depth >= len(t.levels) || t.levels[depth].opened == nil {
		return nil
	}
	err := t.endPoint()
	t.point = t.levels[depth].opened
	t.levels[depth].opened = nil
	return err
}

// endPoint adds the latest point. One that has subtests is their suite, and no result.
func (t *tapFile) endPoint() error {
	point := t.point
	if point == nil {
		return nil
	}
	t.point = nil
	t.enter(point.depth)
	if point.directive == "" { // else its subtests are allowed to fail
		for _, inner := range t.levels[point.depth+1:] {
			inner.checkPlans(t.report, cmp.Or(point.title, "Subtests")+": ")
		}
	}
	subtests := t.leave(point.depth, point.title)
	level := &t.levels[point.depth]
	level.name = ""
	test := &model.Test{Title: cmp.Or(point.title, fmt.Sprint("#", level.points))}
	if t.isTape {
		test.Suite = t.tapeTest
	}
	result := point.result(test)
	if len(subtests) > 0 || point.isSuite() {
		t.endSuite(point, &result, subtests)
		return nil
	}
	if !point.ok && namesMochaHook(test.Title) {
		t.report.fail(test.Title + ": " + result.ErrorText())
		return nil
	}
	keep, err := t.in.admitNext()
	if keep {
		t.report.Results = append(t.report.Results, result)
	}
	return err
}

func namesMochaHook(title string) bool {
	at := max(strings.Index(title, `"before `), strings.Index(title, `"after `), 0)
	_, isHook := parseMochaHook(title[at:])
	return isHook
}

// leave closes the levels below a depth, and gives their results.
func (t *tapFile) leave(depth int, title string) (subtests []model.Result) {
	for inner := len(t.levels) - 1; inner > depth; inner-- {
		name := t.levels[inner-1].name
		if inner-1 == depth {
			name = cmp.Or(title, name)
		}
		subtests = t.report.Results[t.levels[inner].first:]
		putInSuite(name, subtests)
	}
	t.levels = t.levels[:depth+1]
	return subtests
}

func (t *tapFile) endSuite(point *tapPoint, own *model.Result, subtests []model.Result) {
	if own.Outcome == model.Skipped { // it is allowed to fail
		for i := range subtests {
			if subtests[i].Outcome.Failing() {
				subtests[i].Outcome = model.Skipped
			}
		}
	}
	isExplained := slices.ContainsFunc(subtests, failing) && point.fields["failureType"] != "hookFailed"
	if own.Outcome.Failing() && !isExplained {
		t.report.fail(strings.TrimSuffix(own.Test.Title+" failed: "+own.ErrorText(), ": "))
	}
}

func (t *tapFile) endStream() error {
	err := t.endPoint()
	isOpen := len(t.levels) > 1 || t.levels[0].opened != nil
	t.leave(0, "")
	if len(t.levels[0].plans) == 0 || isOpen {
		t.report.stop("The TAP stream ends before its plan or its last test.")
	} else {
		t.levels[0].checkPlans(t.report, "")
	}
	t.levels[0] = tapLevel{}
	return err
}

// checkPlans holds a level to its plans, as a TAP harness does. The label starts the problem's text.
func (l *tapLevel) checkPlans(report *Report, label string) {
	planned := 0
	for _, plan := range l.plans {
		planned += min(plan, math.MaxInt32) // so that the sum cannot overflow
	}
	switch {
	case len(l.plans) == 0:
	case l.points < planned:
		report.stop(fmt.Sprintf("%s%d tests were planned, and only %d ran.", label, planned, l.points))
	case l.points > planned:
		report.fail(fmt.Sprintf("%s%d tests were planned, but %d ran.", label, planned, l.points))
	case !l.hasPlannedNumbers():
		report.fail(label + "A test's number is repeated or outside the plan, so a planned test did not report.")
	}
}

// hasPlannedNumbers is false if the plans are filled with a number that they do not have, or not so often.
// As in TAP 14, the order is free.
func (l *tapLevel) hasPlannedNumbers() bool {
	left := make([]int32, slices.Max(l.plans)+1) // by number
	for _, plan := range l.plans {
		for number := range plan {
			left[number+1]++
		}
	}
	for _, number := range l.numbers {
		if number < 0 || number >= len(left) || left[number] == 0 {
			return false
		}
		left[number]--
	}
	return true
}
