package repo

import (
	"cmp"
	"iter"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
)

// withheldProblem shows that there was an error outside the tests, without its text.
const withheldProblem = "An error occurred outside the tests."

// omissionOf says what a site leaves out of new runs. A caller's policy, unless empty, overrides the site's.
func omissionOf(m *history.Manifest, policy history.ErrorPolicy) model.Omission {
	if policy == "" && m.WithholdsForPrivacy() {
		return model.OmittedPrivate
	}
	switch cmp.Or(policy, m.ErrorPolicy()) {
	case history.ErrorsFull:
		return model.OmittedNothing
	case history.ErrorsMessage:
		return model.OmittedStacks
	default:
		return model.OmittedErrors
	}
}

// omissionOfCopy is omissionOf for runs from another site, which has applied its own policy already.
func omissionOfCopy(m, source *history.Manifest, policy history.ErrorPolicy) model.Omission {
	if policy == "" && !m.ErrorPolicy().StricterThan(source.ErrorPolicy()) {
		return model.OmittedNothing
	}
	return omissionOf(m, policy)
}

// withheld gives copies of records without the text that an omission names.
func withheld(records iter.Seq2[*model.Record, error], omission model.Omission) iter.Seq2[*model.Record, error] {
	if omission == model.OmittedNothing {
		return records
	}
	return func(yield func(*model.Record, error) bool) {
		for record, err := range records {
			if err == nil {
				record = withhold(*record, omission)
			}
			if !yield(record, err) {
				return
			}
		}
	}
}

func withhold(record model.Record, omission model.Omission) *model.Record {
	rewrite := func(kind model.TextKind, text string) string { return keptText(omission, kind, text) }
	record.Jobs = slices.Clone(record.Jobs)
	for i := range record.Jobs {
		job := &record.Jobs[i]
		job.RewriteText(rewrite)
		job.Omitted = max(job.Omitted, omission)
	}
	record.Results = slices.Clone(record.Results)
	for i := range record.Results {
		result := &record.Results[i]
		result.RewriteText(rewrite)
		for j, attempt := range result.Attempts {
			if attempt.Evidence != nil {
				result.Attempts[j].Evidence = attempt.Evidence.PicturesOnly()
			}
			if attempt.Page != nil && omission != model.OmittedStacks {
				attempt.Page.Tables = nil // the rewrite has made the page the result's own
			}
		}
	}
	return &record
}

// keptText drops any kind of text that it does not name, so that a new kind cannot leak.
func keptText(omission model.Omission, kind model.TextKind, text string) string {
	message := func() string {
		if omission != model.OmittedStacks {
			return ""
		}
		return archive.WithoutFrames(text) // some runners put frames in the message itself
	}
	switch kind {
	case model.TextName, model.TextSubject, model.TextCommand, model.TextAddress:
		return text
	case model.TextProblem:
		return cmp.Or(message(), withheldProblem)
	case model.TextMessage, model.TextCell:
		return message()
	default:
		return ""
	}
}
