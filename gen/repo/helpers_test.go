package repo_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/publish"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
	"github.com/testlore/testlore/gen/viewer"
)

var epoch = time.Date(2026, 3, 20, 9, 0, 0, 0, time.UTC)

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

// smallViewer stands in for the built viewer, which these tests do not run.
func smallViewer(context.Context) (viewer.Assets, error) {
	return viewer.Assets{
		Version: "0123456789abcdef", WASM: func() ([]byte, error) { return []byte("wasm"), nil },
		Style: []byte("css"), Charts: []byte("js"), Icon: []byte("svg"), Shell: []byte("<!-- {{mark}} {{revision}} -->{{overview}}"),
	}, nil
}

func folderSite(t *testing.T) (*repo.Site, string) {
	folder := t.TempDir()
	s := must(store.New(folder, nil, ""))
	return &repo.Site{Store: s, Publisher: publish.For(s, smallViewer)}, folder
}

func inputOf(records ...*model.Record) repo.Input {
	return repo.Input{Records: func(yield func(*model.Record, error) bool) {
		for _, record := range records {
			if !yield(record, nil) {
				return
			}
		}
	}}
}

func add(t *testing.T, s *repo.Site, records ...*model.Record) repo.Added {
	t.Helper()
	added, err := s.Add(t.Context(), inputOf(records...))
	if err != nil {
		t.Fatal(err)
	}
	return added
}

func read(t *testing.T, s *repo.Site) *history.History {
	t.Helper()
	snapshot, err := s.Read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = snapshot.Close() })
	return snapshot.History
}

func verify(t *testing.T, s *repo.Site) {
	t.Helper()
	if found, err := s.Verify(t.Context()); err != nil || found.Damage != nil {
		t.Fatalf("verify: %v %v", err, found.Damage)
	}
}

// record reads results written as "title=outcome". A failure gets the message "title broke".
func record(key string, job model.Job, results string) *model.Record {
	if job.StartedAt == 0 {
		job.StartedAt = epoch.UnixMilli()
	}
	job.DurationMs, job.Digest = 1000, model.HashID(results, strconv.FormatInt(job.StartedAt, 10), fmt.Sprint(job.Unread))
	r := &model.Record{Label: model.Label{Key: key, Stream: "s"}, Jobs: []model.Job{job}}
	for field := range strings.FieldsSeq(results) {
		title, outcome, _ := strings.Cut(field, "=")
		title = strings.Replace(title, "unloaded", model.NotLoaded, 1)
		result := model.Result{Test: &model.Test{Title: title}, AttemptCount: 1, DurationMs: 10}
		if err := result.Outcome.UnmarshalText([]byte(outcome)); err != nil {
			panic(err)
		}
		if result.Outcome.Failing() {
			result.SetError(&model.Error{Message: title + " broke"})
		}
		r.Results = append(r.Results, result)
	}
	return r
}
