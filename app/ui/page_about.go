package ui

import (
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

func (v *view) about() error {
	h := v.History
	results := 0
	for _, run := range h.AllRuns {
		results += run.Results
	}
	v.head("About this history", nil, el.With("p.meta", "These figures are of the whole history, whatever the filter."))
	v.add(el.New("div.stats", count("Runs", len(h.AllRuns)), count("Results", results),
		stat("Size", table.FormatBytes(h.Bytes()), "", nil), count("Parquet files", len(h.Files()))))
	facts := []query.Fact{
		{Label: "Last change", Text: table.FormatMoment(h.UpdatedAt, v.zone)},
		{Label: "Format", Text: "version " + itoa(h.Format) + ", revision " + itoa(h.Revision)},
		{Label: "Renamed tests", Text: table.FormatCount(len(h.Aliases))},
		{Label: "Encryption", Text: table.Either(h.Encrypted(), "AES-256-GCM, key id "+h.KeyID, "none")},
		{Label: "Error text stored", Text: string(h.ErrorPolicy())},
	}
	if len(h.AllRuns) > 0 {
		first, last := v.span()
		facts = append([]query.Fact{{Label: "Covers", Text: string(first) + " to " + string(last)}}, facts...)
	}
	v.add(card("Storage", nil, v.facts(facts)),
		card("Retention", el.With("span", "Policy: "+query.PolicyWords(h.Retention)),
			prose("p.padded.quiet", "This page only reads. To remove runs, use one of these where the site can be "+
				"written, with `--site` if it is not the default. "+
				"`--dry-run` lists the runs first, and `--save` makes a limit the policy."),
			command("Keep 7 days", "testlore prune --days 7"),
			command("Keep 30 days", "testlore prune --days 30"),
			command("Remove all runs", "testlore prune --all")),
		el.With("p.quiet", "Made with testlore. This page asks no other host for anything."))
	return nil
}
