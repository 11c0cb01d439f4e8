package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/repo"
)

// configuring is one call of config.
type configuring struct {
	*app
	unset  bool
	format string
}

func (a *app) configCommand() *cobra.Command {
	c := &configuring{app: a}
	var keys strings.Builder
	for _, s := range settings() {
		fmt.Fprintf(&keys, "\n  %-14s %s", s.key, s.about)
	}
	command := &cobra.Command{
		Use:   "config [KEY [VALUE]]",
		Short: "Show or change the settings that the site keeps for every caller",
		Long: "Show the site's settings, or one of them, or change one. A setting is the default for every caller,\n" +
			"and a flag overrides it for one call. Setting one creates the site if there is none.\n" +
			"mask takes several values, which replace those that it had.\n" + keys.String(),
		Example: `  testlore config
  testlore config report-url https://example.com/tests/
  testlore config mask 'order \d+' 'seed=\w+'
  testlore config errors --unset`,
		ValidArgsFunction: completeSettingKeys,
		RunE: func(command *cobra.Command, args []string) error {
			return a.withSite(a.location(), func(s *repo.Site) error { return c.run(command.Context(), s, args) })
		},
	}
	command.Flags().BoolVar(&c.unset, "unset", false, "give KEY its default again")
	choiceFlag(command, &c.format, "format", "the output", "table", "json")
	return command
}

func completeSettingKeys(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return settingKeys(), cobra.ShellCompDirectiveNoFileComp
}

func (c *configuring) run(ctx context.Context, s *repo.Site, args []string) error {
	if c.unset && len(args) != 1 {
		return errors.New("--unset takes a key and no value")
	}
	if len(args) == 0 {
		return c.show(ctx, s, settings())
	}
	chosen, err := findSetting(args[0])
	if err != nil {
		return err
	}
	if len(args) == 1 && !c.unset {
		return c.show(ctx, s, []setting{chosen})
	}
	return c.change(ctx, s, chosen, args[1:])
}

// show prints a lone setting without its key, for scripts.
func (c *configuring) show(ctx context.Context, s *repo.Site, shown []setting) error {
	manifest, err := s.Manifest(ctx)
	if err != nil {
		return err
	}
	if c.format == "json" {
		return c.showJSON(manifest, shown)
	}
	for _, setting := range shown {
		values := setting.get(manifest)
		label := ""
		if len(shown) > 1 {
			label = fmt.Sprintf("%-15s", setting.key)
		}
		if len(values) == 0 && label != "" {
			values = []string{"(not set)"}
		}
		for _, value := range values {
			fmt.Fprintln(c.Stdout, label+oneLine(value))
		}
	}
	return nil
}

// settingsJSON has null for what is not set and has no default.
type settingsJSON struct {
	Title        *string             `json:"title"`
	ReportURL    *string             `json:"report_url"`
	MainBranch   *string             `json:"main_branch"`
	Errors       history.ErrorPolicy `json:"errors"`
	Masks        []string            `json:"mask"`
	Evidence     bool                `json:"evidence"`
	EvidenceDays int                 `json:"evidence_days"`
	EvidenceSize int64               `json:"evidence_size"`
}

func nullIfEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (c *configuring) showJSON(m *history.Manifest, shown []setting) error {
	text, err := json.Marshal(settingsJSON{
		Title: nullIfEmpty(m.Title), ReportURL: nullIfEmpty(m.Settings.ReportURL),
		MainBranch: nullIfEmpty(m.Settings.MainBranch), Errors: m.ErrorPolicy(),
		Masks:    append([]string{}, m.Settings.Masks...),
		Evidence: m.KeepsEvidence(), EvidenceDays: m.EvidenceDays(), EvidenceSize: m.EvidenceBytes(),
	})
	if err == nil && len(shown) == 1 {
		var values map[string]json.RawMessage
		err = json.Unmarshal(text, &values)
		text = values[strings.ReplaceAll(shown[0].key, "-", "_")]
	}
	if err == nil {
		_, err = fmt.Fprintf(c.Stdout, "%s\n", text)
	}
	return err
}

func (c *configuring) change(ctx context.Context, s *repo.Site, chosen setting, values []string) error {
	if err := chosen.replace(history.NewManifest(), values); err != nil { // before the site is touched
		return err
	}
	var before, after []string
	err := s.Configure(ctx, func(m *history.Manifest) error {
		before = chosen.get(m)
		err := chosen.replace(m, values)
		after = chosen.get(m)
		return err
	})
	if err != nil {
		return err
	}
	if len(before) == 0 || slices.Equal(before, after) {
		c.say("%s is %s.", chosen.key, valueWords(after))
	} else {
		c.say("%s is %s; it was %s.", chosen.key, valueWords(after), valueWords(before))
	}
	if chosen.key == "errors" || chosen.key == "mask" {
		c.say("This applies to runs that are added from now on.")
	}
	return nil
}

func valueWords(values []string) string {
	if len(values) == 0 {
		return "not set"
	}
	return oneLine(strings.Join(values, " and "))
}
