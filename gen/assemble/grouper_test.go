package assemble_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/assemble"
)

var (
	wholeFormat   = &archive.Format{Name: "whole"}
	attemptFormat = &archive.Format{Name: "attempts", FilePerAttempt: true}
	now           = morning.AddDate(0, 0, 10)
)

type change func(*archive.Report)

// file is a report that takes a second, from a number of minutes after morning.
func file(minutes int, text string, changes ...change) *archive.Report {
	r := &archive.Report{Format: wholeFormat, Modified: now}
	r.Jobs = []model.Job{{StartedAt: at(minutes), DurationMs: 1000}}
	r.Results = results(text)
	for _, change := range changes {
		change(r)
	}
	r.Sum = xxhash.Sum64String(fmt.Sprint(minutes, text, r.Commit))
	r.Files = []string{fmt.Sprintf("results/%x", r.Sum)}
	return r
}

func commit(hash string) change { return func(r *archive.Report) { r.Commit = hash } }
func tool(name string) change   { return func(r *archive.Report) { r.Job().Tool = name } }
func attempt(r *archive.Report) { r.Format = attemptFormat }
func retry(r *archive.Report)   { r.IsRetry = true }

// group gives the pieces that some files make, with the commit under test made at a time.
func group(t *testing.T, call assemble.Call, committed int64, files ...*archive.Report) (pieces []assemble.Piece) {
	t.Helper()
	call.Now = now
	call.Predates = func(r *archive.Report) bool { return assemble.EndOf(r) < committed }
	call.InPipeline = func(*archive.Report) bool { return false }
	g := &assemble.Grouper{Call: call, Note: func(string) {}, Emit: func(piece assemble.Piece) error {
		pieces = append(pieces, piece)
		return nil
	}}
	for _, r := range files {
		if err := g.Add(r); err != nil {
			t.Fatal(err)
		}
	}
	if err := g.End(); err != nil {
		t.Fatal(err)
	}
	return pieces
}

// layout gives each job as "@MINUTES VERDICT: RESULTS", with + between jobs of a run and | between runs.
func layout(pieces []assemble.Piece) string {
	var text strings.Builder
	for i, piece := range pieces {
		switch {
		case i > 0 && piece.First == pieces[i-1].First:
			text.WriteString(" + ")
		case i > 0:
			text.WriteString(" | ")
		}
		fmt.Fprintf(&text, "@%d %s", (piece.Job().StartedAt-at(0))/60_000, describe(&piece.Record))
	}
	return text.String()
}

func TestFilesBecomeJobsAndRuns(t *testing.T) {
	const day = 24 * 60
	list := func(files ...*archive.Report) []*archive.Report { return files }
	for name, c := range map[string]struct {
		files     func() []*archive.Report
		oneRun    bool
		committed int64
		want      string
	}{
		"one build": {
			files: func() []*archive.Report { return list(file(0, "a=passed"), file(1, "b=failed")) },
			want:  "@0 failed: a=passed b=failed",
		},
		"a matrix": {
			files: func() []*archive.Report { return list(file(0, "a=failed"), file(1, "a=passed")) },
			want:  "@0 failed: a=failed a=passed",
		},
		"a file of re-run failures": {
			files: func() []*archive.Report { return list(file(0, "a=failed b=passed"), file(1, "a=passed")) },
			want:  "@0 passed: a=flaky/2 b=passed",
		},
		"two runners": {
			files: func() []*archive.Report {
				return list(file(0, "a=passed", tool("pytest")), file(1, "b=failed", tool("playwright")))
			},
			want: "@0 passed: a=passed + @1 failed: b=failed",
		},
		"two commits": {
			files: func() []*archive.Report {
				return list(file(0, "a=failed", commit("aaa")), file(1, "b=passed"), file(30, "a=passed", commit("bbb")))
			},
			want: "@0 failed: a=failed b=passed | @30 passed: a=passed",
		},
		"a matrix on two days": {
			files: func() []*archive.Report {
				return list(file(0, "a=failed"), file(1, "a=passed"), file(day, "a=passed"), file(day+1, "a=passed"))
			},
			want: "@0 failed: a=failed a=passed | @1440 passed: a=passed a=passed",
		},
		"a run each hour": {
			files: func() []*archive.Report {
				return list(file(0, "a=failed"), file(60, "a=passed"), file(120, "a=passed"))
			},
			want: "@0 failed: a=failed | @60 passed: a=passed | @120 passed: a=passed",
		},
		"unless the user names the run": {
			files:  func() []*archive.Report { return list(file(0, "a=failed"), file(day, "a=passed")) },
			oneRun: true,
			want:   "@1440 failed: a=failed a=passed",
		},
		"a module from a cache": {
			files: func() []*archive.Report { return list(file(0, "a=passed"), file(240, "b=failed")) },
			want:  "@240 failed: a=passed(cached) b=failed",
		},
		"a module from before the commit": {
			files:     func() []*archive.Report { return list(file(0, "a=passed"), file(10, "b=failed")) },
			committed: at(5),
			want:      "@10 failed: a=passed(cached) b=failed",
		},
		"attempts of one run": {
			files: func() []*archive.Report {
				return list(file(0, "a=failed", attempt), file(1, "b=passed", attempt), file(2, "a=passed", attempt))
			},
			want: "@0 passed: a=flaky/2 b=passed",
		},
		"a group that its runner retries whole": {
			files: func() []*archive.Report {
				return list(file(0, "a=passed", attempt), file(1, "b=failed", attempt),
					file(3, "a=passed", attempt, retry), file(4, "b=passed", attempt, retry))
			},
			want: "@0 passed: a=passed/2 b=flaky/2",
		},
		"attempts in a folder that was never cleaned": {
			files: func() []*archive.Report {
				return list(file(0, "a=failed", attempt), file(1, "b=passed", attempt),
					file(5, "a=passed", attempt), file(6, "b=passed", attempt),
					file(day, "a=failed", attempt), file(day+1, "b=passed", attempt))
			},
			want: "@0 failed: a=failed b=passed | @5 passed: a=passed b=passed | @1440 failed: a=failed b=passed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(5) {
				files := c.files()
				rand.New(rand.NewPCG(seed, 3)).Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
				pieces := group(t, assemble.Call{OneRun: c.oneRun}, c.committed, files...)
				if layout(pieces) != c.want {
					t.Fatalf("got  %s\nwant %s", layout(pieces), c.want)
				}
				for _, piece := range pieces {
					if piece.Current != (piece.First == pieces[len(pieces)-1].First) {
						t.Fatal("a run other than the newest is the caller's")
					}
				}
			}
		})
	}
}

func TestARunIsNeverLaterThanItsImport(t *testing.T) {
	ran := now.Add(-time.Minute)
	for name, c := range map[string]struct {
		stated   time.Time
		zoneless bool
		written  time.Time
		zone     *time.Location
		want     time.Time
	}{
		"in UTC":                {ran, true, now, nil, ran},
		"in Tokyo":              {ran.Add(9 * time.Hour), true, now, nil, ran},
		"in Kathmandu":          {ran.Add(345 * time.Minute), true, now, nil, ran},
		"in this machine's own": {ran.Add(-8 * time.Hour), true, now, time.FixedZone("", -8*3600), ran},
		"in Tokyo, days before the import": {
			morning.Add(9 * time.Hour), true, morning.Add(time.Second), nil, morning,
		},
		"in this machine's own, east, and downloaded": {
			morning.Add(9 * time.Hour), true, morning.Add(20 * time.Minute), time.FixedZone("", 9*3600), morning,
		},
		"in this machine's own, west, and downloaded": {
			morning.Add(-8 * time.Hour), true, morning.Add(20 * time.Minute), time.FixedZone("", -8*3600), morning,
		},
		"in UTC, and downloaded an hour east": {
			morning, true, morning.Add(20 * time.Minute), time.FixedZone("", 3600), morning,
		},
		"copied later":       {morning, true, now, time.FixedZone("", 9*3600), morning},
		"by a wrong clock":   {now.AddDate(3, 0, 0), false, ran, nil, ran.Add(-2 * time.Second)},
		"and a wrong file's": {now.AddDate(3, 0, 0), false, now.AddDate(3, 0, 0), nil, now.Add(-2 * time.Second)},
	} {
		r := file(0, "a=passed")
		r.Job().StartedAt = c.stated.UnixMilli()
		r.Zoneless = c.zoneless
		r.Modified = c.written
		got := time.UnixMilli(group(t, assemble.Call{Zone: c.zone}, 0, r)[0].Job().StartedAt).UTC()
		if !got.Equal(c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
