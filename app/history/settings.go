package history

import (
	"cmp"
	"slices"
)

// Settings are the site's defaults for every caller. An empty field has not been set.
type Settings struct {
	ReportURL  string      `json:"report_url,omitempty"`
	MainBranch string      `json:"main_branch,omitempty"`
	Errors     ErrorPolicy `json:"errors,omitempty"`
	Masks      []string    `json:"masks,omitempty"` // regular expressions
	// Private is set once a private repository has published to the site on a git branch.
	Private bool `json:"private,omitempty"`

	Evidence      *bool `json:"evidence,omitempty"`
	EvidenceDays  int   `json:"evidence_days,omitempty"`
	EvidenceBytes int64 `json:"evidence_bytes,omitempty"`
}

// ErrorPolicy says how much of an error is stored.
type ErrorPolicy string

// Each policy stores less than the one before.
const (
	ErrorsFull    ErrorPolicy = "full"    // message, stack and place
	ErrorsMessage ErrorPolicy = "message" // the message alone
	ErrorsNone    ErrorPolicy = "none"    // no text from a test, and no table cells
)

// ErrorPolicies are all of them, in that order.
var ErrorPolicies = []ErrorPolicy{ErrorsFull, ErrorsMessage, ErrorsNone}

// StricterThan reports whether p stores less than other.
func (p ErrorPolicy) StricterThan(other ErrorPolicy) bool {
	return slices.Index(ErrorPolicies, p) > slices.Index(ErrorPolicies, other)
}

// InheritSettings takes what m has not set from a site that it is copied from, and any stricter error policy.
func (m *Manifest) InheritSettings(from *Manifest) {
	s := &m.Settings
	source := from.Settings
	hasPolicy := s.Errors != "" || s.Private
	if !hasPolicy || from.ErrorPolicy().StricterThan(m.ErrorPolicy()) {
		s.Errors = source.Errors
	}
	if m.Title == "" || from.TitleChosen && !m.TitleChosen {
		m.Title = from.Title
		m.TitleChosen = from.TitleChosen
	}
	s.ReportURL = cmp.Or(s.ReportURL, source.ReportURL)
	s.MainBranch = cmp.Or(s.MainBranch, source.MainBranch)
	s.Private = s.Private || source.Private
	for _, mask := range source.Masks {
		if !slices.Contains(s.Masks, mask) {
			s.Masks = append(s.Masks, mask)
		}
	}
	// Leave to store evidence under a key is no leave to publish it.
	allowsEvidence := source.Evidence != nil && *source.Evidence
	losesKey := from.Encrypted() && !m.Encrypted()
	if !allowsEvidence || !losesKey {
		s.Evidence = cmp.Or(s.Evidence, source.Evidence)
	}
	s.EvidenceDays = cmp.Or(s.EvidenceDays, source.EvidenceDays)
	s.EvidenceBytes = cmp.Or(s.EvidenceBytes, source.EvidenceBytes)
}

// Encrypted reports whether the site is.
func (m *Manifest) Encrypted() bool { return m.KeyID != "" }

// WithholdsForPrivacy reports whether the site stores no error text because it may be more public than its repository.
func (m *Manifest) WithholdsForPrivacy() bool {
	return m.Settings.Errors == "" && m.Settings.Private && !m.Encrypted()
}

// ErrorPolicy is that of a caller who names none.
func (m *Manifest) ErrorPolicy() ErrorPolicy {
	if m.WithholdsForPrivacy() {
		return ErrorsNone
	}
	return cmp.Or(m.Settings.Errors, ErrorsFull)
}

// KeepsEvidence is true by default only for an encrypted site, since screenshots and traces cannot be masked.
func (m *Manifest) KeepsEvidence() bool {
	if m.Settings.Evidence != nil {
		return *m.Settings.Evidence
	}
	return m.Encrypted()
}

// EvidenceDays is how long the site keeps evidence.
func (m *Manifest) EvidenceDays() int { return cmp.Or(m.Settings.EvidenceDays, 14) }

// EvidenceBytes is how much evidence the site keeps.
func (m *Manifest) EvidenceBytes() int64 { return cmp.Or(m.Settings.EvidenceBytes, 200_000_000) }
