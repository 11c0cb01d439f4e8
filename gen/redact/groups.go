package redact

import "strings"

var (
	// wrappers are the functions in lower case that give their argument back in another type.
	wrappers = wordsOf("str string bytes bytearray byte uint8 of from encode b64encode b64decode btoa dict list tuple")
	// containers are the types whose name a dump puts before their brackets.
	containers = wordsOf("array object set map")
	// lookups start the name of a function that takes a secret's name, and not its value.
	lookups = wordsOf(`
		get getenv find read load fetch lookup delete remove clear has create make generate issue request require
		test mock`)
	// plainKeys name the parts of a credential that are no secret.
	plainKeys = wordsOf(`
		user username login email name id type kind scheme scope domain path url host region method provider expires
		samesite token_type role issuer algorithm alg`)
)

// findGroup masks what a secret's brackets hold: ('bob', 'x'), SecretStr('x'), []string{"x"} or Go's [x].
// It is false if the text there is a value that merely has a bracket in it.
func (f *finder) findGroup(kind nameKind, at int) bool {
	at += typeLabelLength(ahead(f.text, at))
	rest := ahead(f.text, at)
	start := len(prefixAmong(rest, "new ", "await ", "&", "[]"))
	open := skipWhile(rest, start, func(c byte) bool { return isAlphanumeric(c) || isOneOf(c, "_.:") })
	if open == 0 && byteAt(rest, 0) == '<' {
		return f.findInAngles(kind, at)
	}
	callee := rest[start:open]
	function := nameBefore(callee, len(callee))
	isName := callee == "" || isReadable(strings.ReplaceAll(callee, "::", ".")) || wrappers.has(function)
	if !isOneOf(byteAt(rest, open), "([{") || !isName && quoteAt(rest, open+1) == "" {
		return false
	}
	keepsValue := callee == "" || wrappers.has(function) || isUpper(byteAt(function, 0)) && !isLookup(function)
	if !keepsValue {
		kind = vagueName
	}
	g := readGroup(f.text, at+open)
	if len(g.literals) > 0 {
		f.hideLiterals(kind, g)
		return true
	}
	if !g.closed || isAlphanumeric(byteAt(f.text, g.to+1)) {
		return strings.Contains(f.slice(g.span), "\n") && !isAlphanumeric(byteAt(f.text, g.from))
	}
	isCall := callee != "" && rest[open] == '(' && !isUpper(callee[0])
	if keepsValue && !isCall {
		f.findBareContent(kind, g.span, rest[open])
	}
	return true
}

// typeLabelLength is the length of the type that Jest and Node.js print before brackets, as in `Array [` and
// `Set(2) {`, or 0.
func typeLabelLength(text string) int {
	end := skipWhile(text, 0, isAlphanumeric)
	if !isUpper(byteAt(text, 0)) || !containers.has(text[:end]) {
		return 0
	}
	end = skip(text, end, "(0123456789)")
	if !hasAnyPrefix(text[end:], " [", " {") {
		return 0
	}
	return end + len(" ")
}

func isLookup(function string) bool {
	words := appendWords(nil, function)
	return len(words) > 0 && lookups[words[0]]
}

// findInAngles tells JUnit's <x> from Python's <Token object at 0x7f>.
func (f *finder) findInAngles(kind nameKind, at int) bool {
	value, ok := shownValueAt(f.text, at)
	if ok {
		f.hideMentioned(kind, value)
	}
	return ok || isReadable(nameAt(f.text, at+1))
}

// findBareContent masks brackets that hold one value without quotes, or a list of bytes.
func (f *finder) findBareContent(kind nameKind, content span, opener byte) {
	text := f.slice(content)
	first := nameAt(text, 0)
	isBytes := strings.Count(text, " ") >= 3 && strings.Trim(text, "0123456789abcdefx, ") == ""
	isCookie := opener == '[' && startsField(text) && text[len(first)] == '=' && !strings.Contains(text, ", ")
	isHeader := authSchemes.has(first) || isCookie
	isListed := opener == '[' && !strings.Contains(text, " ") && !isNumber(text) && !isCommonWord(text)
	if isBytes || isHeader || isListed || looksRandom(text) && !startsField(text) {
		f.hideQuoted(kind, content)
	}
}

// group is what a pair of brackets holds, as far as the window goes.
type group struct {
	span
	closed   bool
	literals []keyedLiteral // without those that are keys
}

type keyedLiteral struct {
	literal
	key  string // empty for an item of a list
	item int    // counts the commas before it
}

func readGroup(text string, open int) group {
	g := group{span: span{from: open + 1}}
	limit := min(open+window, len(text))
	const deepest = 6
	depth, key, item := 1, "", 0
	for g.to = g.from; g.to < limit && depth <= deepest; {
		quoted, isLiteral := literalAt(text, g.to)
		word := span{g.to, skipWhile(text[:limit], g.to, isNameByte)}
		end := max(word.to, g.to+1)
		if isLiteral {
			word, end = quoted.span, quoted.end
		}
		_, isKey := signAfter(text, word)
		c := text[g.to]
		switch {
		case isKey && word.to > word.from:
			key = text[word.from:word.to]
		case isLiteral:
			g.literals = append(g.literals, keyedLiteral{quoted, key, item})
		case c == ',':
			key = ""
			if depth == 1 {
				item++
			}
		case isOneOf(c, "([{"):
			depth++
		case isOneOf(c, ")]}"):
			depth--
		}
		if depth == 0 {
			g.closed = true
			break
		}
		g.to = end
	}
	return g
}

// hideLiterals leaves the parts of a credential that say whose it is.
func (f *finder) hideLiterals(kind nameKind, g group) {
	for i, item := range g.literals {
		isUser := i == 0 && len(g.literals) > 1 && item.key == "" && f.text[g.from-1] == '('
		switch {
		case plainKeys.has(item.key):
		case isUser:
			f.hideQuoted(vagueName, item.span)
		default:
			f.hideQuoted(kind, item.span)
		}
	}
}
