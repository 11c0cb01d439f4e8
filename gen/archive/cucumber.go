package archive

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/jsonscan"
)

var cucumberFormat = Format{
	Name:   "cucumber",
	Detail: 4,
	keys:   [][]string{{"keyword", "elements"}, {"uri", "elements"}, {"uri", "keyword"}},
	read:   readCucumber,
}

type cucumberFeature struct {
	URI      string          `json:"uri"`
	Location scalar          `json:"location"` // behave's FILE:LINE
	Name     string          `json:"name"`
	Tags     []cucumberTag   `json:"tags"`
	Elements jsonscan.Stream `json:"elements"`
}

type cucumberElement struct {
	Type     string         `json:"type"`
	ID       string         `json:"id"`
	Name     string         `json:"name"`
	Location scalar         `json:"location"` // only behave writes it
	Line     number         `json:"line"`
	Start    moment         `json:"start_timestamp"`
	Tags     []cucumberTag  `json:"tags"`
	Before   []cucumberStep `json:"before"`
	Steps    []cucumberStep `json:"steps"`
	After    []cucumberStep `json:"after"`
}

type cucumberStep struct {
	Name   string `json:"name"`
	Result struct {
		Status   string     `json:"status"`
		Duration number     `json:"duration"`
		Error    stringList `json:"error_message"`
	} `json:"result"`
	Match struct {
		Location scalar `json:"location"`
	} `json:"match"`
	Before []cucumberStep `json:"before"`
	After  []cucumberStep `json:"after"`
	cucumberStepEvidence
}

// cucumberTag is written as an object with a name, or as the name.
type cucumberTag struct{ name string }

func (t *cucumberTag) ScanJSON(s *jsonscan.Scanner) error {
	if s.Peek() != jsonscan.Object {
		t.name = s.Text()
		return nil
	}
	for key := range s.Keys() {
		if key == "name" {
			t.name = s.Text()
		}
	}
	return nil
}

// cucumberFile keeps little of each scenario until the end, when the unit of its duration is known.
type cucumberFile struct {
	in         *input
	report     *Report
	features   [][]cucumberScenario
	scenarios  []cucumberScenario // of the feature being read
	background []cucumberStep

	isBehave    bool
	isScript    bool
	longestStep float64
}

type cucumberScenario struct {
	result   model.Result
	duration number // in the file's unit
	start    int64
	line     number
	// stepDurations are those of the steps in its evidence, in the file's unit.
	stepDurations []number
}

func readCucumber(in *input) (*Report, error) {
	c := &cucumberFile{in: in, report: newReport("cucumber")}
	features := jsonscan.EachFrom(cucumberFeature{Elements: jsonscan.Each(c.addElement)}, c.endFeature)
	if err := decodeJSON(in, &features); err != nil {
		return nil, err
	}
	r := c.report
	var whole span
	for _, scenarios := range c.features {
		results := make([]model.Result, len(scenarios))
		for i, scenario := range scenarios {
			results[i] = scenario.result
			results[i].DurationMs = testMs(scenario.duration.float() * c.unitMs())
			timeSteps(&results[i], scenario.stepDurations, c.unitMs())
			if results[i].Outcome == model.Skipped && scenario.duration.value == 0 {
				results[i].AttemptCount = 0
			}
			whole.cover(scenario.start, scenario.start+int64(results[i].DurationMs))
		}
		// Scenarios that share a name have been numbered, so a repeat is of one line of the feature.
		r.Results = append(r.Results, foldFailedRepeats(results, func([]model.Result) bool { return true })...)
	}
	neverBegan := func(result model.Result) bool { return result.AttemptCount == 0 }
	if c.isScript && stoppedAtFirstFailure(r.Results, neverBegan) {
		r.stop(stoppedAtFailure)
	}
	r.setSpan(whole)
	return r, nil
}

// unitMs is the ms in one unit of duration: a nanosecond, except that behave
// writes seconds and older cucumber-js milliseconds, whose numbers are all small.
func (c *cucumberFile) unitMs() float64 {
	const longestInMs = 200_000
	switch {
	case c.isBehave:
		return 1000
	case c.isScript && c.longestStep <= longestInMs:
		return 1
	}
	return 1e-6
}

func (c *cucumberFile) addElement(e *cucumberElement) error {
	for i := range e.Steps {
		file, _, _ := strings.Cut(string(e.Steps[i].Match.Location), ":")
		c.isScript = c.isScript || looksLikeScript(file)
		c.longestStep = max(c.longestStep, e.Steps[i].Result.Duration.value)
	}
	if strings.EqualFold(e.Type, "background") {
		if e.Location == "" { // behave repeats these steps in each scenario
			c.background = slices.Concat(e.Before, e.Steps, e.After)
		}
		return nil
	}
	background := c.background
	c.background = nil
	keep, err := c.in.admitNext()
	if !keep {
		return err
	}
	test := &model.Test{Title: withVariant(e.Name, e.exampleRow()), Tags: tagNames(e.Tags)}
	result, duration, err := scenarioResult(test, e.Before, background, e.Steps, e.After)
	if err != nil {
		return fmt.Errorf("scenario %.80q: %w", e.Name, err)
	}
	steps := scenarioEvidence(c.in, &result, e, background)
	c.scenarios = append(c.scenarios, cucumberScenario{result, duration, c.report.at(e.Start), e.Line, steps})
	return nil
}

func tagNames(tags []cucumberTag) []string {
	var names []string
	for _, tag := range tags {
		names = append(names, tag.name)
	}
	return names
}

// endFeature names the scenarios, which may come before the feature's own fields.
func (c *cucumberFile) endFeature(f *cucumberFeature) error {
	c.isBehave = c.isBehave || f.URI == "" && f.Location != ""
	file := f.file()
	tags := tagNames(f.Tags)
	for _, scenario := range c.scenarios {
		test := scenario.result.Test
		test.File = file
		test.Suite = f.Name
		test.Tags = slices.Concat(tags, test.Tags)
	}
	numberRows(c.scenarios)
	if len(c.scenarios) > 0 {
		c.features = append(c.features, c.scenarios)
	}
	c.scenarios = nil
	c.background = nil
	return nil
}

func (f *cucumberFeature) file() string {
	located, _, _ := strings.Cut(string(f.Location), ".feature:")
	if located != "" {
		located += ".feature"
	}
	file := strings.TrimPrefix(cmp.Or(f.URI, located), "classpath:")
	if strings.HasPrefix(file, "file://") {
		return file
	}
	return strings.TrimPrefix(file, "file:")
}

// numberRows tells apart the rows of an outline, which differ in their line. An attempt repeats its line.
func numberRows(scenarios []cucumberScenario) {
	type place struct {
		title string
		line  number
	}
	rows := make([]int, len(scenarios))
	rowCounts := map[string]int{}
	rowAt := map[place]int{}
	for i, scenario := range scenarios {
		at := place{scenario.result.Test.Title, scenario.line}
		if rowAt[at] == 0 || !at.line.known {
			rowCounts[at.title]++
			rowAt[at] = rowCounts[at.title]
		}
		rows[i] = rowAt[at]
	}
	for i, scenario := range scenarios {
		test := scenario.result.Test
		if rowCounts[test.Title] > 1 {
			test.Title = withVariant(test.Title, "#"+strconv.Itoa(rows[i]))
		}
	}
}

// exampleRow reads an id of the form FEATURE;OUTLINE;EXAMPLES;ROW, whose rows count from the heading.
func (e *cucumberElement) exampleRow() string {
	if strings.Count(e.ID, ";") < 3 {
		return ""
	}
	fields := strings.Split(e.ID, ";")
	row, err := strconv.Atoi(fields[len(fields)-1])
	if err != nil {
		return ""
	}
	return strings.TrimSpace(fields[len(fields)-2] + " #" + strconv.Itoa(row-1))
}

// scenarioResult is the worst of the steps. It also gives the sum of their durations.
func scenarioResult(test *model.Test, stepLists ...[]cucumberStep) (model.Result, number, error) {
	result := newResult(test, model.Passed, math.NaN(), nil)
	var duration number
	for len(stepLists) > 0 {
		steps := stepLists[0]
		stepLists = stepLists[1:]
		for i := range steps {
			step := &steps[i]
			if len(step.Before)+len(step.After) > 0 {
				stepLists = append(stepLists, step.Before, step.After)
			}
			if err := step.worsen(&result); err != nil {
				return result, duration, err
			}
			if step.Result.Duration.known {
				duration = number{duration.value + step.Result.Duration.value, true}
			}
		}
	}
	return result, duration, nil
}

// worsen gives a scenario the step's outcome, if that is worse. A step without a result was not reached.
func (step *cucumberStep) worsen(result *model.Result) error {
	outcome, err := parseOutcome(cmp.Or(step.Result.Status, "skipped"))
	failsFirst := outcome.Failing() && !result.Outcome.Failing()
	skipsFirst := outcome == model.Skipped && result.Outcome == model.Passed
	if !failsFirst && !skipsFirst {
		return err
	}
	result.Outcome = outcome
	status := strings.ToLower(step.Result.Status)
	switch {
	case status == "pending" || status == "undefined":
		result.SetError(newError("The step is "+status+": "+step.Name, ""))
	case failsFirst:
		result.SetError(newError("", strings.Join(step.Result.Error, "\n")))
	}
	return nil
}
