package repo

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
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

func folderSite(t *testing.T) (*Site, string) {
	folder := t.TempDir()
	return &Site{Store: must(store.New(folder, nil, "")), Viewer: smallViewer}, folder
}

func inputOf(records ...*model.Record) Input {
	return Input{Records: func(yield func(*model.Record, error) bool) {
		for _, record := range records {
			if !yield(record, nil) {
				return
			}
		}
	}}
}

func add(t *testing.T, s *Site, records ...*model.Record) Added {
	t.Helper()
	added, err := s.Add(t.Context(), inputOf(records...))
	if err != nil {
		t.Fatal(err)
	}
	return added
}

func read(t *testing.T, s *Site) *history.History {
	t.Helper()
	snapshot, err := s.Read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = snapshot.Close() })
	return snapshot.History
}

func verify(t *testing.T, s *Site) {
	t.Helper()
	if found, err := s.Verify(t.Context()); err != nil || found.Damage != nil {
		t.Fatalf("verify: %v %v", err, found.Damage)
	}
}

// record reads results written as "title=outcome". A failure gets the message "title broke".
func record(key string, part model.Part, results string) *model.Record {
	if part.StartedAt == 0 {
		part.StartedAt = epoch.UnixMilli()
	}
	part.DurationMs, part.Digest = 1000, model.HashID(results, strconv.FormatInt(part.StartedAt, 10), fmt.Sprint(part.Broken))
	r := &model.Record{Label: model.Label{Key: key, Stream: "s"}, Origin: model.Origin{Parts: []model.Part{part}}}
	for field := range strings.FieldsSeq(results) {
		title, outcome, _ := strings.Cut(field, "=")
		result := model.Result{Test: &model.Test{Title: title}, Attempts: 1, DurationMs: 10}
		if err := result.Outcome.UnmarshalText([]byte(outcome)); err != nil {
			panic(err)
		}
		if result.Outcome.Failing() {
			result.Detail = &model.Detail{Message: title + " broke"}
		}
		r.Results = append(r.Results, result)
	}
	return r
}
