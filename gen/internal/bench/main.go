// Command bench times testlore beside Allure 3 and DuckDB on seeded histories,
// and prints a Markdown table of figures, ratios and targets.
//
//	make bench ARGS='-sizes M,L -only add,commands'
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// section is a group of measurements that -only can pick.
type section struct {
	name    string
	measure func(*bench, size) error
	once    bool // it does not depend on the size
}

var sections = []section{
	{name: "import", measure: (*bench).importing},
	{name: "storage", measure: (*bench).storage},
	{name: "add", measure: (*bench).adding},
	{name: "titles", measure: (*bench).changingTitles, once: true},
	{name: "stacks", measure: (*bench).longStacks, once: true},
	{name: "readers", measure: (*bench).readers, once: true},
	{name: "remote", measure: (*bench).remotes, once: true},
	{name: "evidence", measure: (*bench).evidence, once: true},
	{name: "commands", measure: (*bench).commands},
	{name: "load", measure: (*bench).loading},
	{name: "links", measure: (*bench).links},
	{name: "pages", measure: (*bench).pages},
	{name: "jobs", measure: (*bench).jobPages},
	{name: "encryption", measure: (*bench).encrypting},
	{name: "interact", measure: (*bench).interactions},
}

type bench struct {
	binary, work string
	repeats      int
	adds         int
	peers        bool
	peerSize     size // the history that Allure is given, beside all larger ones

	report
	figures     map[string]float64 // kept for comparisons between sizes and sections
	allureUsage map[size]usage
}

func main() {
	if os.Getenv(meterVariable) != "" {
		os.Exit(meter(os.Args[1:]))
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	var sectionNames []string
	for _, s := range sections {
		sectionNames = append(sectionNames, s.name)
	}
	b := &bench{report: report{out: os.Stdout}, figures: map[string]float64{}, allureUsage: map[size]usage{}}
	sizeList := flag.String("sizes", "S,M,L,long,wide", "histories: S, M, L, XL, long, wide, or RUNSxTESTS")
	only := flag.String("only", strings.Join(sectionNames, ","), "sections")
	peerSize := flag.String("allure-size", "M", "the history that Allure is timed on")
	flag.StringVar(&b.binary, "binary", "bin/testlore", "the program to time")
	flag.StringVar(
		&b.work,
		"work",
		filepath.Join(os.TempDir(), "testlore-bench"),
		"folder that keeps histories and Allure between runs",
	)
	flag.IntVar(&b.repeats, "repeats", 5, "timings to take the median of")
	flag.IntVar(&b.adds, "adds", 100, "runs to add one by one")
	flag.BoolVar(&b.peers, "peers", true, "also time Allure and DuckDB")
	flag.Parse()

	chosen := strings.Split(*only, ",")
	for _, name := range chosen {
		if !slices.Contains(sectionNames, name) {
			return fmt.Errorf("-only: no section %q; there are %s", name, strings.Join(sectionNames, ", "))
		}
	}
	if b.repeats < 1 || b.adds < 1 || b.adds > spareRuns {
		return fmt.Errorf("-repeats must be 1 or more, and -adds 1 to %d", spareRuns)
	}
	sizes, err := parseSizes(*peerSize + "," + *sizeList)
	if err != nil {
		return err
	}
	b.peerSize, sizes = sizes[0], sizes[1:]
	if b.work, err = filepath.Abs(b.work); err != nil {
		return err
	}
	if b.binary, err = filepath.Abs(b.binary); err != nil {
		return err
	}

	fmt.Fprintf(b.out, "%s/%s, %d cores, %s. Times are medians of %d unless noted.\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), b.repeats)
	return b.measure(chosen, sizes)
}

// measure goes on after a failure, so that one fault does not cost a long run's other figures.
func (b *bench) measure(chosen []string, sizes []size) error {
	for _, s := range sections {
		if !slices.Contains(chosen, s.name) {
			continue
		}
		b.heading(s.name)
		for _, size := range sizes {
			if err := emptyFolder(b.scratch()); err != nil {
				return err
			}
			if err := s.measure(b, size); err != nil {
				b.fail(s.name, size, err)
			}
			if s.once {
				break
			}
		}
	}
	return errors.Join(append(b.failures, os.RemoveAll(b.scratch()))...)
}

func (b *bench) path(names ...string) string { return filepath.Join(b.work, filepath.Join(names...)) }

// scratch names a file that only the current measurement needs.
func (b *bench) scratch(names ...string) string { return b.path("scratch", filepath.Join(names...)) }
