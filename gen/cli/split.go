package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/split"
)

// splitting is one call of split.
type splitting struct {
	*reading
	shards int
	unit   split.Unit
	folder string
}

func (a *app) splitCommand() *cobra.Command {
	s := &splitting{reading: &reading{app: a, format: asTable}, unit: split.ByFile}
	command := &cobra.Command{
		Use:   "split --shards N < NAMES",
		Short: "Plan shards of equal length from recorded durations",
		Long: `Read the names of test files, or of tests, one a line, and put each into exactly one of N shards, so that
the shards take about as long. A name without a history counts as an average one. Make the plan once, and hand
it to the shards: the history may change between two calls.`,
		Example: `  ls results | testlore split --shards 4
  ls results | testlore split --shards 4 --out plan
  ls results | testlore split --shards 4 --stream e2e --format json`,
		Args: arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error { return s.run(command.Context()) },
	}
	countFlag(command, &s.shards, "shards", "how many shards to plan")
	choiceFlag(command, &s.unit, "by", "what the names are (default file)", string(split.ByFile), string(split.ByTest))
	command.Flags().StringVar(&s.folder, "out", "", "also write each shard's names to `DIR`/1.txt, 2.txt and so on")
	choiceFlag(command, &s.format, "format", "the output", asTable, asJSON, asCSV, asMarkdown)
	filterFlags(command, &s.filter)
	return command
}

func (s *splitting) run(ctx context.Context) error {
	if s.shards < 1 || s.shards > archive.MaxShards {
		return fmt.Errorf("give --shards N, with N from 1 to %d", archive.MaxShards)
	}
	names, err := s.readNames()
	if err != nil {
		return err
	}
	items := split.Unknown(names)
	err = s.read(ctx, func(selection *query.Selection) (err error) {
		items, err = split.Estimate(ctx, selection, names, s.unit)
		return err
	})
	if err != nil && !errors.Is(err, repo.ErrNoHistory) {
		return err
	}
	s.sayCoverage(items)
	plan := split.Plan(items, s.shards)
	if s.folder != "" {
		if err := writePlan(s.path(s.folder), plan); err != nil {
			return err
		}
	}
	return errors.Join(s.printPlan(plan), s.out.Flush())
}

// readNames gives each name once.
func (s *splitting) readNames() (names []string, err error) {
	stdin := func() (io.ReadCloser, error) { return io.NopCloser(s.Stdin), nil }
	text, err := archive.ReadText(archive.File{Open: stdin})
	if err != nil {
		return nil, fmt.Errorf("standard input: %w", err)
	}
	seen := map[string]bool{"": true}
	for line := range strings.Lines(text) {
		name := unquotePath(strings.TrimSpace(line))
		if !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, errors.New("standard input names nothing to split; pipe in the test files, one a line")
	}
	return names, nil
}

// unquotePath undoes the quoting that git gives a path with letters outside ASCII.
func unquotePath(name string) string {
	path, err := strconv.Unquote(name)
	if err != nil || !strings.Contains(name, `\`) {
		return name
	}
	return path
}

func (s *splitting) sayCoverage(items []split.Item) {
	unknown := slices.DeleteFunc(slices.Clone(items), func(item split.Item) bool { return item.Ms != model.Unknown })
	switch {
	case len(unknown) == len(items):
		s.say("No %s has a recorded duration, so the shards get equal numbers of them.", s.unit)
	case len(unknown) > 0:
		s.say("Counted as average, for want of a recorded duration: %s, such as %s.",
			table.Plural(len(unknown), string(s.unit)), unknown[0].Name)
	}
	if len(items) < s.shards {
		s.say("There are more shards than names, so some are empty. A runner that is given no names may run all tests.")
	}
}

// writePlan also deletes the shards of an earlier, larger plan, which would run their tests twice.
func writePlan(folder string, plan []split.Shard) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	fileOf := func(shard int) string { return filepath.Join(folder, strconv.Itoa(shard+1)+".txt") }
	for i, shard := range plan {
		var text strings.Builder
		for _, name := range shard.Names {
			text.WriteString(name + "\n")
		}
		if err := os.WriteFile(fileOf(i), []byte(text.String()), 0o666); err != nil {
			return err
		}
	}
	for stale := len(plan); ; stale++ {
		err := os.Remove(fileOf(stale))
		if errors.Is(err, os.ErrNotExist) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (s *splitting) printPlan(plan []split.Shard) error {
	shards := &table.Table{Noun: "shard", Rows: len(plan), Columns: []table.Column{
		table.CountColumn("shard", "Shard", func(row int) int { return row + 1 }),
		table.DurationColumn("ms", "Expected", func(row int) int64 { return plan[row].Ms }),
	}}
	if s.format == asJSON {
		list := s.jsonAll(shards)
		list.more = func(row int) object { return object{{"items", encode(append([]string{}, plan[row].Names...))}} }
		return s.printJSON(list)
	}
	joined := func(row int) string { return strings.Join(plan[row].Names, "\n") }
	shards.Columns = append(shards.Columns,
		table.CountColumn("count", "Names", func(row int) int { return len(plan[row].Names) }),
		table.TextColumn("items", "Items", joined).InRole(table.RoleName))
	return s.printTable(shards)
}
