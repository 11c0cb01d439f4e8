package archive

import (
	"bytes"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/jsonscan"
)

// zenTests remembers tests by the bytes that name them, so that a row of a known test is read without decoding.
// Most of a Zen row repeats its run and its test, and this reads it several times faster than jsonscan does.
type zenTests struct {
	byBytes map[string]*zenTest
	byValue map[zenNames]*model.Test
	last    *zenTest
	scanner jsonscan.Scanner
}

type zenNames struct {
	file, tags            string
	suite, title, project scalar
}

type zenTest struct {
	names string // the row from its file's value up to its status
	tags  string // the row from its tags' value on
	test  *model.Test
	next  *zenTest // what followed last time: runs list their tests in much the same order
}

const (
	zenStatusKey = `,"status":`
	// zenPlainAttempt is how the row of a test that passed at once goes on after its duration.
	zenPlainAttempt = `,"attempts":1,"failed_attempts":0,"passed_on_retry":false,` +
		`"error_message":null,"error_stack":null,"error_file":null,"error_line":null,"tags":`
)

// forgetPast starts afresh once it holds far more tests than a run has, as it does where titles keep changing.
func (z *zenTests) forgetPast(testsInRun int) {
	const spare = 1 << 16
	if len(z.byBytes)+len(z.byValue) > spare+2*testsInRun {
		z.byBytes, z.byValue, z.last = nil, nil, nil
	}
}

// scan reads a row from its file's value on. It reports false unless the row is laid out as Zen writes it.
func (z *zenTests) scan(row []byte) (model.Result, bool) {
	c := cursor{rest: row}
	known := z.scanNames(&c)
	names := row[:len(row)-len(c.rest)]

	fields := zenCase{Status: "passed", Attempts: number{1, true}}
	if !c.accept(`"passed"`) {
		fields.Status = string(c.text())
	}
	c.expect(`,"duration_ms":`)
	fields.Duration = number{float64(c.whole()), true}
	if !c.accept(zenPlainAttempt) {
		fields.scanAttempts(&c)
	}
	if c.failed {
		return model.Result{}, false
	}
	if known == nil || known.tags != string(c.rest) {
		known = z.learn(names, c.rest)
	}
	if known == nil {
		return model.Result{}, false
	}
	if z.last != nil {
		z.last.next = known
	}
	z.last = known
	result, err := fields.result(known.test)
	return result, err == nil
}

// scanNames moves to the status. It gives nil for a test that is new.
func (z *zenTests) scanNames(c *cursor) *zenTest {
	hasGuess := z.last != nil && z.last.next != nil
	if hasGuess && c.accept(z.last.next.names) {
		return z.last.next
	}
	at := bytes.Index(c.rest, []byte(zenStatusKey))
	if at <= 0 {
		c.failed = true
		return nil
	}
	names := c.rest[:at+len(zenStatusKey)]
	c.rest = c.rest[len(names):]
	return z.byBytes[string(names)]
}

func (fields *zenCase) scanAttempts(c *cursor) {
	c.expect(`,"attempts":`)
	fields.Attempts.value = float64(c.whole())
	c.expect(`,"failed_attempts":`)
	c.whole()
	c.expect(`,"passed_on_retry":`)
	fields.PassedOnRetry.on = c.accept("true")
	if !fields.PassedOnRetry.on {
		c.expect("false")
	}
	c.expect(`,"error_message":`)
	fields.Message = string(c.text())
	c.expect(`,"error_stack":`)
	fields.Stack = string(c.text())
	c.expect(`,"error_file":`)
	fields.ErrorFile = string(c.text())
	c.expect(`,"error_line":`)
	if !c.accept("null") {
		fields.ErrorLine = number{float64(c.whole()), true}
	}
	c.expect(`,"tags":`)
}

// learn decodes a test's names and tags. It is nil if they are not valid JSON.
func (z *zenTests) learn(names, tags []byte) *zenTest {
	var fields zenRow
	row := slices.Concat([]byte(`{"file":`), names, []byte(`null,"tags":`), tags)
	if decodeBytes(&z.scanner, row, &fields) != nil || fields.ID != "" {
		return nil
	}
	if z.byBytes == nil {
		z.byBytes = map[string]*zenTest{}
	}
	known := z.byBytes[string(names)]
	if known == nil {
		known = &zenTest{names: string(names)}
		z.byBytes[known.names] = known
	}
	known.tags = string(tags)
	known.test = fields.test()
	return known
}

// intern serves rows that went through the decoder.
func (z *zenTests) intern(c *zenCase) *model.Test {
	if z.byValue == nil {
		z.byValue = map[zenNames]*model.Test{}
	}
	names := zenNames{c.File, strings.Join(c.Tags, "\x00"), c.Suite, c.Title, c.Project}
	test := z.byValue[names]
	if test == nil {
		test = c.test()
		z.byValue[names] = test
	}
	return test
}
