package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
)

func (a *app) compareCommand() *cobra.Command {
	var test string
	command := a.readCommand(&cobra.Command{
		Use:   "compare [A] B",
		Short: "Say what changed from one run to another",
		Long: "Say what changed from run A to run B. A is also previous (the default) or green, for the last run\n" +
			"that passed on B's branch; latest~N counts within B's stream.\n\n" + runHelp,
		Example: `  testlore compare latest~1 latest
  testlore compare green latest --format markdown`,
		Args: arguments(1, 2), ValidArgsFunction: a.completeRuns,
	}, func(ctx context.Context, r *reading, s *query.Selection, args []string) error {
		args = query.Newest(append([]string{triage.PreviousRun}, args...), 2)
		if test != "" {
			return r.compareResults(ctx, s, args[0], args[1], test)
		}
		first, second, err := triage.FindPair(s, args[0], args[1])
		if err != nil {
			return err
		}
		c, err := s.Compare(ctx, first, second, triage.SignatureOf)
		switch {
		case err != nil:
			return err
		case r.format == asJSON:
			return r.comparisonJSON(s, c)
		case r.format == asCSV:
			return r.printTable(c.Table(c.Pairs))
		}
		return r.showComparison(c)
	})
	command.Flags().StringVar(&test, "test", "", "set two results of this `TEST` side by side; RUN@2 is its second in RUN")
	return command
}

func (r *reading) showComparison(c *query.Comparison) error {
	r.title("", c.Verdict(), query.CompareRoute(c.A.ID, c.B.ID))
	side := func(label string, s *query.Summary) query.Fact {
		started := table.FormatTime(s.StartedAt, r.filter.Zone)
		text := fmt.Sprintf("%s, %s: %s", s.ID, started, query.CountWords(s.Counts))
		return query.Fact{Label: label, Text: text, URL: query.RunRoute(s.ID)}
	}
	facts := []query.Fact{side("A", &c.A), side("B", &c.B)}
	if c.A.Commit != "" && c.B.Commit != "" {
		commits := query.CommitOf(c.A.Run) + "..." + query.CommitOf(c.B.Run)
		facts = append(facts, query.Fact{Label: "Commits", Text: commits, URL: query.RangeURL(c.A.Run, c.B.Run)})
	}
	r.facts(facts)
	r.showChanges(triage.ChangesIn(c))
	for _, difference := range query.Differences {
		t := c.Table(c.Of(difference))
		rows, more, err := r.rows(t)
		if err != nil {
			return err
		}
		if len(rows) == 0 {
			continue
		}
		r.heading(fmt.Sprintf("%s (%d)", table.Capital(table.Words(difference)), len(rows)+more))
		if err := r.printTable(t); err != nil {
			return err
		}
	}
	renames := triage.RenamesIn(c)
	if len(renames) == 0 {
		return nil
	}
	r.heading("Likely renames")
	return r.aside(triage.RenamesTable(renames))
}

func (r *reading) showChanges(changes []triage.Change) {
	const most = 10
	narrowed := r.arrangement.Search != "" || r.arrangement.Status != ""
	if len(changes) == 0 || narrowed {
		return
	}
	var lines []string
	for _, change := range changes[:min(len(changes), most)] {
		lines = append(lines, strings.TrimSuffix(change.Headline()+": "+table.Gist(change.Signature), ": "))
	}
	if len(changes) > most {
		lines = append(lines, "and "+table.Plural(len(changes)-most, "more cause"))
	}
	r.heading("Causes")
	r.bullets(lines)
}

func (r *reading) comparisonJSON(s *query.Selection, c *query.Comparison) error {
	identical := encode(c.Identical)
	if !c.Comparable {
		identical = textOrNull("")
	}
	out := object(nil).with("identical", identical).with("a", r.jsonRun(s, &c.A)).with("b", r.jsonRun(s, &c.B)).
		with("compare_url", textOrNull(query.RangeURL(c.A.Run, c.B.Run))).
		with("causes", r.jsonAll(triage.ChangesTable(triage.ChangesIn(c))))
	for _, difference := range query.Differences {
		list, err := r.jsonList(c.Table(c.Of(difference)))
		if err != nil {
			return err
		}
		out = out.with(difference, list)
	}
	return r.printJSON(out)
}
