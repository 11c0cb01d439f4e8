package sample

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/testlore/testlore/app/model"
)

// AppendCheckmate appends a line of checkmate's history for each result, as if it were a spec run by itself.
func AppendCheckmate(out []byte, record *model.Record) []byte {
	for i, result := range record.Results {
		failed := model.CountsOf(record.Results[i : i+1]).Failing()
		out = fmt.Appendf(out, `{"id":"cm-run-%x","timestamp":%q,"git":{"commit":%q,"branch":%q,"dirty":false,"message":%q},`+
			`"summary":{"total":1,"passed":%d,"failed":%d,"errors":0,"duration_ms":%d},"spec_file":%q}`+"\n",
			i, timestamp(record.Jobs[0].StartedAt+int64(i)*1000), record.Commit[:7], record.Branch, record.Message,
			1-failed, failed, result.DurationMs, result.Test.File)
	}
	return out
}

const (
	fitNesseRow    = `<tr><td>%s</td><td><span class="%s">true</span></td></tr>`
	fitNesseCounts = "<right>%d</right><wrong>%d</wrong><ignores>0</ignores><exceptions>0</exceptions>"
	fitNessePage   = "<?xml version=\"1.0\"?>\n" +
		"<testResults><FitNesseVersion>v20250223</FitNesseVersion><rootPath>%s</rootPath>" +
		"<result><counts>%s</counts><date>%s</date><runTimeInMillis>%d</runTimeInMillis>" +
		"<content>%s</content><relativePageName>TestPage%d</relativePageName></result>" +
		"<finalCounts>%[2]s</finalCounts><totalRunTimeInMillis>%[4]d</totalRunTimeInMillis></testResults>\n"
)

// WriteFitNesse writes each result into dir as a FitNesse page's history file, with a small table.
func WriteFitNesse(dir string, record *model.Record) error {
	started := time.UnixMilli(record.Jobs[0].StartedAt).UTC()
	for i, result := range record.Results {
		wrong := model.CountsOf(record.Results[i : i+1]).Failing()
		row := fmt.Sprintf(fitNesseRow, result.Test.Title, []string{"pass", "fail"}[wrong])
		content := escapeXML("<table>" + strings.Repeat(row, 12) + "</table>")
		page := fmt.Sprintf("ShopSuite.TestPage%d", i)
		counts := fmt.Sprintf(fitNesseCounts, 1-wrong, wrong)
		data := fmt.Appendf(nil, fitNessePage, page, counts, started.Format(time.RFC3339), result.DurationMs, content, i)
		if err := os.MkdirAll(filepath.Join(dir, page), 0o755); err != nil {
			return err
		}
		name := fmt.Sprintf("%s_%d_%d_0_0.xml", started.Format("20060102150405"), 1-wrong, wrong)
		if err := os.WriteFile(filepath.Join(dir, page, name), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
