package query

import (
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// TestColumns name a test. The page and the terminal show them as they have room.
func TestColumns(entry func(int) *history.Entry) []table.Column {
	linkIf := func(text func(int) string, route func(*history.Entry) string) func(int) string {
		return func(row int) string {
			if text(row) == "" {
				return ""
			}
			return route(entry(row))
		}
	}
	suite := func(row int) string { return entry(row).Suite }
	file := func(row int) string { return entry(row).File }
	return []table.Column{
		table.TextColumn("id", "ID", func(row int) string { return entry(row).ID }).As(table.KindCode).Only(table.InTerminal | table.InData).
			Showing(func(row int) string { return entry(row).ID[:min(8, len(entry(row).ID))] }),
		table.TextColumn("title", "Test", func(row int) string { return entry(row).Title }).Search().
			Linking(func(row int) string { return TestRoute(entry(row).ID) }),
		table.TextColumn("suite", "Suite", suite).Search().IfAny().
			Linking(linkIf(suite, func(e *history.Entry) string { return SuiteRoute(e.File, e.Suite) })),
		table.TextColumn("file", "File", file).Search().IfAny().Linking(linkIf(file, func(e *history.Entry) string { return FileRoute(e.File) })),
		table.TextColumn("project", "Project", func(row int) string { return entry(row).Project }).Search().IfAny(),
		table.TextColumn("tags", "Tags", func(row int) string { return strings.ReplaceAll(entry(row).TagLines, "\n", ", ") }).Only(table.InData),
	}
}

// PassRate is passed / total, skipped included.
func PassRate(c model.Counts) float64 { return table.Ratio(c.Passed, c.Total) }

// countColumns are the contract's counts. The pass rate is last.
func countColumns(totalTitle string, counts func(int) *model.Counts) []table.Column {
	rare := func(c table.Column) table.Column { c.Optional = table.InTerminal; return c }
	return []table.Column{
		table.CountColumn("total", totalTitle, func(row int) int { return counts(row).Total }),
		table.CountColumn("passed", "Passed", func(row int) int { return counts(row).Passed }).
			Hinting(func(row int) string { return among(counts(row).Flaky, "flaky") }),
		table.CountColumn("failed", "Failed", func(row int) int { return counts(row).Failed }).
			Hinting(func(row int) string { return among(counts(row).Errors, "by an exception") }),
		rare(table.CountColumn("timed_out", "Timed out", func(row int) int { return counts(row).TimedOut })),
		rare(table.CountColumn("interrupted", "Interrupted", func(row int) int { return counts(row).Interrupted })),
		rare(table.CountColumn("skipped", "Skipped", func(row int) int { return counts(row).Skipped })),
		rare(table.CountColumn("flaky", "Flaky", func(row int) int { return counts(row).Flaky })).Only(table.InTerminal | table.InData),
		table.CountColumn("errors", "Errors", func(row int) int { return counts(row).Errors }).Only(table.InData),
		table.NumberColumn("pass_rate", "Pass rate", table.KindRate, func(row int) float64 { return PassRate(*counts(row)) }).
			Hinting(func(row int) string { return table.OutOf(counts(row).Passed, counts(row).Total, "passed") }),
	}
}

func among(n int, what string) string {
	if n <= 0 {
		return ""
	}
	return table.FormatCount(n) + " of them " + what
}

// Statuses are the values of a status filter. Passed includes flaky, and failed every way of failing.
var Statuses = []string{"failed", "flaky", "passed", "skipped", "error", "timed_out", "interrupted"}

func countsHave(c *model.Counts, status string) bool {
	return [...]int{c.Failing(), c.Flaky, c.Passed, c.Skipped, c.Errors, c.TimedOut, c.Interrupted}[slices.Index(Statuses, status)] > 0
}

func outcomeIs(outcome model.Outcome, status string) bool {
	return outcome.String() == status || status == "failed" && outcome.Failing() || status == "passed" && outcome.Passing()
}

// RunColumns refer to a run by id, commit and time, with keys that start with prefix. The run may be nil.
func RunColumns(prefix, title string, run func(int) *model.Run) []table.Column {
	text := func(field func(*model.Run) string) func(int) string {
		return func(row int) string {
			if run(row) == nil {
				return ""
			}
			return field(run(row))
		}
	}
	started := func(row int) float64 {
		if run(row) == nil {
			return table.Known(model.Unknown)
		}
		return float64(run(row).StartedAt)
	}
	commit := table.TextColumn(prefix+"_commit", title, text(func(r *model.Run) string { return r.Commit })).As(table.KindCode).
		Showing(text(PointOf)).
		Hinting(text(func(r *model.Run) string { return strings.TrimSuffix(NameOf(r)+": "+r.Message, ": ") })).
		Linking(text(func(r *model.Run) string { return RunRoute(r.ID) }))
	commit.Number = started
	return []table.Column{
		commit,
		table.TextColumn(prefix+"_run", title+" run", text(func(r *model.Run) string { return r.ID })).Only(table.InData),
		table.NumberColumn(prefix+"_at", title+" at", table.KindTime, started).Only(table.InData),
	}
}

func commitColumn(run func(int) *model.Run) table.Column {
	return table.TextColumn("commit", "Commit", func(row int) string { return run(row).Commit }).As(table.KindCode).Search().IfAny().
		Showing(func(row int) string { return CommitOf(run(row)) }).Hinting(func(row int) string { return run(row).Message }).
		Linking(func(row int) string { return CommitURL(run(row)) })
}

// ErrorColumn holds an error's whole text, and shows its gist.
func ErrorColumn(text func(int) string) table.Column {
	return table.TextColumn("error", "Error", text).IfAny().Showing(func(row int) string { return table.Gist(text(row)) })
}

// SeveralStreams reports whether naming a stream tells the reader anything.
func SeveralStreams(h *history.History) bool {
	return slices.ContainsFunc(h.AllRuns, func(r *model.Run) bool { return r.Stream != h.AllRuns[0].Stream })
}

// StreamColumn is shown only on a site with several streams.
func StreamColumn(h *history.History, stream func(int) string) table.Column {
	column := table.TextColumn("stream", "Stream", stream).Search()
	if !SeveralStreams(h) {
		return column.Only(table.InData)
	}
	return column
}
