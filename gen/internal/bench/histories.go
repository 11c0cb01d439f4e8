package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/sample"
)

type size struct {
	name        string
	runs, tests int
}

var namedSizes = []size{
	{"S", 50, 200}, {"M", 200, 5000}, {"L", 2000, 5000}, {"XL", 20000, 5000}, {"long", 50000, 50}, {"wide", 20, 200000},
}

const (
	// spareRuns follow each history, to be added to it.
	spareRuns = 100
	// batchResults bounds the Zen files that are on disk at once, at about 8 GB.
	batchResults = 10_000_000
)

func parseSizes(list string) ([]size, error) {
	var sizes []size
	for name := range strings.SplitSeq(list, ",") {
		parsed := size{name: name}
		_, _ = fmt.Sscanf(name, "%dx%d", &parsed.runs, &parsed.tests) // checked below
		for _, named := range namedSizes {
			if named.name == name {
				parsed = named
			}
		}
		if parsed.runs < 2 || parsed.tests < 1 {
			return nil, fmt.Errorf("no size %q: use S, M, L, XL, long, wide, or RUNSxTESTS", name)
		}
		sizes = append(sizes, parsed)
	}
	return sizes, nil
}

// target gives a target that holds on the named sizes only.
func (s size) target(value float64, names ...string) float64 {
	if slices.Contains(names, s.name) {
		return value
	}
	return 0
}

func (s size) plan() *sample.Plan {
	mix := sample.Typical(s.runs)
	mix.Recent += spareRuns
	return sample.Shape{Runs: s.runs + spareRuns, Tests: s.tests, Seed: 1, Mix: mix}.Plan()
}

// site gives the folder of a history, which it builds unless this binary already has.
func (b *bench) site(s size) (string, error) {
	program, err := os.ReadFile(b.binary)
	if err != nil {
		return "", err
	}
	site := b.path("sites", s.name, model.ContentHash(program))
	if _, err := os.Stat(site); err == nil {
		return site, nil
	}
	fmt.Fprintf(os.Stderr, "Building history %s\n", s.name)
	if err := emptyFolder(filepath.Dir(site)); err != nil {
		return "", err
	}
	plan := s.plan()
	zen := b.scratch("batch")
	batch := max(1, batchResults/s.tests)
	for from := 0; from < s.runs; from += batch {
		if err := writeZen(zen, plan.Record, from, min(from+batch, s.runs)); err != nil {
			return "", err
		}
		if _, err := b.testlore(site+".new", "add", zen); err != nil {
			return "", err
		}
	}
	if err := os.RemoveAll(zen); err != nil {
		return "", err
	}
	return site, os.Rename(site+".new", site)
}

// siteCopy is for measurements that change the history.
func (b *bench) siteCopy(s size) (string, error) {
	site, err := b.site(s)
	if err != nil {
		return "", err
	}
	if err := os.RemoveAll(b.scratch("site")); err != nil {
		return "", err
	}
	return b.scratch("site"), os.CopyFS(b.scratch("site"), os.DirFS(site))
}

// storedResults also checks that the site holds the runs it should.
func (b *bench) storedResults(site string, wantRuns int) (int, error) {
	runs, err := b.list(site, "runs")
	if err == nil && len(runs) != wantRuns {
		err = fmt.Errorf("the site has %d runs, not %d", len(runs), wantRuns)
	}
	results := 0
	for _, run := range runs {
		results += run.Total
	}
	return results, err
}

func writeZen(dir string, record func(run int) *model.Record, from, to int) error {
	if err := emptyFolder(dir); err != nil {
		return err
	}
	var data []byte
	for i := from; i < to; i++ {
		data = sample.AppendZen(data[:0], record(i))
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("run-%06d.jsonl", i)), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func emptyFolder(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.MkdirAll(dir, 0o755)
}

// files are the files under a folder, by path.
type files map[string]fs.FileInfo

func listFiles(dir string) (files, error) {
	found := files{}
	return found, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			found[path] = info
		}
		return err
	})
}

// bytesSince sums the files that are new or rewritten since an earlier listing, which may be nil.
func (f files) bytesSince(earlier files) float64 {
	sum := 0.0
	for path, info := range f {
		if old, ok := earlier[path]; !ok || !old.ModTime().Equal(info.ModTime()) {
			sum += float64(info.Size())
		}
	}
	return sum
}
