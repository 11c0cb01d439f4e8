package archive

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/testlore/testlore/app/model"
)

var allureHistoryFormat = Format{
	Name:   "allure-history",
	keys:   [][]string{{"knownTestCaseIds"}, {"uuid", "timestamp", "testResults"}},
	stream: readAllureHistory,
}

type allureHistoryLine struct {
	UUID      string        `json:"uuid"`
	Name      string        `json:"name"`
	Timestamp moment        `json:"timestamp"`
	URL       string        `json:"url"`
	Results   allureResults `json:"testResults"`
}

// allureResults converts a line's results as they are read.
type allureResults struct {
	results  []model.Result
	variants []string
	span     span
	tool     string
	unread   moment // a time that could not be read
}

func (all *allureResults) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if open, err := dec.ReadToken(); err != nil || open.Kind() != '{' {
		return errors.Join(err, errors.New("it is not an object"))
	}
	var a allureResult
	for {
		key, err := dec.ReadToken()
		if err != nil || key.Kind() == '}' {
			return err
		}
		// The history keeps no parameters, only their hash at the end of this id.
		const variantLength = 6
		id := key.String()
		a = allureResult{Labels: a.Labels[:0]}
		if err := json.UnmarshalDecode(dec, &a); err != nil {
			return err
		}
		result, err := a.result()
		if err != nil {
			return fmt.Errorf("test %.80q: %w", a.Name, err)
		}
		all.results, all.variants = append(all.results, result), append(all.variants, id[max(0, len(id)-variantLength):])
		all.span.cover(a.Start.ms, a.Stop.ms)
		if a.Start.unread != "" {
			all.unread = a.Start
		}
		all.tool = a.label("framework")
	}
}

func readAllureHistory(in *input, emit func(*Report) error) error {
	return eachRecord(in, func(text []byte) error {
		var line allureHistoryLine
		if err := json.Unmarshal(text, &line, lenient); err != nil {
			return err
		}
		if line.UUID == "" {
			return errors.New("the run has no uuid")
		}
		r := newReport(line.Results.tool)
		r.Written = r.at(line.Timestamp)
		r.Key, r.KeySource, r.Results = line.UUID, model.KeyOwn, line.Results.results
		r.at(line.Results.unread)
		if line.Name != "Allure Report" { // the default
			r.Name = line.Name
		}
		if line.URL != "" {
			r.Job().Links = []model.Link{{Name: "Allure report", URL: line.URL}}
		}
		if r.setSpan(line.Results.span); r.Job().StartedAt == 0 {
			r.Job().StartedAt = r.Written
		}
		tellApart(r.Results, line.Results.variants)
		return emit(r)
	})
}
