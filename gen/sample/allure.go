package sample

import (
	"crypto/md5"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/testlore/testlore/app/model"
)

var allureStatuses = [model.OutcomeCount]string{"passed", "passed", "failed", "broken", "broken", "unknown", "skipped"}

type allureLabel struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type allureError struct {
	Message string `json:"message,omitempty"`
	Trace   string `json:"trace,omitempty"`
}

// allureTest holds what result files and history lines share.
type allureTest struct {
	Name      string        `json:"name"`
	FullName  string        `json:"fullName"`
	HistoryID string        `json:"historyId"`
	Status    string        `json:"status"`
	Start     int64         `json:"start"`
	Stop      int64         `json:"stop"`
	Labels    []allureLabel `json:"labels"`
}

// newAllureTest names a test as Allure 3 does on reading AppendJUnit's output, so that its history joins up.
func newAllureTest(record *model.Record, result model.Result) (allureTest, allureError) {
	test := result.Test
	last := result.Last()
	start := record.Jobs[0].StartedAt
	fullName := test.Suite + "." + test.Title
	return allureTest{
		Name: test.Title, FullName: fullName, HistoryID: allureHash(fullName) + "." + allureHash(""),
		Status: allureStatuses[result.Outcome], Start: start, Stop: start + int64(result.DurationMs),
		Labels: []allureLabel{{"suite", test.File}, {"testClass", test.Suite}},
	}, allureError{last.Message, last.Stack}
}

func allureHash(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) }

// WriteAllureResults writes a sample's run into dir as Allure's result files, last attempts only.
func WriteAllureResults(dir string, record *model.Record) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, result := range record.Results {
		test, failure := newAllureTest(record, result)
		uuid := allureHash(record.Key + test.FullName)
		data := appendJSON(nil, struct {
			UUID string `json:"uuid"`
			allureTest
			Details allureError `json:"statusDetails"`
		}{uuid, test, failure})
		if err := os.WriteFile(filepath.Join(dir, uuid+"-result.json"), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// AppendAllureHistory appends a sample's run as a line of Allure 3's history file.
func AppendAllureHistory(out []byte, record *model.Record) []byte {
	type item struct {
		ID string `json:"id"`
		allureTest
		allureError
		Environment string    `json:"environment"`
		Duration    int32     `json:"duration"`
		URL         string    `json:"url"`
		ReportLinks [0]string `json:"reportLinks"`
	}
	line := struct {
		UUID      string          `json:"uuid"`
		Name      string          `json:"name"`
		Timestamp int64           `json:"timestamp"`
		Known     []string        `json:"knownTestCaseIds"`
		Results   map[string]item `json:"testResults"`
		Metrics   struct{}        `json:"metrics"`
		URL       string          `json:"url"`
	}{UUID: allureHash(record.Key), Name: record.Stream, Timestamp: record.Jobs[0].StartedAt, Results: map[string]item{}}
	for _, result := range record.Results {
		test, failure := newAllureTest(record, result)
		line.Known = append(line.Known, allureHash(test.FullName))
		line.Results[test.HistoryID] = item{
			ID: allureHash(record.Key + test.FullName), allureTest: test, allureError: failure,
			Environment: "default", Duration: result.DurationMs,
		}
	}
	return append(appendJSON(out, line), '\n')
}

// appendJSON is for strings, and structs of strings and integers, which always have a JSON form.
func appendJSON[T any](out []byte, value T) []byte {
	data, _ := json.Marshal(value)
	return append(out, data...)
}
