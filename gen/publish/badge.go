package publish

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/triage"
)

// badge shows the main line's latest run of each stream, together.
func badge(h *history.History) []byte {
	const red, green, grey = "#c62828", "#2e7d32", "#666"
	runs := triage.LatestOnMainLine(h.AllRuns)
	var counts model.Counts
	for _, run := range runs {
		counts = counts.Plus(run.Counts)
	}
	some := func(verdict model.Verdict) bool {
		return slices.ContainsFunc(runs, func(r *model.Run) bool { return r.Verdict == verdict })
	}
	text, colour := "no runs", grey
	switch {
	case h.Encrypted():
		text = "encrypted"
	case some(model.VerdictFailed) && counts.Failing() > 0:
		text, colour = fmt.Sprintf("%d of %d failed", counts.Failing(), counts.Total), red
	case some(model.VerdictFailed):
		text, colour = "failed", red
	case some(model.VerdictStopped) || some(""):
		text = "incomplete"
	case counts.Passed > 0:
		text, colour = fmt.Sprintf("%d passed", counts.Passed), green
	case len(runs) > 0:
		text, colour = string(cmp.Or(runs[0].Verdict, "unknown")), green
	}
	const labelWidth = 40
	width := 12 + 13*len(text)/2
	return fmt.Appendf(nil, `<!-- %s -->
<svg xmlns="http://www.w3.org/2000/svg" width="%[2]d" height="20" role="img" aria-label="tests: %[3]s"><title>tests: %[3]s</title>`+
		`<rect width="%[2]d" height="20" rx="3" fill="%[4]s"/><path d="M3 0h37v20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3z" fill="#444"/>`+
		`<g fill="#fff" text-anchor="middle" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">`+
		`<text x="20" y="14">tests</text><text x="%[5]d" y="14">%[3]s</text></g></svg>
`, pageMark, labelWidth+width, text, colour, labelWidth+width/2)
}
