package archive

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/xmlscan"
)

const (
	// MaxResults is the most results that one run may have.
	MaxResults = 5_000_000
	// MaxShards is the most shards that one run may have.
	MaxShards = 10_000
	// MaxExpanded is the most bytes that one zip or gzip file may expand to.
	MaxExpanded = 16 << 30

	// maxText bounds the text held for one error. Ingest cuts it further, once it is masked.
	maxText = 64 << 10
)

// ErrTooManyResults is the refusal of a run past MaxResults.
var ErrTooManyResults = fmt.Errorf("one run has more than the limit of %d results; split it into streams", MaxResults)

// Report is what a file says of one run, or of one share of it. Its text is not yet redacted.
type Report struct {
	// Key is empty unless the file names its run. Job().StartedAt is 0 unless it gives a time.
	model.Record

	Format   *Format
	Files    []string  // the names of the files it was read from
	Modified time.Time // of the newest of them
	Sum      uint64    // hash of their text; 0 where a file holds many runs

	// BareSum is what Sum would be without the files that only add detail, and may be purged. It can be 0.
	BareSum uint64

	ReportID string // names this report, which may be one of several in a run
	Written  int64  // when the source recorded the run, in Unix ms, if that is not its start
	Build    string // names the CI build that wrote it
	// Series is set on a shard whose Key differs from its siblings': they share Series.
	Series   string
	Title    string // the project's name
	Root     string // the folder that the tests ran in
	Zoneless bool   // its times had no zone, and were read as UTC
	Exported bool   // testlore wrote it, so its names are final
	// HistoryID is shared by the files that are attempts of one test, and IsRetry says that this is not the first.
	HistoryID string
	IsRetry   bool
	// FollowsRun is set if an earlier run lies in the same folder.
	FollowsRun bool
	// Includes are the keys of runs that are part of this one, should they be added by themselves.
	Includes []string
	Notes    []string

	// mayHoldRetries is set if unmarked repeats of a test may be its attempts.
	mayHoldRetries bool

	pages    []pageRun // FitNesse: the page behind each result
	isSuite  bool      // FitNesse
	allureID string    // the uuid by which containers refer to an Allure result
}

func newReport(tool string) *Report {
	r := &Report{}
	r.Jobs = []model.Job{{Tool: tool, DurationMs: model.Unknown}}
	return r
}

// Job describes the report's share of its run.
func (r *Report) Job() *model.Job { return &r.Jobs[0] }

// End is when the report's last test ended, as far as is known, in Unix ms.
func (r *Report) End() int64 { return r.Job().StartedAt + max(r.Job().DurationMs, 0) }

// span is the time from the first start to the last end, in Unix ms.
type span struct{ start, end int64 }

func (s *span) cover(start, end int64) {
	if start == 0 {
		return
	}
	if s.start == 0 || start < s.start {
		s.start = start
	}
	s.end = max(s.end, end)
}

func (r *Report) setSpan(s span) {
	r.Job().StartedAt = s.start
	if s.start != 0 && s.end >= s.start {
		r.Job().DurationMs = s.end - s.start
	}
}

// newResult is a test that was tried once, unless it was skipped.
func newResult(test *model.Test, outcome model.Outcome, ms float64, problem *model.Error) model.Result {
	result := model.Result{Test: test, Outcome: outcome, DurationMs: testMs(ms), AttemptCount: 1}
	result.SetError(problem)
	return result
}

// testMs takes NaN, like a negative number, for an unknown duration.
func testMs(ms float64) int32 {
	if ms >= 0 && ms < math.MaxInt32 {
		return int32(math.Round(ms))
	}
	return model.Unknown
}

func runMs(ms float64) int64 {
	if ms >= 0 && ms < latestMs {
		return int64(math.Round(ms))
	}
	return model.Unknown
}

func joinSuite(levels ...string) string {
	path := ""
	for _, level := range levels {
		level = strings.TrimSpace(level)
		if level != "" && path != "" {
			path += model.SuiteSeparator
		}
		path += level
	}
	return path
}

// slashed spells a path with forward slashes.
func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }

// namesFile reports whether name is file's path, or the end of it.
func namesFile(name, file string) bool {
	folder, ok := strings.CutSuffix(slashed(file), strings.TrimPrefix(slashed(name), "/"))
	atBoundary := folder == "" || strings.HasSuffix(folder, "/")
	return ok && name != "" && atBoundary
}

// looksLikeScript reports whether name is the path of a JavaScript or TypeScript file.
func looksLikeScript(name string) bool {
	switch name[strings.LastIndexByte(name, '.')+1:] {
	case "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts":
		return strings.Contains(name, ".")
	}
	return false
}

// setCounts gives the source's own counts to a report that lacks some or all of its results.
func (r *Report) setCounts(counts model.Counts) {
	job := r.Job()
	job.Counts = &counts
	job.DetailsState = model.Partial
	if len(r.Results) == 0 {
		job.DetailsState = model.Unavailable
	}
	if counts.Total == model.Unknown {
		job.CountsState = model.Unavailable
	}
}

// setShard reports whether the numbers are those of a shard.
func (r *Report) setShard(shard, shards int) bool {
	valid := shard >= 1 && shard <= shards && shards <= MaxShards
	if valid {
		r.Job().Shard = shard
		r.Job().Shards = shards
	}
	return valid
}

// addFrom adds a result, and ends the scan that found it once there are too many.
func (r *Report) addFrom(s *xmlscan.Scanner, result model.Result) {
	if len(r.Results) == cap(r.Results) { // append alone grows a long list in small steps, and copies it for each
		r.Results = slices.Grow(r.Results, len(r.Results))
	}
	r.Results = append(r.Results, result)
	if len(r.Results) > MaxResults {
		s.Fail("%v", ErrTooManyResults)
	}
}

// Absorb records that another report's files are part of this one.
func (r *Report) Absorb(other *Report) {
	r.Files = append(r.Files, other.Files...)
	r.Sum += other.Sum
	r.Zoneless = r.Zoneless || other.Zoneless
	if other.Modified.After(r.Modified) {
		r.Modified = other.Modified
	}
	for _, note := range other.Notes {
		r.note(baseName(other.Files[0]) + ": " + note)
	}
}
