package ui

import (
	"slices"
	"testing"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/triage"
)

func TestStreamsSortByTheirNumbers(t *testing.T) {
	var digest triage.Digest
	var summaries []query.Summary
	for _, name := range []string{"python-3.10", "python-3.9"} {
		run := &model.Run{}
		run.ID = name
		run.Stream = name
		summaries = append(summaries, query.Summary{Run: run})
		digest.Streams = append(digest.Streams, triage.Latest{Run: name})
	}
	var got []string
	for _, row := range streamRows(&digest, summaries) {
		got = append(got, row.summary.Stream)
	}
	if !slices.Equal(got, []string{"python-3.9", "python-3.10"}) {
		t.Errorf("got %q", got)
	}
}
