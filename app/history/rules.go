package history

import (
	"cmp"
	"slices"
)

// Quarantine lets a test fail without failing a check.
// It is kept after its end, so that a copy of the site ends it too.
type Quarantine struct {
	Test string `json:"test"` // its id
	// Path is where the test was, once the history no longer has it.
	Path   string `json:"path,omitempty"`
	Reason string `json:"reason"`
	Ticket string `json:"ticket,omitempty"`
	// Times are Unix ms. It holds from Since up to, and not at, Until.
	Since     int64 `json:"since"`
	Until     int64 `json:"until"`
	ChangedAt int64 `json:"changed_at"`
	Released  bool  `json:"released,omitempty"` // by hand, and not by running out
}

// Holds reports whether the quarantine has not ended at a time.
// It takes effect at once, whatever a machine's clock says.
func (q *Quarantine) Holds(nowMs int64) bool { return !q.Released && nowMs < q.Until }

// Note is a remark on a test or an error. One without text takes back the earlier ones.
type Note struct {
	Subject string `json:"subject"` // the id of a test or an error
	Text    string `json:"text,omitempty"`
	Ticket  string `json:"ticket,omitempty"`
	At      int64  `json:"at"` // Unix ms
}

// Channel is what one webhook has been told.
type Channel struct {
	// ID is a hash of the address and the filter.
	ID string `json:"id"`
	// NextRun is the manifest's when the channel last changed. A caller who has read less of the history keeps quiet.
	NextRun int32   `json:"next_run"`
	Alerts  []Alert `json:"alerts,omitempty"`
}

// Alert is one thing that a channel knows of, or is being told.
type Alert struct {
	Key string `json:"key"`
	// Subject names a cause, for the message that closes it.
	Subject string `json:"subject,omitempty"`
	// ClaimedAt is set, in Unix ms, while a caller is posting it.
	ClaimedAt int64 `json:"claimed_at,omitempty"`
}

// SetQuarantine replaces a test's quarantine, unless the stored one is later.
func (m *Manifest) SetQuarantine(q Quarantine) {
	i := slices.IndexFunc(m.Quarantines, func(stored Quarantine) bool { return stored.Test == q.Test })
	switch {
	case i < 0:
		m.Quarantines = append(m.Quarantines, q)
	case q.ChangedAt >= m.Quarantines[i].ChangedAt:
		m.Quarantines[i] = q
	}
}

// AddNote keeps the notes in the order of time, each once, and without those that were taken back.
func (m *Manifest) AddNote(note Note) {
	if !slices.Contains(m.Notes, note) {
		m.Notes = append(m.Notes, note)
	}
	slices.SortStableFunc(m.Notes, func(a, b Note) int { return cmp.Compare(a.At, b.At) })
	takenBack := map[string]int64{}
	for _, n := range m.Notes {
		if n.Text == "" {
			takenBack[n.Subject] = n.At
		}
	}
	m.Notes = slices.DeleteFunc(m.Notes, func(n Note) bool { return n.At < takenBack[n.Subject] })
}

// InheritRules takes in another site's quarantines, notes and alerts.
func (m *Manifest) InheritRules(source *Manifest) {
	for _, q := range source.Quarantines {
		m.SetQuarantine(q)
	}
	for _, note := range source.Notes {
		m.AddNote(note)
	}
	for _, channel := range source.Channels {
		if !slices.ContainsFunc(m.Channels, func(own Channel) bool { return own.ID == channel.ID }) {
			channel.NextRun = 0 // runs have other numbers here
			m.Channels = append(m.Channels, channel)
		}
	}
}

// QuarantineOf gives the quarantine that holds for a test, under its present or a former id, or nil.
func (m *Manifest) QuarantineOf(tests Finder, test int32, nowMs int64) *Quarantine {
	for i := range m.Quarantines {
		if m.Quarantines[i].Holds(nowMs) && isID(tests, m.Quarantines[i].Test, test) {
			return &m.Quarantines[i]
		}
	}
	return nil
}

// NotesOnTest gives a test's notes, oldest first.
func (m *Manifest) NotesOnTest(tests Finder, test int32) []Note {
	return m.notesWhere(func(subject string) bool { return isID(tests, subject, test) })
}

// NotesOnError gives the notes on the error with an id, oldest first.
func (m *Manifest) NotesOnError(id string) []Note {
	return m.notesWhere(func(subject string) bool { return subject == id })
}

func (m *Manifest) notesWhere(isSubject func(string) bool) (notes []Note) {
	for _, note := range m.Notes {
		if note.Text != "" && isSubject(note.Subject) {
			notes = append(notes, note)
		}
	}
	return notes
}

// Finder is a TestIndex or a Catalogue.
type Finder interface {
	Find(id string) (test int32, ok bool)
}

func isID(tests Finder, id string, test int32) bool {
	found, ok := tests.Find(id)
	return ok && found == test
}
