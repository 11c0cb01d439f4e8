package model

import (
	"cmp"
	"slices"
)

// Result is one test's final outcome in one run.
type Result struct {
	Test       *Test   // results of one test may share the pointer; never change a shared Test
	Detail     *Detail // nil when there is nothing more to say
	DurationMs int32   // of the last attempt, or Unknown
	Part       uint16  // index into the run's parts
	Attempts   uint8   // the last one included; 0 if the test never started
	Outcome    Outcome
}

// Detail is what is kept of a result beyond its outcome.
type Detail struct {
	Message string // the error, or the reason for a skip
	Stack   string
	File    string // where the error was raised
	Line    int    // 0 if not known
	Earlier []Attempt
	Page    *Page
}

// Attempt is a try that came before a result's last one.
type Attempt struct {
	Outcome    Outcome `json:"outcome"`
	DurationMs int32   `json:"duration_ms"` // or Unknown
	Message    string  `json:"message,omitempty"`
	Stack      string  `json:"stack,omitempty"`
	JobAttempt int     `json:"job_attempt,omitempty"` // set when a re-run of the job superseded it
}

// Page is the outcome of a FitNesse test page: assertion counts and tables as text.
type Page struct {
	Right      int     `json:"right"`
	Wrong      int     `json:"wrong"`
	Ignored    int     `json:"ignored"`
	Exceptions int     `json:"exceptions"`
	Tables     []Table `json:"tables,omitempty"`
}

// Table is rows of cells.
type Table [][]Cell

// Cell is the text of a table cell.
type Cell struct {
	Text   string `json:"text"`
	Status string `json:"status,omitempty"` // pass, fail, error, ignore or empty
	Nested bool   `json:"nested,omitempty"` // it held a table of its own
}

// MarshalText spells the outcome out in stored JSON.
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (o *Outcome) UnmarshalText(text []byte) error {
	for i, name := range OutcomeNames {
		if name == string(text) {
			*o = Outcome(i)
			return nil
		}
	}
	return unknownOutcomeError(text)
}

type unknownOutcomeError string

func (e unknownOutcomeError) Error() string { return "unknown outcome " + string(e) }

// ErrorText is the message that best says what went wrong: the last attempt's,
// or that of the latest failed attempt before it.
func (d *Detail) ErrorText() string {
	if d == nil {
		return ""
	}
	text := cmp.Or(d.Message, d.Stack)
	for _, attempt := range slices.Backward(d.Earlier) {
		if attempt.Outcome.Failing() {
			text = cmp.Or(text, attempt.Message, attempt.Stack)
		}
	}
	return text
}
