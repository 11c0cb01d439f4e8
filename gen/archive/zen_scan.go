package archive

import (
	"bytes"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/jsonscan"
)

// zenTests remembers tests by the bytes that name them, so that a row of a
// known test is read without decoding or allocating.
type zenTests struct {
	byBytes map[string]*zenTest
	byValue map[string]*model.Test
	last    *zenTest
	scanner jsonscan.Scanner
}

type zenTest struct {
	names string // the row from its file's value up to its status
	tags  string // the row from its tags' value on
	test  *model.Test
	next  *zenTest // what followed last time: runs list their tests in much the same order
}

const zenStatusKey = `,"status":`

// scan reads a row from its file's value on. It reports false unless the row is laid out as Zen writes it.
func (z *zenTests) scan(row []byte) (model.Result, bool) {
	c := cursor{rest: row}
	var known *zenTest
	if z.last != nil && z.last.next != nil && c.accept(z.last.next.names) {
		known = z.last.next
	} else if at := bytes.Index(row, []byte(zenStatusKey)); at > 0 {
		c.rest = row[at+len(zenStatusKey):]
		known = z.byBytes[string(row[:at+len(zenStatusKey)])]
	}
	names := row[:len(row)-len(c.rest)]

	var fields zenCase
	if fields.Status = "passed"; !c.accept(`"passed"`) {
		fields.Status = string(c.text())
	}
	c.expect(`,"duration_ms":`)
	fields.Duration = number{float64(c.whole()), true}
	fields.Attempts = number{1, true}
	if !c.accept(`,"attempts":1,"failed_attempts":0,"passed_on_retry":false,"error_message":null,"error_stack":null,"error_file":null,"error_line":null,"tags":`) {
		fields.scanAttempts(&c)
	}
	if c.failed {
		return model.Result{}, false
	}
	if known == nil || known.tags != string(c.rest) {
		if known = z.learn(names, c.rest); known == nil {
			return model.Result{}, false
		}
	}
	if z.last != nil {
		z.last.next = known
	}
	z.last = known
	result, err := fields.result(known.test)
	return result, err == nil
}

func (fields *zenCase) scanAttempts(c *cursor) {
	c.expect(`,"attempts":`)
	fields.Attempts.value = float64(c.whole())
	c.expect(`,"failed_attempts":`)
	c.whole()
	c.expect(`,"passed_on_retry":`)
	if fields.PassedOnRetry.on = c.accept("true"); !fields.PassedOnRetry.on {
		c.expect("false")
	}
	c.expect(`,"error_message":`)
	fields.Message = string(c.text())
	c.expect(`,"error_stack":`)
	fields.Stack = string(c.text())
	c.expect(`,"error_file":`)
	fields.ErrorFile = string(c.text())
	if c.expect(`,"error_line":`); !c.accept("null") {
		fields.ErrorLine = number{float64(c.whole()), true}
	}
	c.expect(`,"tags":`)
}

// learn decodes a test's names and tags. It is nil if they are not valid JSON.
func (z *zenTests) learn(names, tags []byte) *zenTest {
	var fields zenRow
	row := bytes.Join([][]byte{[]byte(`{"file":`), names, []byte(`null,"tags":`), tags}, nil)
	if decodeBytes(&z.scanner, row, &fields) != nil || fields.ID != "" {
		return nil
	}
	known := z.byBytes[string(names)]
	if known == nil {
		if known = (&zenTest{names: string(names)}); z.byBytes == nil {
			z.byBytes = map[string]*zenTest{}
		}
		z.byBytes[known.names] = known
	}
	known.tags, known.test = string(tags), fields.test()
	return known
}

// intern serves rows that went through the decoder.
func (z *zenTests) intern(c *zenCase) *model.Test {
	key := c.File + "\x00" + string(c.Suite) + "\x00" + string(c.Title) + "\x00" + string(c.Project) + "\x00" + strings.Join(c.Tags, "\x00")
	test := z.byValue[key]
	if test == nil {
		if test = c.test(); z.byValue == nil {
			z.byValue = map[string]*model.Test{}
		}
		z.byValue[key] = test
	}
	return test
}
