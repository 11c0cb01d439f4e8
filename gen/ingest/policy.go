package ingest

import (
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

// Apply strips what the policy does not allow. It leaves shared details unchanged.
func (p ErrorPolicy) Apply(record *model.Record) {
	if p == "" || p == ErrorsFull {
		return
	}
	for i := range record.Parts {
		if part := &record.Parts[i]; part.Problem != "" {
			if part.Problem = p.message(part.Problem); part.Problem == "" {
				part.Problem = withheldProblem
			}
		}
	}
	for i := range record.Results {
		if result := &record.Results[i]; result.Detail != nil {
			result.Detail = p.detail(result.Detail)
		}
	}
}

// message drops the frames that some runners put in the message itself.
func (p ErrorPolicy) message(text string) string {
	if p != ErrorsMessage {
		return ""
	}
	return archive.WithoutFrames(text)
}

func (p ErrorPolicy) detail(full *model.Detail) *model.Detail {
	detail := &model.Detail{Message: p.message(full.Message), Earlier: slices.Clone(full.Earlier)}
	for i := range detail.Earlier {
		attempt := &detail.Earlier[i]
		attempt.Message, attempt.Stack = p.message(attempt.Message), ""
	}
	if full.Page != nil {
		page := *full.Page
		page.Tables, detail.Page = p.tables(page.Tables), &page
	}
	if detail.Message == "" && detail.Earlier == nil && detail.Page == nil {
		return nil
	}
	return detail
}

func (p ErrorPolicy) tables(full []model.Table) []model.Table {
	if p != ErrorsMessage {
		return nil
	}
	tables := slices.Clone(full)
	for t := range tables {
		tables[t] = slices.Clone(tables[t])
		for y, row := range tables[t] {
			row = slices.Clone(row)
			for x := range row {
				row[x].Text = p.message(row[x].Text)
			}
			tables[t][y] = row
		}
	}
	return tables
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
