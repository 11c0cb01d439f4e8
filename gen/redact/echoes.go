package redact

import (
	"slices"
	"strings"
)

// maxFound bounds the values that are looked for a second time, which keeps masking linear.
const maxFound = 64

// remember notes a value to be masked wherever else it stands.
func (f *finder) remember(value string) {
	const shortest = 5
	scheme, credential, _ := strings.Cut(value, " ")
	if authSchemes.has(scheme) {
		value = credential
	}
	if len(value) < shortest || len(f.found) == maxFound {
		return
	}
	if !slices.Contains(f.found, value) && !isTooCommonToHide(value) {
		f.found = append(f.found, strings.Clone(value)) // so that it does not hold a long text
	}
}

// findEchoes masks the other places of the values that were found, and the values that they are compared with.
func (f *finder) findEchoes() {
	f.findValues(knownValues(f.found))
	searched := len(f.found)
	for _, s := range f.spans {
		f.findCounterparts(s)
	}
	f.findValues(knownValues(f.found[searched:]))
}

// findCounterparts masks the other side of `'secret' == 'x'` or `got "secret", want "x"`.
func (f *finder) findCounterparts(s span) {
	opener, closer := byteAt(f.text, s.from-1), byteAt(f.text, s.to)
	isQuoted := opener == closer && isOneOf(opener, `"'`)
	if isQuoted || opener == '<' && closer == '>' {
		f.hideComparedAfter(s.to + 1)
		f.hideComparedBefore(s.from - 1)
	}
}

func (f *finder) hideComparedAfter(at int) {
	other, ok := comparedAfter(f.text, at)
	if ok {
		f.hideQuoted(secretName, other)
	}
}

// hideComparedBefore masks the literal in `'x' == ` before a position.
func (f *finder) hideComparedBefore(at int) {
	before := lineBefore(f.text, at)
	if !hasAnySuffix(before, " == ", " != ", " === ", " !== ") {
		return
	}
	start := at - len(before)
	before = strings.TrimRight(before, " =!")
	if !hasAnySuffix(before, `"`, "'") {
		return
	}
	opener := strings.LastIndexByte(before[:len(before)-1], before[len(before)-1])
	if opener >= 0 {
		f.hideQuoted(secretName, span{start + opener + 1, start + len(before) - 1})
	}
}

// comparisonWords join the two sides of a comparison, or a name and its value.
var comparisonWords = wordsOf(`
	actual be been but differ differs equal equals expected expecting found got is mismatch not received
	should string to value want wanted was`)

// comparedAfter finds the value in `== 'x'`, `, want "x"` or `but was: <x>`.
func comparedAfter(text string, at int) (span, bool) {
	const mostWords = 6
	for words := range mostWords {
		at += skip(ahead(text, at), 0, " \t\n,:->")
		if words > 0 {
			value, ok := shownValueAt(text, at)
			if ok {
				return value, true
			}
		}
		joint := prefixAmong(text[at:], "===", "!==", "==", "!=")
		if joint == "" {
			joint = nameAt(ahead(text, at), 0)
			if !comparisonWords.has(joint) {
				break
			}
		}
		at += len(joint)
	}
	return span{}, false
}

// shownValueAt reads a value as assertions show it: "x", <x> or <"x">.
func shownValueAt(text string, at int) (span, bool) {
	inAngles := byteAt(text, at) == '<'
	if inAngles {
		at++
	}
	quoted, ok := literalAt(text, at)
	if ok || !inAngles {
		return quoted.span, ok
	}
	end := at + lengthBefore(ahead(text, at), "> \n")
	return span{at, end}, byteAt(text, end) == '>'
}

// noteComparison records that a secret is compared at a position, if that is on the line that failed.
func (f *finder) noteComparison(at int) {
	line := strings.TrimLeft(lineBefore(f.text, at), " ")
	f.comparesSecret = f.comparesSecret || strings.HasPrefix(line, ">")
}

// findComparedValues masks the values that a runner shows for a failed comparison.
func (f *finder) findComparedValues() {
	for _, label := range []string{"Expected: ", "Received: ", "assert "} {
		for at := 0; ; {
			next := strings.Index(f.text[at:], label)
			if next < 0 {
				break
			}
			at += next + len(label)
			if value, ok := literalAt(f.text, at); ok {
				f.hideQuoted(secretName, value.span)
				at = value.end
			}
		}
	}
}

// findExplained masks the value in pytest's `where 'x' = user.password`.
func (f *finder) findExplained(word span) {
	value, ok := literalAt(f.text, word.to+1)
	if !ok || !strings.HasPrefix(f.text[value.end:], " = ") {
		return
	}
	source := strings.TrimRight(lineAfter(f.text, value.end), `()'"]`)
	f.hideQuoted(kindOf(nameBefore(source, len(source))), value.span)
}
