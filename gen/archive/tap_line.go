package archive

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/testlore/testlore/app/model"
)

const digits = "0123456789"

func isTAPVersion(line string) bool {
	version, ok := strings.CutPrefix(strings.TrimRight(line, " \t"), "TAP version ")
	return ok && parseCount(version) > 0
}

// parseTAPPlan reads 1..N, which a reason may follow.
func parseTAPPlan(text string) (planned int, ok bool) {
	count, ok := strings.CutPrefix(text, "1..")
	if !ok {
		return 0, false
	}
	count, _, _ = strings.Cut(count, "#")
	planned, err := strconv.Atoi(strings.TrimSpace(count))
	return planned, err == nil && planned >= 0
}

// isTAPSummary knows the comments that count a run's tests.
func isTAPSummary(comment string) bool {
	word, count, _ := strings.Cut(comment, " ")
	return word == "tests" && parseCount(count) >= 0
}

// tapPoint is a line that starts with "ok" or "not ok", and the diagnostics after it.
type tapPoint struct {
	ok          bool
	number      string
	title       string
	directive   string // skip, todo or empty
	reason      string
	ms          float64
	hasDash     bool
	opensBraces bool
	depth       int

	diagnostics strings.Builder
	inYAML      bool
	yamlIndent  int               // 0 if the diagnostics are not YAML
	fields      map[string]string // the YAML's own keys that have a value on their line
}

func parseTAPPoint(text string) (point *tapPoint, isPoint bool) {
	rest, failed := strings.CutPrefix(text, "not ")
	rest, isPoint = strings.CutPrefix(rest, "ok")
	if !isPoint || rest != "" && rest[0] != ' ' {
		return nil, false
	}
	point = &tapPoint{ok: !failed, ms: math.NaN()}
	rest, point.opensBraces = strings.CutSuffix(strings.TrimSpace(rest), " {")
	point.number, _, _ = strings.Cut(rest, " ")
	if strings.Trim(point.number, digits) != "" {
		point.number = ""
	}
	rest = strings.TrimSpace(rest[len(point.number):])
	rest, point.hasDash = strings.CutPrefix(rest+" ", "- ")
	point.title = unescapeTAP(strings.TrimSpace(point.cutDirectives(" " + rest)))
	return point, true
}

// cutDirectives gives the text before the first " #" that starts a directive. Any other is part of the title.
func (p *tapPoint) cutDirectives(text string) string {
	pieces := strings.Split(text, " #")
	end := len(pieces)
	for i := len(pieces) - 1; i > 0; i-- {
		if p.takeDirective(strings.TrimSpace(pieces[i])) {
			end = i
		}
	}
	return strings.Join(pieces[:end], " #")
}

func (p *tapPoint) takeDirective(text string) bool {
	word, reason, _ := strings.Cut(text, " ")
	word = strings.ToLower(strings.TrimSuffix(word, ":"))
	if slices.Contains([]string{"skip", "skipped", "todo"}, word) {
		p.directive = word
		p.reason = strings.Trim(reason, " -")
		return true
	}
	timing := strings.TrimPrefix(strings.TrimPrefix(text, "time="), "in ")
	duration, err := time.ParseDuration(strings.ReplaceAll(timing, " ", ""))
	if err != nil || timing == text {
		return false
	}
	p.ms = duration.Seconds() * 1000
	return true
}

var tapEscapes = strings.NewReplacer(`\#`, "#", `\\`, `\`)

func unescapeTAP(text string) string { return tapEscapes.Replace(text) }

// takeYAML reports whether a line belongs to the point's block of YAML.
func (p *tapPoint) takeYAML(line string, indent int) bool {
	text := strings.TrimSpace(line)
	if !p.inYAML {
		p.inYAML = text == "---" && indent > 0 && p.yamlIndent == 0
		if p.inYAML {
			p.yamlIndent = indent
			p.fields = map[string]string{}
		}
		return p.inYAML
	}
	switch {
	case text != "" && indent < p.yamlIndent: // it was never closed
		p.inYAML = false
		return false
	case text == "..." && indent == p.yamlIndent:
		p.inYAML = false
		return true
	}
	key, value, _ := strings.Cut(text, ": ")
	isWanted := slices.Contains([]string{"duration_ms", "type", "failureType", "exitCode"}, key)
	if isWanted && indent == p.yamlIndent {
		p.fields[key] = strings.Trim(value, `'"`)
	}
	p.addDiagnostic(line[min(p.yamlIndent, indent):])
	return true
}

func (p *tapPoint) addDiagnostic(line string) {
	isAfterYAML := p.yamlIndent > 0 && !p.inYAML
	hasRoom := p.diagnostics.Len() < maxText && !isAfterYAML
	if !p.ok && hasRoom {
		p.diagnostics.WriteString(line + "\n")
	}
}

// isSuite knows Node's describe blocks, which may be empty.
func (p *tapPoint) isSuite() bool { return p.fields["type"] == "suite" }

// result takes a failure with a TODO for a skip, since it does not fail the run. One with a SKIP does.
func (p *tapPoint) result(test *model.Test) model.Result {
	ms := p.ms
	if math.IsNaN(ms) {
		ms = parseNumber(p.fields["duration_ms"])
	}
	switch {
	case p.directive == "todo" || p.directive != "" && p.ok:
		return newResult(test, model.Skipped, ms, newError(p.reason, ""))
	case p.ok:
		return newResult(test, model.Passed, ms, nil)
	case p.fields["exitCode"] != "" && looksLikeScript(p.title): // Node's process for the file failed
		return notLoaded(p.title, "", p.problem())
	case p.fields["failureType"] == "testTimeoutFailure":
		return newResult(test, model.TimedOut, ms, p.problem())
	}
	return newResult(test, model.Failed, ms, p.problem())
}

func (p *tapPoint) problem() *model.Error {
	text := p.diagnostics.String()
	if p.yamlIndent == 0 {
		return newError(text, "")
	}
	var block struct{ Message, Error, Diff, Expected, Actual string }
	_ = yaml.Unmarshal([]byte(text), &block) // any field may be of another kind, and some writers' YAML is not valid
	compared := block.Diff
	if block.Expected != "" || block.Actual != "" {
		compared = "expected: " + block.Expected + "\nactual: " + block.Actual
	}
	return newError(cmp.Or(block.Message, block.Error, compared, text), text)
}

// cutTAPTiming splits a title such as "adds in 12ms".
func cutTAPTiming(title string) (name string, ms float64, ok bool) {
	at := strings.LastIndex(title, " in ")
	if at < 0 {
		return title, 0, false
	}
	count, ok := strings.CutSuffix(title[at+len(" in "):], "ms")
	ms = parseNumber(count)
	return title[:at], ms, ok && ms >= 0
}

// takeTimingsFromTitles does so if every title ends in one, as with `bats --timing`.
func takeTimingsFromTitles(results []model.Result) {
	lacksTiming := func(result model.Result) bool {
		_, _, ok := cutTAPTiming(result.Test.Title)
		return !ok && result.Outcome != model.Skipped
	}
	if slices.ContainsFunc(results, lacksTiming) {
		return
	}
	for i := range results {
		if name, ms, ok := cutTAPTiming(results[i].Test.Title); ok {
			results[i].Test.Title = name
			results[i].DurationMs = testMs(ms)
		}
	}
}
