package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/gen/ingest"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/store"
)

// Keys come only from the environment: a flag would show in logs and process lists.
const (
	keyVariable    = "TESTLORE_KEY"
	oldKeyVariable = "TESTLORE_OLD_KEY"
)

// key reads a key from the environment. It is nil if the variable is unset or empty.
func (a *app) key(variable string) (*seal.Key, error) {
	text := a.getenv(variable)
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	key, err := seal.ParseKey(text)
	if err != nil {
		return nil, fmt.Errorf("%s does not hold a key: %w", variable, err)
	}
	return key, nil
}

// keyIsMissing reports whether a CI job asks for a key and got none, as when its secret's name is misspelt.
func (a *app) keyIsMissing() bool {
	_, inCI := ingest.DetectCI(a.Environ)
	isSet := slices.ContainsFunc(a.Environ, func(entry string) bool { return strings.HasPrefix(entry, keyVariable+"=") })
	return inCI && isSet && strings.TrimSpace(a.getenv(keyVariable)) == ""
}

// sourceSite is a site that runs are only taken from. It may be plain, or have either key.
func (a *app) sourceSite(s store.Store) (*repo.Site, error) {
	key, keyErr := a.key(keyVariable)
	old, oldErr := a.key(oldKeyVariable)
	return &repo.Site{Store: s, Key: key, OtherKeys: []*seal.Key{nil, old}}, errors.Join(keyErr, oldErr)
}

func (a *app) keyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "key",
		Short: "Print a new key for an encrypted site",
		Long: `Print a new random key. With TESTLORE_KEY set to it, a new site is encrypted, and every command
works as usual. Keep a copy of the key: without it nobody can read the site.`,
		Example: `  testlore key`,
		Args:    arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			if _, err := fmt.Fprintln(a.Stdout, seal.NewKey()); err != nil {
				return err
			}
			if terminalWidth(a.Stdout) > 0 {
				a.say("Keep it in a password manager and as the CI secret %s. A lost key cannot be recovered.", keyVariable)
			}
			return nil
		},
	}
}

func (a *app) encryptCommand() *cobra.Command {
	var purge bool
	command := &cobra.Command{
		Use:   "encrypt",
		Short: "Encrypt a site, or change its key",
		Long: `Encrypt a site with the key in TESTLORE_KEY. To change a site's key, also set TESTLORE_OLD_KEY to the
one that it has. If the command is stopped, run it again.`,
		Example: `  TESTLORE_KEY=$KEY testlore encrypt
  TESTLORE_OLD_KEY=$KEY TESTLORE_KEY=$NEW_KEY testlore encrypt`,
		Args: arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withSite(a.location(), func(s *repo.Site) error { return a.encrypt(command.Context(), s, purge) })
		},
	}
	command.Flags().BoolVar(&purge, "purge-branch", false,
		"also drop the old commits of a git branch that holds only this site")
	return command
}

func (a *app) encrypt(ctx context.Context, s *repo.Site, purge bool) error {
	if s.Key == nil {
		return fmt.Errorf("set %s to the key to encrypt with; `testlore key` makes one", keyVariable)
	}
	purger, canPurge := s.Store.(store.Purger)
	if purge && !canPurge {
		return errors.New("--purge-branch is for a site on a git branch")
	}
	old, err := a.key(oldKeyVariable)
	if err != nil {
		return err
	}
	s.OtherKeys = []*seal.Key{nil, old}
	converted, err := s.Convert(ctx)
	if errors.Is(err, seal.ErrWrongKey) {
		return fmt.Errorf("%w. To change the key, set %s to the one that the site has", err, oldKeyVariable)
	} else if err != nil {
		return err
	}
	copies := "Plain copies"
	switch converted.FormerKeyID {
	case "":
		a.say("Encrypted %s. Every job that uses it now needs %s.", s.Store, keyVariable)
	case s.Key.ID():
		a.say("%s is encrypted with this key already.", s.Store)
		copies = "Copies from before that"
	default:
		a.say("Changed the key of %s. Every job that uses it now needs the new %s.", s.Store, keyVariable)
		copies = "Copies that the old key opens"
	}
	if converted.EvidenceNeeds > 0 {
		const megabyte = 1_000_000
		a.say("In a folder, encrypted evidence takes more room, and it is now past the site's limit. The next change "+
			"drops the oldest, unless you first run `testlore config evidence-size %dMB`.", converted.EvidenceNeeds/megabyte+1)
	}
	if purge {
		return a.purgeBranch(ctx, purger)
	}
	a.say("%s may remain in %s.", copies, placesOfCopies(s.Store))
	return nil
}

func placesOfCopies(s store.Store) string {
	const anywhere = "exports, CI artifacts, backups and caches"
	switch s.Kind() {
	case store.KindGit:
		return "the branch's old commits, which `testlore encrypt --purge-branch` drops, and in clones, forks, " + anywhere
	case store.KindS3:
		return "the bucket's old versions, if it keeps them, and in " + anywhere
	}
	return anywhere
}

func (a *app) decryptCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "decrypt",
		Short: "Store an encrypted site in plain form",
		Long: `Decrypt a site with the key in TESTLORE_KEY. Whoever can reach the site can then read all of it,
error text and evidence included. If the command is stopped, run it again.`,
		Example: `  TESTLORE_KEY=$KEY testlore decrypt`,
		Args:    arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withSite(a.location(), func(s *repo.Site) error { return a.decrypt(command.Context(), s) })
		},
	}
}

func (a *app) decrypt(ctx context.Context, s *repo.Site) error {
	key := s.Key
	s.Key = nil
	s.OtherKeys = []*seal.Key{key}
	converted, err := s.Convert(ctx)
	switch {
	case key != nil && errors.Is(err, seal.ErrNoKey):
		return fmt.Errorf("%s: %w. Nothing was changed", s.Store, seal.ErrWrongKey)
	case err != nil:
		return err
	case converted.FormerKeyID == "":
		a.say("%s is not encrypted.", s.Store)
	default:
		a.say("Decrypted %s. Whoever can reach it can now read all of it, error text and evidence included.", s.Store)
		a.say("Unset %s wherever the site is used: commands refuse a key for a plain site.", keyVariable)
	}
	return nil
}
