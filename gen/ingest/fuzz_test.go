package ingest_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/ingest"
)

// FuzzImport holds two files together to what a site relies on.
func FuzzImport(f *testing.F) {
	for name := range resultsByInput {
		if strings.Contains(name, ".") {
			f.Add(input(f, name), input(f, "playwright/junit.xml"))
		}
	}
	f.Add(input(f, "fitnesse/Shop.Cart/20240301110001_0_1_0_0.xml"), input(f, "allure/results/a-result.json"))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, a, b string) {
		files{"a.json": a, "b.xml": b}.writeTo(t, dir)
		records, _, _ := tryImport(ingest.Options{Dir: dir}, ".")
		for _, record := range records {
			if record.Key == "" || record.Stream == "" || !archive.PlausibleTime(record.Jobs[0].StartedAt) {
				t.Errorf("incomplete record: %+v", record)
			}
			if text := strings.Join(describe(record), "") + record.Key + record.Name; !utf8.ValidString(text) || strings.Contains(text, "\x1b") {
				t.Errorf("unclean text: %q", text)
			}
		}
	})
}
