package triage

import (
	"slices"
	"strings"
	"unicode"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// onset is the error with which a test began to fail.
type onset struct {
	point     string
	signature string
}

// joinedErrors knows the errors that are one cause although their signatures differ: those with which
// the cases of one parametrised test broke at one commit, if they are alike. They tend to quote the parameters.
type joinedErrors struct {
	cases  map[parametrised][]onset
	joined map[onset]onset // leads from an error to one that stands for it
}

type parametrised struct{ point, file, suite, name string }

func newJoinedErrors() *joinedErrors {
	return &joinedErrors{cases: map[parametrised][]onset{}, joined: map[onset]onset{}}
}

func (j *joinedErrors) add(test *history.Entry, firstBad *model.Run, signature string) {
	const mostUnlike = 20 // errors of one test that a further one is compared with
	name, ok := withoutParameters(test.Title)
	if !ok {
		return
	}
	key := parametrised{pointOf(firstBad), test.File, test.Suite, name}
	own := onset{key.point, signature}
	at := slices.IndexFunc(j.cases[key], func(other onset) bool { return areAlike(other.signature, signature) })
	if at < 0 {
		if len(j.cases[key]) < mostUnlike {
			j.cases[key] = append(j.cases[key], own)
		}
		return
	}
	a, b := j.root(own), j.root(j.cases[key][at])
	if a != b {
		j.joined[onset{key.point, max(a.signature, b.signature)}] = onset{key.point, min(a.signature, b.signature)}
	}
}

func (j *joinedErrors) root(o onset) onset {
	for j.joined[o] != (onset{}) {
		o = j.joined[o]
	}
	return o
}

// signatureFor gives the signature that stands for all those joined with one.
func (j *joinedErrors) signatureFor(firstBad *model.Run, signature string) string {
	return j.root(onset{pointOf(firstBad), signature}).signature
}

// withoutParameters cuts titles such as test_total[EUR] and Rounds(price: 1.5).
func withoutParameters(title string) (name string, ok bool) {
	at := strings.IndexAny(title, "[(")
	if at <= 0 || !strings.ContainsAny(title[len(title)-1:], "])") {
		return "", false
	}
	return title[:at], !strings.Contains(title[:at], " ")
}

// areAlike reports whether two signatures begin with the same word, and share half the words of their first lines.
func areAlike(a, b string) bool {
	x, y := plainWords(a), plainWords(b)
	if len(x) == 0 || len(y) == 0 || x[0] != y[0] {
		return false
	}
	longer := max(len(x), len(y))
	shared := slices.DeleteFunc(x, func(word string) bool { return !slices.Contains(y, word) })
	return 2*len(shared) >= longer
}

// plainWords gives the words of a signature's first line that are not in quotes.
func plainWords(signature string) (words []string) {
	line, _, _ := strings.Cut(signature, "\n")
	if strings.HasPrefix(line, "AssertionError: assert ") { // pytest names the class for some values only
		line = strings.TrimPrefix(line, "AssertionError: ")
	}
	unquoted := true
	for piece := range strings.SplitSeq(strings.ReplaceAll(line, `"`, "'"), "'") {
		if unquoted {
			words = append(words, strings.FieldsFunc(piece, func(r rune) bool { return !unicode.IsLetter(r) })...)
		}
		unquoted = !unquoted
	}
	return words
}
