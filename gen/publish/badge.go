package publish

import (
	"fmt"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/triage"
)

// badgeMessage sums the main line's latest run of each stream. A broken test that such a run left out is a failure.
func badgeMessage(h *history.History) (text, colour string) {
	const red, green, grey = "#c62828", "#2e7d32", "#666"
	runs := triage.LatestOnMainLine(h)
	var counts model.Counts
	for _, run := range runs {
		counts = counts.Plus(run.Counts)
	}
	some := func(verdict model.Verdict) bool {
		return slices.ContainsFunc(runs, func(r *model.Run) bool { return r.Verdict == verdict })
	}
	notRun := triage.NotRun(h)
	failures := counts.Failing() + notRun
	failed := some(model.VerdictFailed) || notRun > 0
	counted := counts.Total != model.Unknown && counts.Failed != model.Unknown
	switch {
	case h.Encrypted():
		return "encrypted", grey
	case len(runs) == 0:
		return "no runs", grey
	case failed && counted && failures > 0:
		return fmt.Sprintf("%d of %d failed", failures, counts.Total+notRun), red
	case failed:
		return "failed", red
	case some(model.VerdictStopped) || some(""):
		return "incomplete", grey
	case counts.Passed > 0:
		return fmt.Sprintf("%d passed", counts.Passed), green
	}
	return "passed", green
}

func badge(h *history.History) []byte {
	text, colour := badgeMessage(h)
	const labelWidth = 40
	width := 12 + 13*len(text)/2
	return fmt.Appendf(nil, `<!-- %s -->
<svg xmlns="http://www.w3.org/2000/svg" width="%[2]d" height="20" role="img" aria-label="tests: %[3]s">`+
		`<title>tests: %[3]s</title>`+
		`<rect width="%[2]d" height="20" rx="3" fill="%[4]s"/>`+
		`<path d="M3 0h37v20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3z" fill="#444"/>`+
		`<g fill="#fff" text-anchor="middle" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">`+
		`<text x="20" y="14">tests</text><text x="%[5]d" y="14">%[3]s</text></g></svg>
`, pageMark, labelWidth+width, text, colour, labelWidth+width/2)
}
