package query

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// Summary is a run with the tally of the chosen tests, which hides the run's own.
type Summary struct {
	*model.Run
	model.Tally
	Verdict model.Verdict
	// Narrowed is set when only some of the run's results count.
	Narrowed bool

	projects []model.ProjectTally
}

// SummaryOf is a whole run's summary.
func SummaryOf(run *model.Run) Summary {
	return Summary{Run: run, Tally: run.Tally, Verdict: run.Verdict}
}

func narrowed(run *model.Run, tally model.Tally, projects []model.ProjectTally) Summary {
	if tally.Total == run.Results {
		return SummaryOf(run)
	}
	verdict := model.VerdictOf(tally.Counts)
	if verdict == model.VerdictPassed && !run.Whole() {
		verdict = ""
	}
	return Summary{Run: run, Tally: tally, Verdict: verdict, Narrowed: true, projects: projects}
}

// Projects splits the tally by project.
func (s *Summary) Projects() []model.ProjectTally {
	if s.Narrowed {
		return s.projects
	}
	return s.Run.Projects()
}

// Summaries are the runs that hold any of the chosen tests, oldest first.
func (s *Selection) Summaries(ctx context.Context) ([]Summary, error) {
	if s.summaries != nil {
		return s.summaries, nil
	}
	summaries := make([]Summary, 0, len(s.Runs))
	f := s.Filter
	switch {
	case !s.choosesTests():
		for _, run := range s.Runs {
			summaries = append(summaries, SummaryOf(run))
		}
	case s.entries == nil && f.choosesTestsOnlyBy(f.Project): // each run has its projects' tallies with it
		for _, run := range s.Runs {
			projects := run.Projects()
			i := slices.IndexFunc(projects, func(p model.ProjectTally) bool { return p.Project == f.Project })
			if i >= 0 {
				summaries = append(summaries, narrowed(run, projects[i].Tally, projects[i:i+1]))
			}
		}
	default:
		var err error
		if summaries, err = s.recount(ctx); err != nil {
			return nil, err
		}
	}
	s.summaries = summaries
	return summaries, nil
}

func (s *Selection) recount(ctx context.Context) ([]Summary, error) {
	catalogue, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	summaries := make([]Summary, len(s.Runs))
	spans := s.History.Spans(s.Runs)
	err = s.History.Scan(ctx, spans, entries, history.WithDurations, func(span *history.Span) {
		talliers := make([]model.Tallier, len(span.Index))
		span.EachEntry(entries, func(b *history.Block, number int32, from, to int) {
			entry := catalogue.Entries[number]
			for row := from; row < to; row++ {
				run := b.Run[row]
				if span.Index[run] != model.Unknown {
					talliers[run].Add(entry.Project, entry.File, b.Outcome[row], b.Duration[row])
				}
			}
		})
		for run, place := range span.Index {
			if place == model.Unknown {
				continue
			}
			tally, projects := talliers[run].Tally()
			if tally.Total > 0 {
				summaries[place] = narrowed(s.Runs[place], tally, projects)
			}
		}
	})
	for place, run := range s.Runs {
		if s.choosesSpecOf(run) && s.Filter.Spec != "" {
			summaries[place] = SummaryOf(run)
		}
		if s.Filter.Job != "" && s.Filter.choosesTestsOnlyBy(s.Filter.Job) {
			summaries[place] = s.summaryOfJobs(run, summaries[place])
		}
	}
	return slices.DeleteFunc(summaries, func(s Summary) bool { return s.Run == nil }), err
}

// summaryOfJobs adds to the summary of some jobs' results what the jobs say themselves, such as an exit code.
func (s *Selection) summaryOfJobs(run *model.Run, summary Summary) Summary {
	var chosen []model.Job
	for i, job := range run.Jobs {
		if s.History.ShowsJob(run, i) {
			chosen = append(chosen, job)
		}
	}
	switch len(chosen) {
	case 0:
		return Summary{}
	case len(run.Jobs):
		return SummaryOf(run)
	}
	if summary.Run == nil {
		summary.Tally, _ = new(model.Tallier).Tally()
	}
	summary = Summary{Run: run, Tally: summary.Tally, Narrowed: true, projects: summary.projects}
	summary.Verdict = model.VerdictOf(summary.Counts)
	for _, job := range chosen {
		verdict := job.VerdictWith(summary.Counts)
		switch {
		case job.Superseded || summary.Verdict == model.VerdictFailed:
		case verdict == model.VerdictFailed || verdict == model.VerdictStopped:
			summary.Verdict = verdict
		case len(job.Unread) > 0 && summary.Verdict == model.VerdictPassed:
			summary.Verdict = ""
		}
	}
	return summary
}

// choosesSpecOf reports whether a run has counts for one file in place of results, and that file is chosen.
func (s *Selection) choosesSpecOf(run *model.Run) bool {
	if run.Results > 0 || run.Spec == "" {
		return false
	}
	return s.Filter.choosesTestsOnlyBy(s.Filter.Spec) && pathHas(run.Spec, s.Filter.Spec)
}

// Status is the verdict, or why there is none. It is "" if nothing is known.
func (s *Summary) Status() string {
	switch {
	case s.Verdict != "":
		return string(s.Verdict)
	case s.CountsState == model.Partial || s.DetailsState == model.Partial:
		return "incomplete"
	case s.Total == 0:
		return "empty"
	}
	return ""
}

// PassedOfTotal is "54/70", or "" if the counts are unknown.
func (s *Summary) PassedOfTotal() string {
	if s.Passed < 0 || s.Total < 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Passed, s.Total)
}

// Mode says how many workers the run had.
func (s *Summary) Mode() string {
	switch s.Workers {
	case model.Unknown:
		return ""
	case 1:
		return "Serial"
	}
	return fmt.Sprintf("Parallel, %d workers", s.Workers)
}

// TimeSaved is test time less wall time, and their ratio. Both are NaN if unknown.
func (s *Summary) TimeSaved() (ms, speedup float64) {
	timed := s.DurationMs != model.Unknown && s.TestTimeMs != model.Unknown
	switch {
	case s.Narrowed, s.Workers == model.Unknown, !timed:
		return math.NaN(), math.NaN()
	case s.Workers == 1:
		return 0, 1
	}
	return float64(s.TestTimeMs - s.DurationMs), float64(s.TestTimeMs) / float64(max(s.DurationMs, 1))
}

// TimeSavedText is "45s (2.5x)", or "3s lost (0.4x)".
func (s *Summary) TimeSavedText() string {
	saved, speedup := s.TimeSaved()
	switch {
	case saved > 0:
		return fmt.Sprintf("%s (%.1fx)", table.FormatDuration(saved), speedup)
	case saved < 0:
		return fmt.Sprintf("%s lost (%.1fx)", table.FormatDuration(-saved), speedup)
	case saved == 0:
		return "0s"
	}
	return ""
}

// KnownSteps is nil for some of a run's tests, since steps are counted for whole runs only.
func (s *Summary) KnownSteps() model.Steps {
	if s.Narrowed {
		return nil
	}
	return s.Steps
}
