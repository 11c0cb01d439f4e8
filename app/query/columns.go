package query

import (
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// HandleColumn is a hashed id. A terminal shows enough of it to type into the next command.
func HandleColumn(id func(int) string) table.Column {
	const shown = 8
	return table.TextColumn("id", "ID", id).As(table.KindCode).InRole(table.RoleHandle).
		Only(table.InTerminal | table.InData).
		Showing(func(row int) string { return id(row)[:min(shown, len(id(row)))] })
}

// PassRate is passed / total, skipped included.
func PassRate(c model.Counts) float64 { return table.Ratio(c.Passed, c.Total) }

// PassBasis states the pass rate's numerator and denominator.
func PassBasis(c model.Counts) string { return table.OutOf(c.Passed, c.Total, "passed") }

// countsOf gives the counts of a table's row.
type countsOf func(row int) *model.Counts

func (counts countsOf) total(title string) table.Column {
	return table.CountColumn("total", title, func(row int) int { return counts(row).Total })
}

// outcomes are the contract's counts, but for the total.
func (counts countsOf) outcomes() []table.Column {
	toned := func(key, title, tone string, count func(int) int) table.Column {
		return table.CountColumn(key, title, count).Toning(func(row int) string {
			return table.Either(count(row) > 0, tone, "")
		})
	}
	rare := func(key, title, tone string, count func(int) int) table.Column {
		column := toned(key, title, tone, count).Needed(table.Minor)
		column.Optional = table.InTerminal
		return column
	}
	return []table.Column{
		toned("passed", "Passed", "good", func(row int) int { return counts(row).Passed }).Needed(table.Useful).
			Hinting(func(row int) string { return among(counts(row).Flaky, "flaky") }),
		toned("failed", "Failed", "bad", func(row int) int { return counts(row).Failed }).
			Hinting(func(row int) string { return among(counts(row).Errors, "by an exception") }),
		rare("timed_out", "Timed out", "warn", func(row int) int { return counts(row).TimedOut }),
		rare("interrupted", "Interrupted", "warn", func(row int) int { return counts(row).Interrupted }),
		rare("skipped", "Skipped", "quiet", func(row int) int { return counts(row).Skipped }),
		rare("flaky", "Flaky", "warn", func(row int) int { return counts(row).Flaky }).
			Only(table.InTerminal | table.InData).Needed(table.Useful),
		table.CountColumn("errors", "Errors", func(row int) int { return counts(row).Errors }).Only(table.InData),
	}
}

func (counts countsOf) passRate() table.Column {
	rate := func(row int) float64 { return PassRate(*counts(row)) }
	column := table.NumberColumn("pass_rate", "Pass rate", table.KindRate, rate).
		Hinting(func(row int) string { return PassBasis(*counts(row)) }).
		Toning(func(row int) string { return RateTone(rate(row)) })
	column.LowFirst = true
	return column
}

func (counts countsOf) hasStatus(row int, status string) bool {
	return CountOf(counts(row), status) > 0
}

func among(n int, what string) string {
	if n <= 0 {
		return ""
	}
	return table.FormatCount(n) + " of them " + what
}

// RunColumns refer to a run by commit, id and time, with keys that start with prefix. The run may be nil.
func RunColumns(prefix, title string, run func(int) *model.Run) []table.Column {
	text := func(field func(*model.Run) string) func(int) string {
		return func(row int) string {
			if run(row) == nil {
				return ""
			}
			return field(run(row))
		}
	}
	started := table.TimeColumn(prefix+"_at", title+" at", func(row int) int64 {
		if run(row) == nil {
			return model.Unknown
		}
		return run(row).StartedAt
	})
	commit := table.TextColumn(prefix+"_commit", title, text(func(r *model.Run) string { return r.Commit })).
		As(table.KindCode).SortingBy(started.Number).Showing(text(PointOf)).
		Finding(text(func(r *model.Run) string { return r.Commit + " " + PointOf(r) })).
		Hinting(text(func(r *model.Run) string { return strings.TrimSuffix(NameOf(r)+": "+SubjectOf(r), ": ") })).
		Linking(text(func(r *model.Run) string { return RunRoute(r.ID) }))
	id := table.TextColumn(prefix+"_run", title+" run", text(func(r *model.Run) string { return r.ID }))
	return []table.Column{commit, id.Only(table.InData), started.Only(table.InData)}
}

func commitColumn(run func(int) *model.Run) table.Column {
	return table.TextColumn("commit", "Commit", func(row int) string { return run(row).Commit }).
		As(table.KindCode).IfAny().
		Finding(func(row int) string { return run(row).Commit + " " + CommitOf(run(row)) }).
		Showing(func(row int) string { return CommitOf(run(row)) }).
		Hinting(func(row int) string { return SubjectOf(run(row)) }).
		Linking(func(row int) string { return CommitURL(run(row)) })
}

func branchColumn(run func(int) *model.Run) table.Column {
	branch := func(row int) string { return run(row).Branch }
	return table.TextColumn("branch", "Branch", branch).Search().IfAny().Needed(table.Useful)
}

func startedColumn(run func(int) *model.Run) table.Column {
	return table.TimeColumn("started_at", "Started", func(row int) int64 { return run(row).StartedAt })
}

// ErrorColumn holds an error's whole text, and shows its gist.
func ErrorColumn(text func(int) string) table.Column {
	return table.TextColumn("error", "Error", text).InRole(table.RoleError).Needed(table.Useful).IfAny().
		Showing(func(row int) string { return table.Gist(text(row)) })
}

// SeveralStreams reports whether naming a stream tells the reader anything.
func SeveralStreams(h *history.History) bool {
	return slices.ContainsFunc(h.AllRuns, func(r *model.Run) bool { return r.Stream != h.AllRuns[0].Stream })
}

// StreamColumn is shown only on a site with several streams.
func StreamColumn(h *history.History, stream func(int) string) table.Column {
	column := table.TextColumn("stream", "Stream", stream).Search().Needed(table.Extra)
	if !SeveralStreams(h) {
		return column.Only(table.InData)
	}
	return column
}
