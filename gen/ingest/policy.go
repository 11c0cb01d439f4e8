package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
)

// ErrorPolicy says how much of an error is stored. The zero value means ErrorsFull.
type ErrorPolicy string

// Each policy stores less than the one before.
const (
	ErrorsFull    ErrorPolicy = "full"    // message, stack and place
	ErrorsMessage ErrorPolicy = "message" // the message alone
	ErrorsNone    ErrorPolicy = "none"    // no text from a test, and no table cells
)

// withheldProblem shows that there was an error outside the tests, without its text.
const withheldProblem = "An error occurred outside the tests."

func (p ErrorPolicy) check() error {
	if !slices.Contains([]ErrorPolicy{"", ErrorsFull, ErrorsMessage, ErrorsNone}, p) {
		return fmt.Errorf("--errors %q is not one of full, message or none", string(p))
	}
	return nil
}

// Apply strips what the policy does not allow.
func (p ErrorPolicy) Apply(record *model.Record) {
	if p == "" || p == ErrorsFull {
		return
	}
	for i := range record.Jobs {
		record.Jobs[i].RewriteText(p.withhold)
	}
	for i := range record.Results {
		result := &record.Results[i]
		result.RewriteText(p.withhold)
		for i := range result.Attempts {
			page := result.Attempts[i].Page
			if page != nil && p == ErrorsNone {
				page.Tables = nil // the rewrite has made the page the result's own
			}
		}
	}
}

// withhold drops any kind of text that it does not name, so that a new kind cannot leak.
func (p ErrorPolicy) withhold(kind model.TextKind, text string) string {
	switch kind {
	case model.TextName, model.TextSubject, model.TextCommand, model.TextAddress:
		return text
	case model.TextProblem:
		return cmp.Or(p.message(text), withheldProblem)
	case model.TextMessage, model.TextCell:
		return p.message(text)
	default:
		return ""
	}
}

// message drops the frames that some runners put in the message itself.
func (p ErrorPolicy) message(text string) string {
	if p != ErrorsMessage {
		return ""
	}
	return archive.WithoutFrames(text)
}

// CheckLink accepts an http(s) or relative address without credentials.
func CheckLink(address string) error {
	u, err := url.Parse(address)
	switch {
	case err == nil && u.User != nil:
		return errors.New("a link must not hold a user name or password, as the site may be public")
	case err != nil, address == "", address != strings.TrimSpace(address), strings.Contains(address, `\`),
		u.Scheme == "" && strings.HasPrefix(address, "//"), u.Scheme != "" && (u.Scheme != "http" && u.Scheme != "https" || u.Host == ""):
		return fmt.Errorf("the link %.100q is neither an http(s) address nor a relative path", address)
	}
	return nil
}
