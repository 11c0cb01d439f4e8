package archive

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/xmlscan"
)

var fitnesseFormat = Format{
	Name:   "fitnesse",
	Join:   joinFitNesse,
	claims: isFitNessePage,
	roots:  []string{"suiteresults"},
	read:   readFitNesse,
}

// isFitNessePage looks past the root, whose name JMeter also uses.
func isFitNessePage(head []byte) bool {
	start := bytes.ToLower(bytes.TrimSpace(head[:min(len(head), 1024)]))
	has := func(tag string) bool { return bytes.Contains(start, []byte(tag)) }
	return bytes.HasPrefix(start, []byte("<")) && has("<testresults") && (has("<fitnesseversion") || has("<rootpath"))
}

// pageRun names one execution of a page, as its file's folder and name do.
type pageRun struct{ page, stamp string }

func (p pageRun) key() string { return p.stamp + "-" + p.page }

const stampLayout = "20060102150405"

type fitnesseFile struct {
	*xmlscan.Scanner
	report *Report
	pageRun
	date  moment
	final model.Page
}

func readFitNesse(in *input) (*Report, error) {
	f := &fitnesseFile{Scanner: in.xml(), report: newReport("fitnesse")}
	r := f.report
	folder := path.Base(path.Dir(in.Path))
	named := f.parseName(path.Base(in.Name))
	for root := range f.Children() {
		r.isSuite = string(root) == "suiteresults"
		f.readRoot(folder)
	}
	_, malformed := errors.AsType[*xmlscan.SyntaxError](f.Err())
	if malformed && named != nil {
		f.page = cmp.Or(f.page, folder)
		f.salvage(named)
	} else if f.Err() != nil {
		return nil, f.Err()
	}
	// The name's stamp is in the server's zone, which only a date inside reveals.
	start := f.date
	if stamp, err := time.Parse(stampLayout, f.stamp); err == nil && (start.ms == 0 || start.zoneless) {
		start = momentAt(stamp, true)
	} else if err == nil {
		start.ms = stamp.UnixMilli() - (time.Duration(stamp.UnixMilli()-start.ms) * time.Millisecond).Round(15*time.Minute).
			Milliseconds()
		if !PlausibleTime(start.ms) {
			start = f.date
		}
	}
	r.Job().StartedAt = r.at(start)
	r.Name, r.Stream = f.page, wikiOf(f.page)
	if f.stamp != "" {
		r.Key, r.KeySource = f.key(), model.KeyOwn
	}
	if f.final.Wrong+f.final.Exceptions > 0 { // a crashed test system shows only here
		r.Job().Verdict = model.VerdictFailed
	}
	return r, nil
}

// wikiOf is the top page that a page lies under.
func wikiOf(page string) string {
	top, _, _ := strings.Cut(strings.TrimPrefix(page, "FrontPage."), ".")
	return top
}

// parseName reads STAMP_RIGHT_WRONG_IGNORED_EXCEPTIONS.xml, and gives the counts if they are there.
func (f *fitnesseFile) parseName(name string) *model.Page {
	name, _, _ = strings.Cut(name, ".")
	stamp, suffix, _ := strings.Cut(name, "_")
	if _, err := time.Parse(stampLayout, stamp); err != nil {
		return nil
	}
	f.stamp = stamp
	var c model.Page
	if _, err := fmt.Sscanf(
		suffix,
		"%d_%d_%d_%d",
		&c.Right,
		&c.Wrong,
		&c.Ignored,
		&c.Exceptions,
	); err != nil ||
		min(c.Right, c.Wrong, c.Ignored, c.Exceptions) < 0 {
		return nil
	}
	return &c
}

// salvage falls back on the file's name, which is all that FitNesse's own listings read.
func (f *fitnesseFile) salvage(named *model.Page) {
	r := f.report
	r.note(fmt.Sprintf("%v; only the outcome in the file's name was read", f.Err()))
	r.Results = nil
	r.pages = nil
	f.final = *named
	r.Job().DurationMs = model.Unknown
	if r.isSuite {
		failed := named.Wrong + named.Exceptions
		r.setCounts(
			model.Counts{
				Total:   named.Right + failed + named.Ignored,
				Passed:  named.Right,
				Failed:  failed,
				Errors:  named.Exceptions,
				Skipped: named.Ignored,
			},
		)
		return
	}
	r.Results = []model.Result{newResult(pageTest(f.page), pageOutcome(f.page, named), math.NaN(), nil)}
	r.pages = []pageRun{f.pageRun}
	r.Job().DetailsState = model.Partial
}

func (f *fitnesseFile) readRoot(folder string) {
	r := f.report
	for name := range f.Children() {
		switch string(name) {
		case "fitnesseversion":
			r.Job().ToolVersion = f.value()
		case "rootpath": // only the last name, in old files
			f.page = f.value()
			if strings.HasSuffix(folder, "."+f.page) {
				f.page = folder
			}
		case "date":
			f.readDate()
		case "result", "pagehistoryreference":
			f.readPage()
		case "finalcounts":
			f.readCounts(&f.final)
		case "totalruntimeinmillis":
			ms := parseNumber(f.value())
			if ms > 0 {
				r.Job().DurationMs = runMs(ms)
			}
		}
	}
}

func (f *fitnesseFile) value() string { return strings.TrimSpace(f.Text(maxText, nil)) }

// readDate keeps the first date. An old one repeats the stamp, in a spelling that is not read.
func (f *fitnesseFile) readDate() {
	date := parseTime(f.value())
	if f.date.ms == 0 && date.ms != 0 {
		f.date = date
	}
}

func (f *fitnesseFile) readPage() {
	run, page, ms := f.pageRun, &model.Page{}, math.NaN()
	var tags []string
	for name := range f.Children() {
		switch string(name) {
		case "name":
			run.page = f.value()
		case "relativepagename": // a suite's own XML holds its pages' results
			relative := f.value()
			if relative != "" && !strings.HasSuffix("."+f.page, "."+relative) {
				run.page = f.page + "." + relative
			}
		case "pagehistorylink":
			_, run.stamp, _ = strings.Cut(f.value(), "resultDate=")
			run.stamp, _, _ = strings.Cut(run.stamp, "&")
		case "date":
			f.readDate()
		case "counts":
			f.readCounts(page)
		case "runtimeinmillis":
			ms = parseNumber(f.value())
		case "tags":
			tags = strings.Split(f.value(), ",")
		case "content":
			page.Tables = readTables(f.Text(maxPageHTML, nil))
		}
	}
	result := newResult(pageTest(run.page), pageOutcome(run.page, page), ms, nil)
	result.Test.Tags = tags
	attempt := model.Attempt{Page: page}
	if result.Outcome.Failing() {
		attempt.Message = fmt.Sprintf("%d wrong, %d exceptions", page.Wrong, page.Exceptions)
	}
	result.SetLast(attempt)
	f.report.pages = append(f.report.pages, run)
	f.report.addFrom(f.Scanner, result)
}

func (f *fitnesseFile) readCounts(into *model.Page) {
	for name := range f.Children() {
		var count *int
		switch string(name) {
		case "right":
			count = &into.Right
		case "wrong":
			count = &into.Wrong
		case "ignores":
			count = &into.Ignored
		case "exceptions":
			count = &into.Exceptions
		default:
			continue
		}
		text := f.value()
		var err error
		if *count, err = strconv.Atoi(text); err != nil || *count < 0 {
			f.Fail("%.40q is not a count", text)
		}
	}
}

func pageTest(page string) *model.Test {
	dot := strings.LastIndexByte(page, '.')
	return &model.Test{File: page, Suite: page[:max(dot, 0)], Title: page[dot+1:]}
}

func pageOutcome(page string, c *model.Page) model.Outcome {
	name := pageTest(page).Title
	switch {
	case c.Wrong > 0:
		return model.Failed
	case c.Exceptions > 0:
		return model.Errored
	case c.Right > 0 || c.Ignored == 0 && (name == "SuiteSetUp" || name == "SuiteTearDown"):
		return model.Passed
	}
	return model.Skipped
}

// joinFitNesse moves each page's own file into the suite run that refers to it.
func joinFitNesse(files []*Report) []*Report {
	pageFiles := map[pageRun]*Report{}
	for _, r := range files {
		if !r.isSuite && len(r.pages) == 1 {
			pageFiles[r.pages[0]] = r
		}
	}
	inSuite := map[pageRun]bool{}
	for _, suite := range files {
		if !suite.isSuite {
			continue
		}
		suite.BareSum = suite.Sum
		for i, run := range suite.pages {
			suite.Includes = append(suite.Includes, run.key())
			page := pageFiles[run]
			if page == nil {
				continue
			}
			inSuite[run] = true
			suite.Absorb(page)
			own := page.Results[0]
			if own.Last().Page != nil {
				suite.Results[i].Test = own.Test
				suite.Results[i].Last().Page.Tables = own.Last().Page.Tables
			}
		}
		if len(suite.Files) <= len(suite.pages) {
			suite.Sum = suite.BareSum
		}
	}
	files = slices.DeleteFunc(files, func(r *Report) bool {
		return !r.isSuite && len(r.pages) == 1 && inSuite[r.pages[0]]
	})
	slices.SortStableFunc(files, func(a, b *Report) int { return cmp.Compare(a.Job().StartedAt, b.Job().StartedAt) })
	return files
}
