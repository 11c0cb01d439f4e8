package archive

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/testlore/testlore/app/model"
)

// appendOutput keeps the start and the end of long output: a failure is usually reported last.
func appendOutput(output, more []byte) []byte {
	const half = 4 << 10
	output = append(output, more...)
	if len(output) <= maxText {
		return output
	}
	// Cutting between lines leaves no part of a secret behind.
	head := output[:half]
	head = head[:max(0, bytes.LastIndexByte(head, '\n'))]
	tail := output[len(output)-half:]
	tail = tail[bytes.IndexByte(tail, '\n')+1:]
	return slices.Concat(head, []byte("\n[…]\n"), tail)
}

// goOutput is what a test printed, without the lines that frame it.
type goOutput struct {
	lines []string
	// reports are the calls of t.Error and t.Log, which are printed alike.
	reports []lineRange
	// crash is the index of the line that announces a panic or a fatal error, or -1.
	crash int
}

type lineRange struct{ from, to int }

func parseGoOutput(text string) *goOutput {
	output := &goOutput{crash: -1}
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		trimmed := strings.TrimSpace(line)
		if trimmed == "" {
			continue
		}
		at := len(output.lines)
		latest := len(output.reports) - 1
		continuesLatest := latest >= 0 && output.reports[latest].to == at
		switch {
		case output.crash >= 0:
		case strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: "):
			output.crash = at
		case startsGoReport(trimmed):
			output.reports = append(output.reports, lineRange{at, at + 1})
		case continuesLatest && strings.HasPrefix(line, "        "):
			output.reports[latest].to++
		}
		output.lines = append(output.lines, strings.TrimPrefix(line, "    "))
	}
	return output
}

// withoutGoFrames drops the lines that frame a test and its subtests. Without a test's name, the text is a package's.
func withoutGoFrames(text, test string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if !isGoFrame(strings.TrimRight(line, "\r\n"), test) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func isGoFrame(line, test string) bool {
	if line == "FAIL" || line == "PASS" || strings.HasPrefix(line, "FAIL\t") { // the package's, which any test may get
		return true
	}
	mark, rest, _ := strings.Cut(strings.TrimLeft(line, " "), " ")
	word, rest, _ := strings.Cut(rest, " ")
	name, _, _ := strings.Cut(strings.TrimLeft(rest, " "), " ")
	isFrame := mark == "===" && slices.Contains([]string{"RUN", "PAUSE", "CONT", "NAME", "ATTR", "ARTIFACTS"}, word) ||
		mark == "---" && slices.Contains([]string{"PASS:", "FAIL:", "SKIP:"}, word)
	below, isOwn := strings.CutPrefix(name, test)
	return isFrame && (test == "" || isOwn && (below == "" || below[0] == '/'))
}

// startsGoReport reports whether a line starts with a place such as "cart_test.go:12:".
func startsGoReport(line string) bool {
	place, _, _ := strings.Cut(line, " ")
	return strings.Contains(place, ".go:") && strings.HasSuffix(place, ":")
}

func (o *goOutput) hasReport() bool { return len(o.reports) > 0 || o.crash >= 0 }

func (o *goOutput) text(lines lineRange) string {
	return strings.Join(o.lines[lines.from:lines.to], "\n")
}

// failure is the error of a failed test. It is nil if the test printed nothing.
func (o *goOutput) failure() *model.Error {
	return newError(o.message(), strings.Join(o.lines, "\n"))
}

// message is the crash if there is one, and else the first report that is most worded like a failure.
// Where none is, it is the last few reports, since any of them may be the failure.
func (o *goOutput) message() string {
	const mostLines = 5
	if o.crash >= 0 {
		return o.lines[o.crash]
	}
	if len(o.reports) == 0 {
		return o.text(lineRange{max(0, len(o.lines)-mostLines), len(o.lines)})
	}
	var texts []string
	best, bestWeight := "", 0
	for _, report := range o.reports {
		text := o.text(report)
		texts = append(texts, text)
		weight := failureWeight(text)
		if weight > bestWeight {
			best, bestWeight = text, weight
		}
	}
	if best != "" {
		return best
	}
	return strings.Join(texts[max(0, len(texts)-mostLines):], "\n")
}

// failureWeight is 2 for a report that is worded as an assertion, 1 for one that mentions trouble, and else 0.
func failureWeight(report string) int {
	_, text, _ := strings.Cut(report, " ")
	if strings.Contains(text, "Error Trace:") || strings.Contains(text, " != ") { // the first is testify's
		return 2
	}
	weight := 0
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		switch word {
		case "want", "wanted", "expected", "unexpected", "unexpectedly", "mismatch", "assertion":
			return 2
		case "got", "error", "err", "failed", "failure", "cannot", "not", "should", "must", "missing", "invalid",
			"wrong", "refused", "timed", "exceeded", "race":
			weight = 1
		}
	}
	return weight
}

// goSkipReason is a skipped test's last report. The rest of its output is a log.
func goSkipReason(text string) *model.Error {
	output := parseGoOutput(text)
	if len(output.reports) == 0 {
		return newError(output.text(lineRange{0, min(len(output.lines), 1)}), "")
	}
	return newError(output.text(output.reports[len(output.reports)-1]), "")
}

// crashedIn reports whether the goroutine that crashed has a frame, or was started by one, that holds function.
func (o *goOutput) crashedIn(function string) bool {
	if o.crash < 0 {
		return false
	}
	goroutines := 0
	for _, line := range o.lines[o.crash:] {
		if strings.HasPrefix(line, "goroutine ") {
			goroutines++
		}
		if goroutines == 1 && strings.Contains(line, function) {
			return true
		}
	}
	return false
}
