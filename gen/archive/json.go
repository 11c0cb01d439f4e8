package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/testlore/testlore/app/model"
)

// lenient accepts the stray bytes and repeated keys that runners write.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// decodeJSON reads a file that is one JSON value.
func decodeJSON[T any](in *input, value *T) error {
	var err error
	if in.whole {
		if err = json.Unmarshal(in.head, value, lenient); err == nil {
			return nil
		}
	} else if err = json.UnmarshalRead(in, value, lenient); err == nil {
		return nil
	}
	return in.explainJSON(err)
}

// explainJSON gives a decoding error its line.
func (in *input) explainJSON(err error) error {
	offset, cause, ok := jsonFault(err)
	if !ok {
		return err
	}
	return fmt.Errorf("%s: %s", in.position(offset), cause)
}

func jsonFault(err error) (offset int64, cause string, ok bool) {
	if placed, ok := errors.AsType[placedError](err); ok {
		offset, cause, ok = jsonFault(placed.error)
		return placed.base + offset, cause, ok
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return syntax.ByteOffset, "the JSON ends too early: it was cut off", true
		}
		return syntax.ByteOffset, fmt.Sprintf("not valid JSON: %v", syntax.Err), true
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		cause = "holds the wrong kind of value"
		if semantic.Err != nil {
			cause = semantic.Err.Error()
		}
		return semantic.ByteOffset, fmt.Sprintf("%.200s: %s", semantic.JSONPointer, cause), true
	}
	return 0, "", false
}

// readScalar gives the text of a string, number or boolean. It is empty for anything else.
func readScalar(dec *jsontext.Decoder) ([]byte, error) {
	raw, err := dec.ReadValue()
	if err != nil {
		return nil, err
	}
	switch raw[0] {
	case 'n', '{', '[':
		return nil, nil
	case '"':
		if bytes.IndexByte(raw, '\\') < 0 {
			return raw[1 : len(raw)-1], nil
		}
		unquoted, _ := jsontext.AppendUnquote(nil, raw) // fails only on invalid UTF-8, which it replaces
		return unquoted, nil
	}
	return raw, nil
}

// scalar is a string that may be written as a number.
type scalar string

func (s *scalar) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	raw, err := readScalar(dec)
	*s = scalar(raw)
	return err
}

// number may be missing, null or written as a string.
type number struct {
	value float64
	known bool
}

func (n *number) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	raw, err := readScalar(dec)
	if err != nil || len(raw) == 0 {
		return err
	}
	if n.value, err = strconv.ParseFloat(string(raw), 64); err != nil {
		*n, err = numberOf(string(raw))
		return err
	}
	n.known = !math.IsNaN(n.value)
	return nil
}

func numberOf(text string) (number, error) {
	value := parseNumber(text)
	if math.IsNaN(value) && strings.TrimSpace(text) != "" {
		return number{}, fmt.Errorf("%.40q is not a number", text)
	}
	return number{value, !math.IsNaN(value)}, nil
}

// float is NaN if the number is not known.
func (n number) float() float64 {
	if !n.known {
		return math.NaN()
	}
	return n.value
}

// count is model.Unknown if the number is not known, or cannot be a count.
func (n number) count() int { return int(testMs(n.float())) }

// orZero is the count, or 0.
func (n number) orZero() int { return max(n.count(), 0) }

// flag is a boolean that may be written as a string or number.
type flag struct{ on, known bool }

func (f *flag) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	raw, err := readScalar(dec)
	*f = flagOf(string(raw))
	return err
}

func flagOf(text string) flag {
	switch strings.ToLower(text) {
	case "true", "1", "yes":
		return flag{on: true, known: true}
	case "false", "0", "no":
		return flag{known: true}
	}
	return flag{}
}

func (f flag) dirty() model.Dirty {
	switch {
	case f.on:
		return model.DirtyYes
	case f.known:
		return model.DirtyNo
	}
	return model.DirtyUnknown
}

func (m *moment) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	raw, err := readScalar(dec)
	if n, notNumber := strconv.ParseInt(string(raw), 10, 64); notNumber == nil && PlausibleTime(n) {
		m.ms = n
	} else {
		*m = parseTime(string(raw))
	}
	return err
}

// stringList is an array of strings, or one string.
type stringList []string

func (l *stringList) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	isArray := dec.PeekKind() == '['
	if isArray {
		if _, err := dec.ReadToken(); err != nil {
			return err
		}
	}
	for !isArray || dec.PeekKind() != ']' {
		raw, err := readScalar(dec)
		if len(raw) > 0 {
			*l = append(*l, string(raw))
		}
		if err != nil || !isArray {
			return err
		}
	}
	_, err := dec.ReadToken()
	return err
}

// object is a field that some writers fill with something other than an object, which is ignored.
type object[T any] struct{ value T }

func (o *object[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return dec.SkipValue()
	}
	return json.UnmarshalDecode(dec, &o.value)
}
