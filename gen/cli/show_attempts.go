package cli

import (
	"context"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

// shownAttempt is an attempt with its evidence.
type shownAttempt struct {
	query.Try
	evidence history.StoredEvidence
}

// loadAttempts gives the attempts of each result, oldest first.
func loadAttempts(ctx context.Context, h *history.History, results []history.Stored) ([][]shownAttempt, error) {
	var ids []string
	for i := range results {
		for _, try := range query.AttemptsOf(&results[i]) {
			ids = append(ids, try.EvidenceID)
		}
	}
	evidence, err := h.ReadEvidence(ctx, ids)
	if err != nil {
		return nil, err
	}
	attempts := make([][]shownAttempt, len(results))
	for i := range results {
		for _, try := range query.AttemptsOf(&results[i]) {
			attempts[i] = append(attempts[i], shownAttempt{try, evidence[0]})
			evidence = evidence[1:]
		}
	}
	return attempts, nil
}

func (r *reading) showAttempts(h *history.History, results []history.Stored, attempts [][]shownAttempt) {
	if len(results) == 0 {
		r.note("That run has no result of that test.")
	}
	for i := range results {
		result := &results[i]
		r.title(result.Outcome.String(), result.Entry.FullName(), query.ResultRoute(result.Run.ID, result.Entry.ID))
		omission := query.ResultOmissionWords(result)
		if omission != "" {
			r.paragraph(omission)
		}
		for _, attempt := range attempts[i] {
			r.showAttempt(h, &attempt)
		}
	}
}

func (r *reading) showAttempt(h *history.History, attempt *shownAttempt) {
	duration := table.FormatDuration(table.Known(attempt.DurationMs))
	r.heading(attempt.Label + ": " + table.Words(attempt.Outcome.String()) + ", " + duration)
	if attempt.Location != "" {
		r.paragraph(attempt.Location)
	}
	if attempt.Report != "" {
		r.code(attempt.Report)
	}
	evidence := &attempt.evidence
	section := func(title, text string) {
		if text != "" {
			r.paragraph(title + ":")
			r.code(strings.TrimRight(text, "\n"))
		}
	}
	section("Source", evidence.Snippet)
	section("Steps", stepLines(evidence.Steps, ""))
	for _, output := range evidence.Output {
		section("Output, "+output.Stream, output.Text)
	}
	if len(evidence.Attachments) > 0 {
		r.paragraph("Attachments:")
		r.bullets(attachmentLines(h, evidence))
	}
	notice := query.EvidenceWords(evidence.State, h.Manifest)
	if notice != "" {
		r.paragraph(notice)
	}
}

// stepLines opens only the steps that failed, as the page does.
func stepLines(steps []model.Step, indent string) string {
	var lines strings.Builder
	for _, step := range steps {
		lines.WriteString(indent + query.Mark(step.Outcome.String()) + " " + oneLine(step.Title))
		if step.DurationMs != model.Unknown {
			lines.WriteString("  " + table.FormatDuration(float64(step.DurationMs)))
		}
		lines.WriteString("\n")
		if step.Outcome.Failing() {
			lines.WriteString(stepLines(step.Steps, indent+"  "))
		}
	}
	return lines.String()
}

// attachmentLines say where in a plain site each file is.
func attachmentLines(h *history.History, evidence *history.StoredEvidence) (lines []string) {
	for i := range evidence.Attachments {
		attachment := &evidence.Attachments[i]
		line := attachment.Name + ": " + query.AttachmentWords(attachment)
		file := plainFileOf(h, evidence, attachment)
		if file != "" {
			line += ", at " + file
		}
		if file != "" && attachment.IsTrace() {
			line += ". In the site's folder: " + query.TraceCommand(query.ShellQuote(file))
		}
		lines = append(lines, line)
	}
	return lines
}

// plainFileOf is "" for an attachment that is absent or encrypted.
func plainFileOf(h *history.History, evidence *history.StoredEvidence, attachment *model.Attachment) string {
	if h.KeyID != "" || attachment.Absent != "" {
		return ""
	}
	return evidence.FileOf(attachment).Name
}

// attemptsJSON gives the keys that a result has beside its row. With its attempts given, they include evidence.
// The result's own is that of the latest attempt that has any, which for a flaky result is one that failed.
func attemptsJSON(h *history.History, result *history.Stored, shown []shownAttempt) object {
	var earlier array
	for i, attempt := range result.Result().Earlier() {
		keys := object(nil).
			with("status", encode(attempt.Outcome)).
			with("duration_ms", numberOrNull(int(attempt.DurationMs))).
			with("error", textOrNull(attempt.Message)).
			with("stack", textOrNull(attempt.Stack))
		if shown != nil {
			keys = append(keys, evidenceJSON(h, &shown[i].evidence)...)
		}
		earlier = append(earlier, keys)
	}
	keys := object(nil).with("earlier_attempts", earlier)
	if shown == nil {
		return keys
	}
	latest := &history.StoredEvidence{}
	for i := range shown {
		if shown[i].EvidenceID != "" {
			latest = &shown[i].evidence
		}
	}
	return append(keys, evidenceJSON(h, latest)...)
}

func evidenceJSON(h *history.History, evidence *history.StoredEvidence) object {
	var output, attachments array
	for _, stream := range evidence.Output {
		output = append(output, object(nil).with("stream", textOrNull(stream.Stream)).with("text", textOrNull(stream.Text)))
	}
	for i := range evidence.Attachments {
		attachment := &evidence.Attachments[i]
		attachments = append(attachments, object(nil).
			with("name", textOrNull(attachment.Name)).
			with("content_type", textOrNull(attachment.ContentType)).
			with("bytes", numberOrNull(int(attachment.Bytes))).
			with("file", textOrNull(plainFileOf(h, evidence, attachment))).
			with("absent", textOrNull(attachment.Absent)))
	}
	return object(nil).
		with("evidence", textOrNull(string(evidence.State))).
		with("snippet", textOrNull(evidence.Snippet)).
		with("steps", stepsJSON(evidence.Steps)).
		with("output", output).
		with("attachments", attachments)
}

func stepsJSON(steps []model.Step) array {
	var list array
	for _, step := range steps {
		list = append(list, object(nil).
			with("title", textOrNull(step.Title)).
			with("status", encode(step.Outcome)).
			with("duration_ms", numberOrNull(int(step.DurationMs))).
			with("error", textOrNull(step.Error)).
			with("location", textOrNull(query.Location(model.Error{File: step.File, Line: step.Line}))).
			with("steps", stepsJSON(step.Steps)))
	}
	return list
}
