package query

import (
	"cmp"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// EvidenceWords says why an attempt's evidence cannot be shown. It is "" if it can, or if there never was any.
func EvidenceWords(state history.EvidenceState, m *history.Manifest) string {
	const subject = "The steps, output and attachments of this attempt "
	switch state {
	case history.EvidenceLeftOut:
		return subject + "were not stored. To keep them, add results with `--evidence`, " +
			"or run `testlore config evidence true`."
	case history.EvidenceExpired:
		return subject + "have expired. The site keeps " + EvidenceLimitWords(m) + "."
	case history.EvidenceDamaged:
		return subject + "could not be read. They may have just expired: reload the page. " +
			"`testlore verify` names all that is damaged."
	}
	return ""
}

// EvidenceLimitWords gives a site's limits on evidence.
func EvidenceLimitWords(m *history.Manifest) string {
	return "evidence for " + table.Plural(m.EvidenceDays(), "day") + ", up to " +
		table.FormatBytes(m.EvidenceBytes())
}

// FailingStepWords names the step that failed with those around it, or is "".
func FailingStepWords(steps []model.Step) string {
	var titles []string
	for _, step := range model.FailingSteps(steps) {
		titles = append(titles, table.FirstLine(step.Title))
	}
	return strings.Join(titles, " › ")
}

// AttachmentWords gives an attachment's type and size, and why it is absent if it is.
func AttachmentWords(attachment *model.Attachment) string {
	words := cmp.Or(attachment.ContentType, "unknown type")
	if attachment.Bytes != model.Unknown {
		words += ", " + table.FormatBytes(attachment.Bytes)
	}
	if attachment.Absent != "" {
		words += ". Not stored: " + attachment.Absent
	}
	return words
}

// TraceCommand opens a Playwright trace that was saved under its own name.
func TraceCommand(trace *model.Attachment) string {
	return "npx playwright show-trace " + trace.FileName()
}
