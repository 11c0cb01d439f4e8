package archive_test

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/internal/spool"
)

func fileOf(name string, data []byte) archive.File {
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	return archive.File{Name: name, Path: "/" + name, Open: open}
}

func readWith(reader *archive.Reader, name string, files ...[]byte) (reports []*archive.Report, format *archive.Format, err error) {
	for _, data := range files {
		format, err = reader.Read(fileOf(name, data), func(r *archive.Report) error {
			reports = append(reports, r)
			return nil
		})
	}
	if format != nil && format.Join != nil {
		reports = format.Join(reports)
	}
	return reports, format, err
}

// fileFormats are those that one file can be in. A generated Allure report is a folder.
func fileFormats() []string {
	return slices.DeleteFunc(archive.FormatNames(), func(name string) bool { return name == "allure-site" })
}

func TestEveryFormatIsRecognisedAndCounted(t *testing.T) {
	for _, name := range fileFormats() {
		t.Run(name, func(t *testing.T) {
			reports, format, err := readWith(&archive.Reader{}, "input", sampleFiles(t, name, 2000)...)
			if err != nil || format.Name != name {
				t.Fatalf("format %v, error %v", format, err)
			}
			var outcomes model.Histogram
			var counts model.Counts
			for _, r := range reports {
				for _, result := range r.Results {
					outcomes[result.Outcome]++
				}
				if own := r.Job().Counts; own != nil {
					counts = counts.Plus(*own)
				}
			}
			want := model.Counts{Total: 2000, Passed: 1980, Failed: 20}
			if name == "checkmate" { // it says nothing of retries
				want.Flaky = model.Unknown
			}
			if got := counts.Plus(outcomes.Counts()); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}

// TAP and Dart's events can be cut and still be valid, but then they lack their end.
func TestCutFilesAreNeverGreen(t *testing.T) {
	for _, name := range fileFormats() {
		data := sampleFiles(t, name, 300)[0]
		reports, _, err := readWith(&archive.Reader{}, "input", data[:len(data)*3/4-7])
		if err == nil && reports[0].Job().Verdict != model.VerdictStopped {
			t.Errorf("%s: a cut file was accepted", name)
		}
	}
}

func TestALongFileKeepsOrderAndPositions(t *testing.T) {
	const count = 20_000
	data := sampleFiles(t, "ctrf", count)[0]
	reports, _, err := readWith(&archive.Reader{}, "input", data)
	if err != nil {
		t.Fatal(err)
	}
	for i, test := range sampleTests(count) {
		if got := reports[0].Results[i].Test.Title; got != test.title {
			t.Fatalf("result %d is %q, want %q", i, got, test.title)
		}
	}
	at := bytes.LastIndex(data, []byte(`"retries":0`))
	for value, cause := range map[string]string{`"x"`: "not a number", `x`: "not valid JSON"} {
		_, _, err := readWith(&archive.Reader{}, "input", slices.Concat(data[:at], []byte(`"retries":`+value), data[at+len(`"retries":0`):]))
		if err == nil || !strings.HasPrefix(err.Error(), "line 20000,") || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v", value, err)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, name := range fileFormats() {
		b.Run(name, func(b *testing.B) {
			files, reader := sampleFiles(b, name, 20_000), &archive.Reader{}
			b.SetBytes(int64(len(bytes.Join(files, nil))))
			for b.Loop() {
				if _, _, err := readWith(reader, "input", files...); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// fuzz holds a reader to what ingest relies on, whatever the input.
func fuzz(f *testing.F, format string) {
	f.Add(sampleFiles(f, format, 4)[0])
	for _, seed := range ownInputs(f, format) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		reports, _, _ := readWith(&archive.Reader{}, "Shop.Cart/20240131093000_1_0_0_0.xml", data, data)
		for _, r := range reports {
			checkPossible(t, r)
		}
	})
}

func checkPossible(t *testing.T, r *archive.Report) {
	t.Helper()
	job := r.Job()
	hasPossibleStart := job.StartedAt == 0 || archive.PlausibleTime(job.StartedAt)
	if !hasPossibleStart || job.DurationMs < model.Unknown {
		t.Errorf("impossible times: %+v", job)
	}
	for _, result := range r.Results {
		inRange := result.Outcome < model.OutcomeCount && result.DurationMs >= model.Unknown
		inRun := result.Test != nil && int(result.Job) < len(r.Jobs)
		if !inRange || !inRun {
			t.Errorf("impossible result: %+v", result)
		}
	}
}

// ownInputs are the files in testdata/inputs that are of one format.
func ownInputs(t testing.TB, format string) (files [][]byte) {
	err := filepath.WalkDir("../../testdata/inputs", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if _, found, _ := readWith(&archive.Reader{}, "input", data); found != nil && found.Name == format {
			files = append(files, data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func FuzzJUnit(f *testing.F)        { fuzz(f, "junit") }
func FuzzCTRF(f *testing.F)         { fuzz(f, "ctrf") }
func FuzzPlaywright(f *testing.F)   { fuzz(f, "playwright") }
func FuzzJest(f *testing.F)         { fuzz(f, "jest") }
func FuzzGoTest(f *testing.F)       { fuzz(f, "go-test") }
func FuzzTRX(f *testing.F)          { fuzz(f, "trx") }
func FuzzNUnit(f *testing.F)        { fuzz(f, "nunit") }
func FuzzNUnit2(f *testing.F)       { fuzz(f, "nunit2") }
func FuzzXUnit(f *testing.F)        { fuzz(f, "xunit") }
func FuzzTestNG(f *testing.F)       { fuzz(f, "testng") }
func FuzzMocha(f *testing.F)        { fuzz(f, "mocha") }
func FuzzMochawesome(f *testing.F)  { fuzz(f, "mochawesome") }
func FuzzRSpec(f *testing.F)        { fuzz(f, "rspec") }
func FuzzRobot(f *testing.F)        { fuzz(f, "robot") }
func FuzzDart(f *testing.F)         { fuzz(f, "dart") }
func FuzzTAP(f *testing.F)          { fuzz(f, "tap") }
func FuzzCucumber(f *testing.F)     { fuzz(f, "cucumber") }
func FuzzAllureResult(f *testing.F) { fuzz(f, "allure") }

// FuzzAllureSite gives a report one text for its index, and another for every other file.
func FuzzAllureSite(f *testing.F) {
	f.Add([]byte(`{"children":[{"children":[{"uid":"a"}]}]}`), []byte(`{"name":"adds","status":"failed",
		"time":{"start":1700000000000},"testStage":{"steps":[{"name":"a"}]},"extra":{"retries":[{"uid":"b"}]}}`))
	f.Fuzz(func(t *testing.T, index, other []byte) {
		file := fileOf(archive.AllureIndex, index)
		file.InReport = func(name string) (archive.File, bool) {
			return fileOf(name, other), !strings.HasSuffix(name, "executors.json")
		}
		reader := &archive.Reader{Attachments: &spool.Spool{}}
		_, _ = reader.Read(file, func(r *archive.Report) error { // an error is as good as a report
			checkPossible(t, r)
			return nil
		})
	})
}

func FuzzAllureHistory(f *testing.F) { fuzz(f, "allure-history") }
func FuzzZen(f *testing.F)           { fuzz(f, "zen") }
func FuzzCheckmate(f *testing.F)     { fuzz(f, "checkmate") }
func FuzzFitNesse(f *testing.F)      { fuzz(f, "fitnesse") }
func FuzzSQLite(f *testing.F)        { fuzz(f, "sqlite") }
