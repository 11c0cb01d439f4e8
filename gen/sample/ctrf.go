package sample

import (
	"fmt"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
)

var ctrfStatuses = [model.OutcomeCount]string{"passed", "passed", "failed", "failed", "failed", "other", "skipped"}

// appendExport appends a sample's run as CTRF with the extras of `testlore
// export --ctrf`. No other format holds commit messages, steps and retries together.
func appendExport(out []byte, record *model.Record) []byte {
	job, counts := record.Jobs[0], model.CountsOf(record.Results)
	out = fmt.Appendf(out, `{"reportFormat":"CTRF","specVersion":"0.0.0","extra":{"testlore":%s},`+"\n"+
		`"results":{"tool":{"name":%q},"summary":{"tests":%d,"passed":%d,"failed":%d,`+
		`"skipped":%d,"pending":0,"other":0,"start":%d,"stop":%d},"tests":[`,
		appendJSON(nil, archive.CTRFRun{Run: &record.Label, Jobs: record.Jobs}), job.Tool,
		counts.Total, counts.Passed, counts.Failing(), counts.Skipped, job.StartedAt, job.StartedAt+job.DurationMs)
	for i, result := range record.Results {
		if i > 0 {
			out = append(out, ',')
		}
		test := result.Test
		out = appendQuoted(append(out, "\n{\"name\":"...), test.Title)
		out = appendText(out, "status", ctrfStatuses[result.Outcome])
		out = appendText(out, "rawStatus", result.Outcome.String())
		out = appendNumber(out, "duration", int64(result.DurationMs))
		out = appendText(out, "filePath", test.File)
		out = appendText(out, "browser", test.Project)
		out = appendJSON(appendKey(out, "suite"), strings.Split(test.Suite, model.SuiteSeparator))
		out = appendJSON(appendKey(out, "tags"), append([]string{}, test.Tags...))
		out = fmt.Appendf(out, `,"flaky":%t,"extra":{"testlore":%s}}`,
			result.Outcome == model.Flaky, appendJSON(nil, archive.CTRFResultOf(&result)))
	}
	return append(out, "]}}\n"...)
}
