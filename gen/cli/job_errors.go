package cli

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"

	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/gen/ingest"
)

// A site may withhold errors that the job's summary, being private, should show. So add leaves
// them, masked, for a later check, in the folder that GitHub empties when the job ends.

func errorsOf(report ingest.Report) triage.JobErrors {
	return triage.JobErrors{ByTest: report.Errors, Problems: report.Problems}
}

// jobErrorsFile is empty outside a GitHub job.
func (a *app) jobErrorsFile() string {
	ci, inCI := ingest.DetectCI(a.Environ)
	if !inCI || a.getenv("RUNNER_TEMP") == "" {
		return ""
	}
	return filepath.Join(a.path(a.getenv("RUNNER_TEMP")), "testlore-errors-"+ci.Caller+".json")
}

func (a *app) keepErrors(report ingest.Report) {
	file := a.jobErrorsFile()
	if file == "" || len(report.Errors)+len(report.Problems) == 0 {
		return
	}
	kept := a.recallErrors()
	maps.Copy(kept.ByTest, report.Errors)
	maps.Copy(kept.Problems, report.Problems)
	data, _ := json.Marshal(kept) // plain data
	if err := os.WriteFile(file, data, 0o600); err != nil {
		a.say("testlore: the job's summary will have only the errors that the site has: %s", err)
	}
}

// recallErrors gives none if the job kept none.
func (a *app) recallErrors() triage.JobErrors {
	kept := triage.JobErrors{ByTest: map[string]string{}, Problems: map[string]string{}}
	if data, err := os.ReadFile(a.jobErrorsFile()); err == nil {
		_ = json.Unmarshal(data, &kept) // without them, the stored errors are shown
	}
	return kept
}
