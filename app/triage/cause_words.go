package triage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
)

// commonGround finds what some tests share.
type commonGround struct {
	first *history.Entry
	run   *model.Run // that holds the first
	job   string

	otherTest, otherProject, otherJob, otherFile bool
}

// add takes a test, a run that holds it, and its job if that run has several.
func (g *commonGround) add(test *history.Entry, run *model.Run, job string) {
	if g.first == nil {
		*g = commonGround{first: test, run: run, job: job}
	}
	g.otherTest = g.otherTest || test.ID != g.first.ID
	g.otherProject = g.otherProject || test.Project != g.first.Project
	g.otherJob = g.otherJob || job != g.job
	g.otherFile = g.otherFile || fileOf(test) != fileOf(g.first)
}

func fileOf(test *history.Entry) string { return cmp.Or(test.Path, test.File) }

// words leave out what the whole run shares, since that tells nothing.
func (g *commonGround) words() string {
	var words []string
	oneProject := !g.otherProject && g.first.Project != ""
	switch {
	case oneProject && len(g.run.Projects()) > 1:
		words = append(words, "only on "+g.first.Project)
	case !g.otherJob && g.job != "":
		words = append(words, "only in job "+g.job)
	}
	oneFile := !g.otherFile && fileOf(g.first) != ""
	if oneFile && g.otherTest && g.run.Files != 1 {
		words = append(words, "all in "+fileOf(g.first))
	}
	return table.FirstLine(strings.Join(words, ", "))
}

// Subject is "30 tests on 4 streams" or "2 tests 1.8x slower on e2e". One stream is named only if asked.
func (c *Cause) Subject(nameStream bool) string {
	subject := table.Plural(len(c.Tests), "test")
	switch {
	case c.Kind == KindSlower:
		subject += fmt.Sprintf(" %.1fx slower", c.Factor())
	case c.LastGood == nil && c.State.Open():
		subject += " that never passed"
	}
	switch {
	case len(c.Streams) > 1:
		return subject + " on " + table.Plural(len(c.Streams), "stream")
	case nameStream:
		return subject + " on " + c.Streams[0]
	}
	return subject
}

// Headline is the subject and where it began: `30 tests on 4 streams, since 2ba78b2 “Load images lazily”`.
func (c *Cause) Headline(nameStream bool) string {
	return c.Subject(nameStream) + ", " + sinceWords(c.FirstBad)
}

func sinceWords(run *model.Run) string {
	if run.Message == "" {
		return "since " + query.PointOf(run)
	}
	return "since " + query.PointOf(run) + " “" + table.FirstLine(run.Message) + "”"
}

// Examples names its first few tests.
func (c *Cause) Examples() string { return exampleWords(c.Tests) }

func exampleWords(tests []*history.Entry) string {
	const most = 3
	var titles []string
	for _, test := range tests {
		title := table.FirstLine(test.Title)
		if test.Title == model.NotLoaded {
			title = table.FirstLine(test.FullName())
		}
		if slices.Contains(titles, title) {
			continue
		}
		if len(titles) == most {
			return strings.Join(titles, ", ") + ", …"
		}
		titles = append(titles, title)
	}
	return strings.Join(titles, ", ")
}

// Remark is what its tests share, and why it may lie outside the code.
func (c *Cause) Remark() string {
	var doubt string
	switch {
	case c.Wide && c.Kind == KindSlower:
		doubt = mostSlowedWords
	case c.Wide:
		doubt = "one run so far, so perhaps an outage"
	case c.State == detect.SeldomPassed:
		doubt = "mostly failed before too, so perhaps not this commit"
	default:
		return c.Shared
	}
	return strings.TrimPrefix(c.Shared+", "+doubt, ", ")
}

const mostSlowedWords = "most tests slowed at once: the machine, or code that they share"

// slowdowns gives those that count: the ones that last, or all once it is closed.
func (c *Cause) slowdowns() []*Slowdown {
	return slices.DeleteFunc(slices.Clone(c.Slowdowns), func(s *Slowdown) bool {
		return s.EndedIn != nil && c.Closed == nil
	})
}

// AddedMs is how much longer one run of each of its streams takes in sum. It is Unknown for a breakage.
func (c *Cause) AddedMs() int64 {
	if c.Kind != KindSlower {
		return model.Unknown
	}
	added := int64(0)
	for _, s := range c.slowdowns() {
		added += s.AddedMs()
	}
	return added
}

// Factor is how many times slower its tests became, all together.
func (c *Cause) Factor() float64 {
	var sum Slowdown
	for _, s := range c.slowdowns() {
		sum.BeforeMs += s.BeforeMs
		sum.AfterMs += s.AfterMs
	}
	return sum.Factor()
}

// Facts say where a cause began and ended, and what its tests share.
func (c *Cause) Facts(zone table.Zone) []query.Fact {
	var facts []query.Fact
	add := func(label, text, link string) {
		if text != "" {
			facts = append(facts, query.Fact{Label: label, Text: text, URL: link})
		}
	}
	addRun := func(label string, run *model.Run) {
		if run != nil {
			add(label, query.PointOf(run)+", "+table.FormatTime(run.StartedAt, zone), query.RunRoute(run.ID))
		}
	}
	addRun("Last good", c.LastGood)
	addRun("First bad", c.FirstBad)
	changes := RangeLink(c.LastGood, c.FirstBad)
	if changes != "" {
		add("Changes", query.PointOf(c.LastGood)+"..."+query.PointOf(c.FirstBad), changes)
	}
	addRun("Closed in", c.Closed)
	add("Branch", c.FirstBad.Branch, "")
	add(table.Either(len(c.Streams) > 1, "Streams", "Stream"), strings.Join(c.Streams, ", "), "")
	if c.Kind == KindSlower {
		add("Adds", table.FormatDuration(float64(c.AddedMs()))+table.Either(len(c.Streams) > 1, " in all", " to a run"), "")
	}
	add("Note", c.Remark(), "")
	return facts
}

func causeColumn(cause func(row int) *Cause) table.Column {
	id := func(row int) string { return cause(row).ID }
	column := query.HandleColumn(id).Search().Needed(table.Minor).Trail()
	column.Key = "cause"
	column.Title = "Cause"
	return column
}

// CausesTable lists causes.
func (w *Window) CausesTable(causes []*Cause) *table.Table {
	text := func(key, title string, of func(*Cause) string) table.Column {
		return table.TextColumn(key, title, func(row int) string { return of(causes[row]) }).Search()
	}
	lastGood := func(row int) *model.Run { return causes[row].LastGood }
	firstBad := func(row int) *model.Run { return causes[row].FirstBad }
	state := func(row int) string { return causes[row].State.String() }
	inData := func(columns []table.Column) []table.Column {
		columns[0].In = table.InData
		return columns
	}
	closed := query.RunColumns("closed", "Closed in", func(row int) *model.Run { return causes[row].Closed })
	closed[0] = closed[0].IfAny()
	opened := query.RunColumns("opened", "Opened", func(row int) *model.Run { return causes[row].Opened })
	opened[2] = opened[2].Only(table.Everywhere).Needed(table.Extra)
	opened[2].Title = "Opened"

	columns := []table.Column{
		query.HandleColumn(func(row int) string { return causes[row].ID }),
		text("kind", "Kind", func(c *Cause) string { return string(c.Kind) }).Only(table.InData),
		table.TextColumn("state", "State", state).Only(table.InData),
		text("status", "Kind", (*Cause).Status).As(table.KindStatus).Only(table.OnPage | table.InTerminal),
		text("summary", "Cause", func(c *Cause) string { return c.Headline(w.SeveralStreams()) }).
			InRole(table.RoleName).Linking(func(row int) string { return CauseRoute(causes[row].ID) }),
		text("shared", "They share", (*Cause).Remark).Only(table.InTerminal | table.InData).IfAny().Needed(table.Minor),
		text("examples", "Tests", (*Cause).Examples).Only(table.InTerminal).Needed(table.Minor).
			Finding(func(row int) string { return causes[row].searchText() }),
		text("signature", "Error", func(c *Cause) string { return c.Signature }).InRole(table.RoleError).IfAny().
			Showing(func(row int) string { return table.Gist(causes[row].Signature) }).Needed(table.Useful),
		table.CountColumn("tests", "Tests", func(row int) int { return len(causes[row].Tests) }).
			Only(table.OnPage | table.InData),
		table.CountColumn("streams", "Streams", func(row int) int { return len(causes[row].Streams) }).Only(table.InData),
		table.DurationColumn("added_ms", "Adds", func(row int) int64 { return causes[row].AddedMs() }).
			IfAny().Needed(table.Minor).Hinting(func(int) string { return "To one run of each of its streams, in sum" }),
	}
	columns[len(columns)-1].Sparse = true
	columns = slices.Concat(columns,
		inData(query.RunColumns("last_good", "Last good", lastGood)),
		inData(query.RunColumns("first_bad", "First bad", firstBad)),
		inData(opened), closed, rangeColumns(lastGood, firstBad))
	return &table.Table{
		Noun: "cause", Rows: len(causes), Columns: columns,
		Statuses: append([]string{string(KindBroken), string(KindSlower)}, stateNames...),
		HasStatus: func(row int, status string) bool {
			return status == state(row) || status == string(causes[row].Kind)
		},
	}
}

// Status is the kind of a regression, and otherwise the state.
func (c *Cause) Status() string {
	return table.Either(c.State == detect.Regressed, string(c.Kind), c.State.String())
}

func (c *Cause) searchText() string {
	words := slices.Clone(c.Streams)
	for _, test := range c.Tests {
		words = append(words, test.FullName())
	}
	return strings.Join(words, " ")
}

// CauseTests lists a cause's findings, in every state.
func (w *Window) CauseTests(ctx context.Context, c *Cause) (*Findings, error) {
	if c.Kind == KindSlower {
		return w.SlowerTable(c.Slowdowns), nil
	}
	fixed := slices.ContainsFunc(c.Breakages, func(b *Breakage) bool { return b.State == detect.Fixed })
	return w.BrokenTable(ctx, c.Breakages, fixed)
}
