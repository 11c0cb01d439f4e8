package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

// parsed is a flag whose value is checked as it is set.
type parsed struct {
	kind, text string
	set        func(string) error
}

func (p *parsed) String() string { return p.text }
func (p *parsed) Type() string   { return p.kind }
func (p *parsed) Set(text string) error {
	p.text = text
	return p.set(text)
}

func parsedFlag[V any](command *cobra.Command, into *V, name, kind, usage string, parse func(string) (V, error)) {
	command.Flags().Var(&parsed{kind: kind, set: func(text string) (err error) {
		*into, err = parse(text)
		return err
	}}, name, usage)
}

// choiceFlag lists its values in help, errors and shell completion.
func choiceFlag[V ~string](command *cobra.Command, into *V, name, usage string, choices ...string) {
	parsedFlag(command, into, name, "string", usage+": "+strings.Join(choices, ", "), func(text string) (V, error) {
		text = strings.ToLower(text)
		if !slices.Contains(choices, text) {
			return "", errors.New("choose one of " + strings.Join(choices, ", "))
		}
		return V(text), nil
	})
	complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	_ = command.RegisterFlagCompletionFunc(name, complete) // the flag exists
}

func countFlag(command *cobra.Command, into *int, name, usage string) {
	parsedFlag(command, into, name, "N", usage, func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > 1e6 {
			return 0, errors.New("give a whole number from 1 to 1000000")
		}
		return n, nil
	})
}

func parseZone(name string) (table.Zone, error) {
	if strings.EqualFold(name, "utc") {
		return table.UTC, nil
	}
	location, err := time.LoadLocation(name)
	if err != nil {
		return nil, errors.New("not a time zone; give an IANA name such as Europe/Berlin, or UTC")
	}
	return table.GoZone{Location: location}, nil
}

func (a *app) localZone() table.Zone {
	name := a.getenv("TZ")
	if name != "" {
		if zone, err := parseZone(name); err == nil {
			return zone
		}
	}
	return table.GoZone{Location: time.Local}
}

func filterFlags(command *cobra.Command, f *query.Filter) {
	parsedFlag(command, &f.From, "from", "date", "only runs from this day on (YYYY-MM-DD)", query.ParseDate)
	parsedFlag(command, &f.To, "to", "date", "only runs up to and including this day", query.ParseDate)
	parsedFlag(command, &f.Last, "last", "period",
		"only runs of the last days, today included: 7d, 2w or month", query.ParseLast)
	parsedFlag(command, &f.Zone, "tz", "zone", "the time zone of days and times (default: this machine's)", parseZone)
	for _, attribute := range query.Attributes {
		command.Flags().StringVar(attribute.Field(f), attribute.Name, "", attribute.Usage)
	}
}

func checkFilter(f query.Filter) error {
	switch {
	case f.Last != 0 && (f.From != "" || f.To != ""):
		return errors.New("give either --last, or --from and --to")
	case f.To != "" && f.From > f.To:
		return fmt.Errorf("--from %s is after --to %s; swap them", f.From, f.To)
	}
	return nil
}
