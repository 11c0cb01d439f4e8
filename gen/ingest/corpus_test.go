package ingest_test

import (
	"path/filepath"
	"testing"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/ingest"
	"github.com/testlore/testlore/gen/internal/corpus"
)

func TestCorpus(t *testing.T) {
	for _, c := range corpus.Cases(t) {
		t.Run(c.Name, func(t *testing.T) {
			records, report, err := tryImport(ingest.Options{Dir: filepath.Dir(c.Path)}, filepath.Base(c.Path))
			if c.Refused {
				if err == nil {
					t.Fatalf("read %d runs from a file that should be refused", len(records))
				}
				t.Log(err)
				return
			}
			if err != nil || len(report.Broken) > 0 {
				t.Fatal(err, report.Broken)
			}
			var counts model.Counts
			keys := map[string]bool{}
			for _, record := range records {
				counts, keys[record.Key] = counts.Plus(countsOf(record)), true
			}
			c.Check(t, len(keys), counts)
		})
	}
}
