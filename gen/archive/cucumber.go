package archive

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/testlore/testlore/app/model"
)

var cucumberFormat = Format{
	Name:   "cucumber",
	Detail: 4,
	keys:   [][]string{{"keyword", "elements"}, {"uri", "elements"}, {"uri", "keyword"}},
	read:   readCucumber,
}

type cucumberFeature struct {
	URI      string            `json:"uri"`
	Location scalar            `json:"location"` // behave's FILE:LINE
	Name     string            `json:"name"`
	Tags     []cucumberTag     `json:"tags"`
	Elements []cucumberElement `json:"elements"`
}

type cucumberElement struct {
	Type   string         `json:"type"`
	ID     string         `json:"id"`
	Name   string         `json:"name"`
	Line   number         `json:"line"`
	Start  moment         `json:"start_timestamp"`
	Tags   []cucumberTag  `json:"tags"`
	Before []cucumberStep `json:"before"`
	Steps  []cucumberStep `json:"steps"`
	After  []cucumberStep `json:"after"`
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
}

// cucumberTag is written as an object with a name, or as the name.
type cucumberTag struct{ name string }

func (t *cucumberTag) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return json.UnmarshalDecode(dec, &t.name)
	}
	var tag struct {
		Name string `json:"name"`
	}
	err := json.UnmarshalDecode(dec, &tag)
	t.name = tag.Name
	return err
}

func readCucumber(in *input) (*Report, error) {
	var features longArray[cucumberFeature]
	if err := decodeJSON(in, &features); err != nil {
		return nil, err
	}
	r, unitMs := newReport("cucumber"), cucumberUnit(features)
	var whole span
	for i := range features {
		if err := features[i].addTo(r, unitMs, &whole); err != nil {
			return nil, err
		}
	}
	r.setSpan(whole)
	return r, nil
}

// cucumberUnit is the ms in one unit of duration: a nanosecond, except that behave
// writes seconds and older cucumber-js milliseconds, whose numbers are all small.
func cucumberUnit(features []cucumberFeature) float64 {
	const longestInMs = 200_000
	isScript := false
	for _, feature := range features {
		if feature.URI == "" && feature.Location != "" {
			return 1000
		}
		for _, element := range feature.Elements {
			for i := range element.Steps {
				if element.Steps[i].Result.Duration.value > longestInMs {
					return 1e-6
				}
				file, _, _ := strings.Cut(string(element.Steps[i].Match.Location), ":")
				isScript = isScript || looksLikeScript(file)
			}
		}
	}
	if isScript {
		return 1
	}
	return 1e-6
}

func (f *cucumberFeature) addTo(r *Report, unitMs float64, whole *span) error {
	file, _, _ := strings.Cut(string(f.Location), ".feature:")
	if file != "" {
		file += ".feature"
	}
	if file = strings.TrimPrefix(cmp.Or(f.URI, file), "classpath:"); !strings.HasPrefix(file, "file://") {
		file = strings.TrimPrefix(file, "file:")
	}
	results, rows := make([]model.Result, 0, len(f.Elements)), make([]int, len(f.Elements))
	var background []cucumberStep
	type place struct {
		title string
		line  number
	}
	rowCounts, rowAt := map[string]int{}, map[place]int{}
	for i := range f.Elements {
		e := &f.Elements[i]
		if strings.EqualFold(e.Type, "background") {
			if f.URI != "" { // behave repeats these steps in each scenario
				background = slices.Concat(e.Before, e.Steps, e.After)
			}
			continue
		}
		test := &model.Test{File: file, Suite: f.Name, Title: withVariant(e.Name, e.exampleRow())}
		for _, tag := range slices.Concat(f.Tags, e.Tags) {
			test.Tags = append(test.Tags, tag.name)
		}
		result, err := scenarioResult(test, unitMs, e.Before, background, e.Steps, e.After)
		if err != nil {
			return fmt.Errorf("scenario %.80q: %w", e.Name, err)
		}
		start := r.at(e.Start)
		whole.cover(start, start+int64(result.DurationMs))
		// Rows of an outline differ in their line; an attempt repeats its line.
		at := place{test.Title, e.Line}
		if rowAt[at] == 0 || !e.Line.known {
			rowCounts[test.Title]++
			rowAt[at] = rowCounts[test.Title]
		}
		rows[len(results)] = rowAt[at]
		results, background = append(results, result), nil
	}
	for i, result := range results {
		if test := result.Test; rowCounts[test.Title] > 1 {
			test.Title = withVariant(test.Title, "#"+strconv.Itoa(rows[i]))
		}
	}
	r.Results = append(r.Results, foldRepeats(results, func([]model.Result) bool { return true })...)
	return nil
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

// scenarioResult is the worst of the steps.
func scenarioResult(test *model.Test, unitMs float64, stepLists ...[]cucumberStep) (model.Result, error) {
	result, ms := newResult(test, model.Passed, math.NaN(), nil), number{}
	for len(stepLists) > 0 {
		steps := stepLists[0]
		stepLists = stepLists[1:]
		for i := range steps {
			step := &steps[i]
			if len(step.Before)+len(step.After) > 0 {
				stepLists = append(stepLists, step.Before, step.After)
			}
			outcome, err := parseOutcome(cmp.Or(step.Result.Status, "skipped"))
			if err != nil {
				return result, err
			}
			if d := step.Result.Duration; d.known {
				ms = number{ms.value + d.value*unitMs, true}
			}
			switch {
			case outcome.Failing() && !result.Outcome.Failing():
				result.Outcome = outcome
				result.SetError(newError("", strings.Join(step.Result.Error, "\n")))
			case outcome == model.Skipped && result.Outcome == model.Passed:
				if result.Outcome = outcome; step.Result.Status == "pending" || step.Result.Status == "undefined" {
					result.SetError(newError("The step is "+step.Result.Status+": "+step.Name, ""))
				}
			}
		}
	}
	result.DurationMs = testMs(ms.float())
	return result, nil
}
