package sample

import (
	"fmt"
	"iter"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// escapeXML leaves ">" alone: Allure 3 does not decode entities, so it would see other test names.
var escapeXML = strings.NewReplacer("&", "&amp;", "<", "&lt;", `"`, "&quot;").Replace

// AppendJUnit appends a sample's run as JUnit XML: a suite to a file, with retries as Surefire writes them.
func AppendJUnit(out []byte, record *model.Record) []byte {
	job := record.Jobs[0]
	out = append(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"...)
	out = fmt.Appendf(out, "<testsuites name=\"%s\" tests=\"%d\" time=\"%.3f\">\n",
		escapeXML(record.Stream), len(record.Results), seconds(job.DurationMs))
	for results := range byFile(record.Results) {
		file := escapeXML(results[0].Test.File)
		counts := model.CountsOf(results)
		out = fmt.Appendf(out, "  <testsuite name=\"%s\" timestamp=\"%s\" tests=\"%d\" failures=\"%d\" skipped=\"%d\">\n",
			file, timestamp(job.StartedAt), counts.Total, counts.Failing(), counts.Skipped)
		for _, result := range results {
			out = fmt.Appendf(out, `    <testcase classname="%s" name="%s" file="%s" time="%.3f">`,
				escapeXML(result.Test.Suite), escapeXML(result.Test.Title), file, seconds(int64(result.DurationMs)))
			last := result.Last()
			retry := "flakyFailure"
			if result.Outcome == model.Skipped {
				out = append(out, "<skipped/>"...)
			} else if result.Outcome.Failing() {
				out = appendFailure(out, "failure", last.Message, last.Stack)
				retry = "rerunFailure"
			}
			for _, attempt := range result.Earlier() {
				out = appendFailure(out, retry, attempt.Message, attempt.Stack)
			}
			out = append(out, "</testcase>\n"...)
		}
		out = append(out, "  </testsuite>\n"...)
	}
	return append(out, "</testsuites>\n"...)
}

func appendFailure(out []byte, element, message, stack string) []byte {
	return fmt.Appendf(out, `<%s message="%s">%s</%[1]s>`, element, escapeXML(message), escapeXML(stack))
}

func seconds(ms int64) float64 { return float64(ms) / 1000 }

// byFile cuts results where their file changes.
func byFile(results []model.Result) iter.Seq[[]model.Result] {
	return func(yield func([]model.Result) bool) {
		for from, to := 0, 1; from < len(results); to++ {
			if to == len(results) || results[to].Test.File != results[from].Test.File {
				if !yield(results[from:to]) {
					return
				}
				from = to
			}
		}
	}
}
