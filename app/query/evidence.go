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
		return subject + "are lost or damaged, or have just expired. `testlore verify` names all that is damaged."
	}
	return ""
}

// EvidenceLimitWords gives a site's limits on evidence.
func EvidenceLimitWords(m *history.Manifest) string {
	return "evidence for " + table.Plural(m.EvidenceDays(), "day") + ", up to " +
		table.FormatBytes(m.EvidenceBytes())
}

// FailingStepWords names the step that raised an error with those around it, or is "".
// A test can catch the error of a step and go on, so that need not be the first one that failed.
func FailingStepWords(steps []model.Step, report string) string {
	path := model.FailingSteps(steps)
	for i := range steps {
		other := model.FailingSteps(steps[i : i+1])
		if len(other) > 0 && IsErrorOf(other[len(other)-1], report) {
			path = other
			break
		}
	}
	var titles []string
	for _, step := range path {
		titles = append(titles, table.FirstLine(step.Title))
	}
	return strings.Join(titles, " › ")
}

// IsErrorOf reports whether an attempt's error text holds the error of a step.
func IsErrorOf(step *model.Step, report string) bool {
	firstLine, _, _ := strings.Cut(step.Error, "\n")
	return firstLine != "" && strings.Contains(report, firstLine)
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

// TraceCommand opens a Playwright trace from a file, whose name must be fit for a shell.
func TraceCommand(file string) string { return "npx playwright show-trace " + file }
