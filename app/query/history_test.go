package query_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
)

var (
	pays     = &model.Test{Project: "chromium", File: "shop/pay.js", Suite: "Pay", Title: "pays", Tags: []string{"Smoke"}}
	refunds  = &model.Test{Project: "chromium", File: "shop/pay.js", Suite: "Pay > Back", Title: "refunds"}
	finds    = &model.Test{Project: "webkit", File: "find.js", Suite: "Pay", Title: "finds", Path: "web/find.js"}
	loginOne = &model.Test{File: "Wiki.Login.One", Suite: "Wiki.Login", Title: "One"}
	loginTwo = &model.Test{File: "Wiki.Login.Deep.Two", Suite: "Wiki.Login.Deep", Title: "Two"}
	logins   = &model.Test{File: "Wiki.Logins.Three", Suite: "Wiki.Logins", Title: "Three"}
)

func result(test *model.Test, outcome model.Outcome, ms int32, message string) model.Result {
	r := model.Result{Test: test, Outcome: outcome, DurationMs: ms, AttemptCount: 1}
	if message != "" {
		r.SetError(&model.Error{Message: message})
	}
	return r
}

func passed(test *model.Test, ms int32) model.Result { return result(test, model.Passed, ms, "") }

// march is ten in the morning, UTC, on a day of March 2026.
func march(day int) int64 { return time.Date(2026, 3, day, 10, 0, 0, 0, time.UTC).UnixMilli() }

// record takes "key stream branch commit".
func record(names string, day int, results ...model.Result) *model.Record {
	name := strings.Fields(names)
	return &model.Record{
		Label:   model.Label{Key: name[0], Stream: name[1], Git: model.Git{Branch: name[2], Commit: name[3]}},
		Jobs:    []model.Job{{StartedAt: march(day), DurationMs: int64(day) * 1000, Digest: model.HashID(names)}},
		Results: results,
	}
}

// shop is a small history whose numbers can be checked by eye.
func shop(t *testing.T) *history.History {
	t.Helper()
	retried := model.Retry(result(pays, model.Failed, 30, "socket closed"), result(pays, model.Failed, 30, "card refused"))
	return stored(t,
		record("run-1 web main aaaa1111", 1, passed(pays, 100), passed(refunds, 200), passed(finds, 300)),
		record("run-2 web main bbbb2222", 2, retried, result(refunds, model.TimedOut, 900, "late"), passed(finds, 310)),
		record("run-10 web topic cccc3333", 10, passed(pays, 500), result(pays, model.Errored, 10, "crash"),
			result(finds, model.Skipped, 0, "")),
		record("wiki-1 wiki main bbbb2222", 11, passed(loginOne, 1), passed(loginTwo, 1), passed(logins, 1)),
	)
}

func stored(t *testing.T, records ...*model.Record) *history.History {
	t.Helper()
	site := &repo.Site{Store: store.NewMemory()}
	must(site.Add(t.Context(), repo.Input{Records: func(yield func(*model.Record, error) bool) {
		for _, r := range records {
			if !yield(r, nil) {
				return
			}
		}
	}}))
	snapshot := must(site.Read(t.Context()))
	t.Cleanup(func() { _ = snapshot.Close() })
	return snapshot.History
}

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func selected(h *history.History, f query.Filter) *query.Selection {
	return query.Select(h, f, march(12))
}

// text gives some columns of a table as "a 1, b 2".
func text(t *table.Table, a table.Arrangement, keys string) string {
	var rows []string
	for _, row := range t.Arrange(a) {
		var values []string
		for key := range strings.FieldsSeq(keys) {
			value, _ := t.Column(key).Datum(int(row), table.UTC)
			values = append(values, cmp.Or(value, "?"))
		}
		rows = append(rows, strings.Join(values, " "))
	}
	return strings.Join(rows, ", ")
}

func expect(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}
