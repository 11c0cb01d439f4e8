package assemble_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/assemble"
)

var morning = time.Date(2026, 3, 20, 9, 0, 0, 0, time.UTC)

// at is a number of minutes after morning, in Unix ms.
func at(minutes int) int64 { return morning.Add(time.Duration(minutes) * time.Minute).UnixMilli() }

// results reads "FILE/TITLE=OUTCOME ...". The file may be left out, and the title "!" is model.NotLoaded.
func results(text string) (list []model.Result) {
	for field := range strings.FieldsSeq(text) {
		name, outcome, _ := strings.Cut(field, "=")
		test := &model.Test{Title: name}
		if file, title, ok := strings.Cut(name, "/"); ok {
			test = &model.Test{File: file, Title: title}
		}
		if test.Title == "!" {
			test.Title = model.NotLoaded
		}
		result := model.Result{Test: test, AttemptCount: 1, DurationMs: 10}
		if err := result.Outcome.UnmarshalText([]byte(outcome)); err != nil {
			panic(err)
		}
		if result.Outcome.Failing() {
			result.SetError(&model.Error{Message: name + " broke"})
		}
		list = append(list, result)
	}
	return list
}

// job is a record of run "r" that takes a second, from a number of minutes after morning.
func job(minutes int, facts model.Job, text string) *model.Record {
	facts.StartedAt = at(minutes)
	facts.DurationMs = 1000
	facts.Digest = model.HashID(text, fmt.Sprint(minutes, facts.Unread, facts.WrittenAt))
	if facts.Undated {
		facts.Digest = model.HashID(text)
	}
	return &model.Record{Label: model.Label{Key: "r", Stream: "s"}, Jobs: []model.Job{facts}, Results: results(text)}
}

// site is a history in memory, which stores records as package repo does.
type site struct {
	index   assemble.Index
	records map[assemble.RunKey]*model.Record
	changes int32
}

func siteOf(records ...*model.Record) *site {
	s := &site{records: map[assemble.RunKey]*model.Record{}}
	for _, record := range records {
		s.add(*record)
	}
	return s
}

func (s *site) add(added model.Record) {
	added.Jobs = slices.Clone(added.Jobs)
	record := &added
	placement := s.index.Place(record)
	if placement.Known {
		return
	}
	for _, run := range placement.Covered {
		key := assemble.KeyOf(&run.Label)
		record, _ = assemble.Merge(record, s.records[key])
		s.index.Delete(key)
	}
	if placement.Run != nil {
		merged, changed := assemble.Merge(s.records[assemble.KeyOf(&placement.Run.Label)], record)
		if !changed {
			return
		}
		record = merged
	}
	s.changes++
	run := record.Summary()
	run.Number = s.changes
	s.index.Put(&run)
	s.records[assemble.KeyOf(&run.Label)] = record
}

// String gives each run as "VERDICT: TITLE=OUTCOME/ATTEMPTS ...", oldest first.
func (s *site) String() string {
	var runs []string
	for _, run := range s.index.All() {
		runs = append(runs, describe(s.records[assemble.KeyOf(&run.Label)]))
	}
	return strings.Join(runs, " | ")
}

func describe(record *model.Record) string {
	var words []string
	for _, r := range record.Results {
		word := strings.Replace(r.Test.Title, model.NotLoaded, r.Test.File+"/!", 1) + "=" + r.Outcome.String()
		if r.AttemptCount > 1 {
			word += fmt.Sprint("/", r.AttemptCount)
		}
		if r.Cached {
			word += "(cached)"
		}
		words = append(words, word)
	}
	slices.Sort(words)
	verdict := string(record.Summary().Verdict)
	if verdict == "" {
		verdict = "open"
	}
	return strings.TrimSpace(verdict + ": " + strings.Join(words, " "))
}

func permutations[V any](values []V) (all [][]V) {
	if len(values) == 0 {
		return [][]V{nil}
	}
	for _, rest := range permutations(values[1:]) {
		for i := range values {
			all = append(all, slices.Insert(slices.Clone(rest), i, values[0]))
		}
	}
	return all
}
