package archive

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// cursor reads compact JSON whose keys come in a known order, several times
// faster than a decoder. Once anything else is met it stays failed, and the
// caller hands the line to the decoder instead.
type cursor struct {
	rest   []byte
	failed bool
}

// accept moves past literal if that comes next.
func (c *cursor) accept(literal string) bool {
	if len(c.rest) < len(literal) || string(c.rest[:len(literal)]) != literal {
		return false
	}
	c.rest = c.rest[len(literal):]
	return true
}

func (c *cursor) expect(literal string) {
	if !c.accept(literal) {
		c.failed = true
	}
}

// quoted gives the next string, quotes and escapes included.
func (c *cursor) quoted() []byte {
	for end := 1; len(c.rest) > end && c.rest[0] == '"'; {
		next := bytes.IndexByte(c.rest[end:], '"')
		if next < 0 {
			break
		}
		end += next + 1
		escapes := 0
		for c.rest[end-2-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			value := c.rest[:end]
			c.rest = c.rest[end:]
			return value
		}
	}
	c.failed = true
	return []byte(`""`)
}

// text gives the next string's value, or nothing for null.
func (c *cursor) text() []byte {
	if c.accept("null") {
		return nil
	}
	quoted := c.quoted()
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	text, err := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted)
	c.failed = c.failed || err != nil
	return text
}

// whole gives the next number, which must be a small natural one.
func (c *cursor) whole() int {
	const mostDigits = 9
	n, digits := 0, 0
	for ; digits < min(len(c.rest), mostDigits) && c.rest[digits]-'0' <= 9; digits++ {
		n = n*10 + int(c.rest[digits]-'0')
	}
	c.rest = c.rest[digits:]
	c.failed = c.failed || digits == 0
	return n
}
