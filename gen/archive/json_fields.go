package archive

import (
	"fmt"
	"math"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/jsonscan"
)

// scalar is a string that some writers fill with an object or array, which is ignored.
type scalar string

func (text *scalar) ScanJSON(s *jsonscan.Scanner) error {
	*text = scalar(s.Text())
	return nil
}

// number may be missing, null or written as a string.
type number struct {
	value float64
	known bool
}

func (n *number) ScanJSON(s *jsonscan.Scanner) (err error) {
	text := s.Scalar()
	if whole, ok := smallNatural(text); ok {
		*n = number{float64(whole), true}
		return nil
	}
	*n, err = numberOf(text)
	return err
}

// smallNatural reads most numbers several times faster than strconv does a float.
func smallNatural(text string) (n int64, ok bool) {
	const mostDigits = 15
	for _, c := range []byte(text) {
		if c < '0' || c > '9' {
			return 0, false
		}
		n = n*10 + int64(c-'0')
	}
	return n, text != "" && len(text) <= mostDigits
}

func numberOf(text string) (number, error) {
	value := parseNumber(text)
	if !math.IsNaN(value) {
		return number{value, true}, nil
	}
	text = strings.TrimSpace(text)
	if text != "" && !strings.EqualFold(text, "NaN") {
		return number{}, fmt.Errorf("%.40q is not a number", text)
	}
	return number{}, nil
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

func (f *flag) ScanJSON(s *jsonscan.Scanner) error {
	*f = flagOf(s.Scalar())
	return nil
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

func (m *moment) ScanJSON(s *jsonscan.Scanner) error {
	text := s.Scalar()
	if ms, ok := smallNatural(text); ok && PlausibleTime(ms) {
		*m = moment{ms: ms}
		return nil
	}
	*m = parseTime(text)
	m.unread = strings.Clone(m.unread)
	return nil
}

// stringList is an array of strings, or one string. Empty strings are left out.
type stringList []string

func (l *stringList) ScanJSON(s *jsonscan.Scanner) error {
	if s.Peek() != jsonscan.Array {
		l.add(s.Text())
		return nil
	}
	for range s.Elements() {
		l.add(s.Text())
	}
	return nil
}

func (l *stringList) add(text string) {
	if text != "" {
		*l = append(*l, text)
	}
}

// object is a field that some writers fill with something other than an object, which is ignored.
type object[T any] struct{ value T }

func (o *object[T]) ScanJSON(s *jsonscan.Scanner) error {
	if s.Peek() == jsonscan.Object {
		jsonscan.Decode(s, &o.value)
	} else {
		s.Skip()
	}
	return nil
}
