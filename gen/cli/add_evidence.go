package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/gen/repo"
)

// evidenceFlag leaves the choice to the site unless it is given.
func (a *adding) evidenceFlag(command *cobra.Command) {
	command.Flags().BoolFunc("evidence",
		"store failures' steps, output and attachments (default: the site's setting, or only if it is encrypted)",
		func(text string) error {
			keep, err := strconv.ParseBool(text)
			a.evidence = &keep
			return err
		})
	a.options.Evidence = func() bool {
		if a.evidence != nil {
			return *a.evidence
		}
		return a.opened != nil && a.opened.KeepsEvidence()
	}
}

func (a *adding) sayEvidence(added repo.Added) {
	e, m := added.Evidence, added.History.Manifest
	attempts := func(n int) string { return table.Plural(n, "failed attempt") }
	if e.Stored > 0 {
		absent := ""
		if e.Absent > 0 {
			absent = " " + table.Plural(e.Absent, "attachment") + " could not be stored; `testlore show RUN TEST` says why."
		}
		a.say("Stored the evidence of %s in %s of new files.%s", attempts(e.Stored), table.FormatBytes(e.Bytes), absent)
	}
	switch {
	case e.LeftOut == 0 || a.evidence != nil && !*a.evidence:
	case e.FromEncrypted && a.evidence == nil:
		a.say("Left out the evidence of %s, as it is encrypted and this site is plain. To keep it, give --evidence.",
			attempts(e.LeftOut))
	case a.options.Evidence != nil && a.options.Evidence():
		a.say("Left out the evidence of %s, as errors are not stored in full. To keep it, give --errors full.",
			attempts(e.LeftOut))
	default:
		a.say("Left out the steps, output and attachments of %s, as screenshots and traces cannot be masked. "+
			"To keep them, give --evidence or run `testlore config evidence true`.", attempts(e.LeftOut))
	}
	if e.Damaged > 0 {
		a.say("Could not copy %s of evidence: the site to add is damaged. `testlore verify` on that site says where.",
			table.Plural(e.Damaged, "file"))
	}
	if e.NoRoom > 0 {
		a.say("The evidence of %s had no room: the site keeps %s. `testlore config evidence-size` raises that.",
			attempts(e.NoRoom), query.EvidenceLimitWords(m))
	}
	if e.Old {
		a.say("The site keeps %s, so that of older runs goes with the next change. "+
			"`testlore config evidence-days` raises that.", query.EvidenceLimitWords(m))
	}
}
