package cli

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/ingest"
	"github.com/testlore/testlore/gen/store"
)

// identityFlags change which tests the files hold, so check takes them as add does.
func identityFlags(command *cobra.Command, o *ingest.Options) {
	command.Flags().StringVar(&o.Query, "query", "", "read a SQLite database with the SQL in this `FILE`")
	command.Flags().Var(&parsed{kind: "regexp", set: func(text string) error {
		mask, err := regexp.Compile(text)
		o.Masks = append(o.Masks, mask)
		return err
	}}, "mask", "hide this volatile part of test titles, so that their history lasts (repeatable)")
}

func shardFlag(command *cobra.Command, o *ingest.Options, usage string) {
	command.Flags().Var(&parsed{kind: "I/N", set: func(text string) (err error) {
		o.Shard, o.Shards, err = parseShard(text)
		return err
	}}, "shard", usage)
}

func exitCodeFlag(command *cobra.Command, o *ingest.Options, usage string) {
	parsedFlag(command, &o.ExitCode, "exit-code", "N", usage, func(text string) (*int, error) {
		code, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
		if err != nil || code < math.MinInt32 || code > math.MaxUint32 {
			return nil, errors.New("give the number that the test command ended with, such as $?")
		}
		return new(int(int32(code))), nil // Windows spells a code with or without a sign
	})
}

// backfillFlags are for results of other times.
func (a *app) backfillFlags(command *cobra.Command, o *ingest.Options) {
	command.Flags().BoolVar(&o.Each, "each", false, "make each PATH a run of its own, for backfill")
	parsedFlag(command, &o.Started, "started", "time",
		"when the run began, such as 2026-03-31T14:05:00Z (default: the results' own time)", a.parseStarted)
}

// inputFlags say what the files do not.
func inputFlags(command *cobra.Command, o *ingest.Options) {
	flags := command.Flags()
	flags.StringVar(&o.RunID, "run-id", "",
		"the run's id; jobs with one id are one run (default: the archive's or the CI pipeline's)")
	flags.StringVar(&o.Name, "name", "", "the run's name")
	flags.StringVar(&o.Stream, "stream", "",
		"the suite that the run belongs to, such as unit or e2e (default: the archive's project or the CI workflow)")
	shardFlag(command, o, "the files are shard I of N; the run is partial until all have come")
	flags.StringVar(&o.Job, "job", "",
		"tells this job from others of the run, so that a re-run replaces only its own results (default: the CI's)")
	flags.StringVar(&o.Project, "project", "", "tells the same tests apart in a matrix, such as linux or firefox")
	flags.StringVar(&o.Commit, "commit", "", "the commit that was tested (default: the archive's, the CI's, then git's)")
	flags.StringVar(&o.Branch, "branch", "", "its branch")
	flags.Var(&parsed{kind: "NAME=URL", set: func(text string) error {
		name, address, ok := strings.Cut(text, "=")
		if !ok || name == "" || address == "" || strings.Contains(name, "://") {
			return errors.New("write it as NAME=URL, such as trace=https://example.com/trace.zip")
		}
		o.Links = append(o.Links, model.Link{Name: name, URL: address})
		return nil
	}}, "link", "link the run to a report or artifact, by an http(s) or relative address (repeatable)")
	identityFlags(command, o)
}

func parseShard(text string) (shard, shards int, err error) {
	first, second, _ := strings.Cut(text, "/")
	shard, firstErr := strconv.Atoi(strings.TrimSpace(first))
	shards, secondErr := strconv.Atoi(strings.TrimSpace(second))
	if firstErr != nil || secondErr != nil || shard < 1 || shard > shards || shards > archive.MaxShards {
		return 0, 0, fmt.Errorf("write it as I/N, counting from 1, such as 2/4; N is at most %d", archive.MaxShards)
	}
	return shard, shards, nil
}

func (a *app) localLocation() *time.Location {
	if zone, ok := a.localZone().(table.GoZone); ok {
		return zone.Location
	}
	return time.UTC
}

// parseStarted reads a time without a zone in this machine's.
func (a *app) parseStarted(text string) (time.Time, error) {
	local := a.localLocation()
	text = strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	layouts := []string{
		time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05 Z0700", "2006-01-02T15:04Z07:00",
		"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly,
	}
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, text, local); err == nil && t.Year() > 1970 {
			return t, nil
		}
	}
	return time.Time{}, errors.New("not a time after 1970; write it as 2026-03-31T14:05:00Z or 2026-03-31 14:05")
}

func (a *app) openInput(paths []string, o ingest.Options, target store.Store) (*ingest.Import, error) {
	o.Stdin, o.Environ, o.Dir = a.Stdin, a.Environ, a.Dir
	if target.Kind() == store.KindFolder {
		o.Exclude = a.path(target.String())
	}
	o.Zone = a.localLocation()
	o.SiteMasks = func() []string {
		if a.opened == nil {
			return nil
		}
		return a.opened.Settings.Masks
	}
	return ingest.Open(paths, o)
}

func (a *app) sayReport(report ingest.Report) {
	for _, note := range report.Notes {
		a.say("%s", note)
	}
	for _, broken := range report.Broken {
		a.say("testlore: %s", broken)
	}
}
