package archive

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/jsonscan"
)

var allureHistoryFormat = Format{
	Name:   "allure-history",
	keys:   [][]string{{"knownTestCaseIds"}, {"uuid", "timestamp", "testResults"}},
	stream: readAllureHistory,
}

const allureDefaultName = "Allure Report"

type allureHistoryLine struct {
	UUID      string        `json:"uuid"`
	Name      string        `json:"name"`
	Timestamp moment        `json:"timestamp"`
	URL       string        `json:"url"`
	Results   allureResults `json:"testResults"`
}

// allureResults converts a line's results as they are read.
type allureResults struct {
	in       *input
	report   *Report
	variants []string
	span     span
}

func (all *allureResults) ScanJSON(s *jsonscan.Scanner) error {
	var id string
	results := eachResult(all.in, func(a *allureResult) error { return all.add(id, a) })
	for id = range s.Keys() {
		s.Apart(results.Element)
	}
	return nil
}

func (all *allureResults) add(id string, a *allureResult) error {
	result, err := a.result()
	if err != nil {
		return fmt.Errorf("test %.80q: %w", a.Name, err)
	}
	r := all.report
	r.Results = append(r.Results, result)
	r.Job().Tool = a.label("framework")
	all.span.cover(r.at(a.Start), r.at(a.Stop))
	// The history keeps no parameters, only their hash at the end of the id.
	const variantLength = 6
	all.variants = append(all.variants, id[max(0, len(id)-variantLength):])
	return nil
}

func readAllureHistory(in *input, emit func(*Report) error) error {
	return eachRecord(in, func(rec *record) error {
		r := newReport("")
		line := allureHistoryLine{Results: allureResults{in: in, report: r}}
		if err := decodeRecord(rec, &line); err != nil {
			return err
		}
		if line.UUID == "" {
			return errors.New("the run has no uuid")
		}
		r.Key = line.UUID
		r.KeySource = model.KeyOwn
		r.Written = r.at(line.Timestamp)
		if line.Name != allureDefaultName {
			r.Name = line.Name
		}
		if line.URL != "" {
			r.Job().Links = []model.Link{{Name: "Allure report", URL: line.URL}}
		}
		r.setSpan(line.Results.span)
		r.Job().StartedAt = cmp.Or(r.Job().StartedAt, r.Written)
		tellApart(r.Results, line.Results.variants)
		return emit(r)
	})
}
