package redact

import (
	"slices"
	"strings"
)

// argumentsOf gives the literals in the call of a function, if a word is one.
func (f *finder) argumentsOf(word span) (group, bool) {
	if byteAt(f.text, word.to) != '(' {
		return group{}, false
	}
	return readGroup(f.text, word.to), true
}

// findArguments masks the literals in setPassword("x"), SecretStr('x') and HTTPBasicAuth('bob', 'x').
func (f *finder) findArguments(function span, kind nameKind) bool {
	arguments, ok := f.argumentsOf(function)
	if !ok {
		return false
	}
	name := strings.ToLower(f.slice(function))
	isCookie := hasAnySuffix(name, "cookie", "cookies")
	if isCookie && len(arguments.literals) == 1 && startsField(f.slice(arguments.literals[0].span)) {
		f.hideQuoted(kind, arguments.literals[0].span)
	}
	// A parser has tokens too, and a cookie's first argument is its name.
	if kind <= shortName || isCookie || isLookup(f.slice(function)) || strings.HasSuffix(name, "token") {
		kind = vagueName
	}
	f.hideLiterals(kind, arguments)
	return true
}

// findLoginPassword masks the second literal in login('bob', 'x').
func (f *finder) findLoginPassword(function span) {
	arguments, _ := f.argumentsOf(function)
	if len(arguments.literals) == 2 && arguments.literals[1].key == "" {
		f.hideQuoted(passwordName, arguments.literals[1].span)
	}
}

// findTyped masks what a browser test types into a secret's field, in its source, its call log and its steps.
func (f *finder) findTyped(action span) {
	arguments, isCall := f.argumentsOf(action)
	if !isCall {
		f.findTypedInStep(action)
		return
	}
	values := slices.DeleteFunc(arguments.literals, func(l keyedLiteral) bool { return l.key != "" && l.key != "with" })
	target := f.targetOf(action)
	// In page.fill('#password', x), the first argument is the field.
	namesField := len(values) > 0 && byteAt(f.text, values[0].end) == ',' && !hasAnyPrefix(f.text[values[0].end:], ", {")
	if namesField {
		target, values = f.slice(values[0].span), values[1:]
	}
	if !mentionsSecret(target) {
		return
	}
	if strings.HasPrefix(f.slice(action), "to") {
		f.noteComparison(action.from)
	}
	for _, value := range values {
		f.hideQuoted(passwordName, value.span)
	}
}

// findTypedInStep masks the value in Playwright's step `Fill "x" getByLabel('Password')`.
// Allure keeps only `Fill "x"`, whose field could be any.
func (f *finder) findTypedInStep(action span) {
	typed, ok := literalAt(f.text, action.to+1)
	if !ok || f.text[action.to] != ' ' {
		return
	}
	isWholeStep := typed.end == len(f.text) && slices.Contains(typingSteps, f.text[:action.to])
	rest := lineAfter(f.text, typed.end)
	namesField := hasAnyPrefix(rest, " in ", " into ", " as ", " getBy", " locator(", " frameLocator(")
	switch {
	case strings.HasPrefix(rest, ", with: ") && mentionsSecret(f.slice(typed.span)): // Capybara's fill_in
		value, ok := literalAt(f.text, typed.end+len(", with: "))
		if ok {
			f.hideQuoted(passwordName, value.span)
		}
	case namesField && mentionsSecret(rest):
		f.hideQuoted(passwordName, typed.span)
	case isWholeStep:
		f.hide(typed.span)
	}
}

var typingSteps = []string{"Fill", "Type", "Press sequentially"}

// findTextboxValue masks the value in a page snapshot's `textbox "Password" [ref=e5]: x`.
func (f *finder) findTextboxValue(role span) {
	label, ok := literalAt(f.text, role.to+1)
	if !ok || f.text[role.to] != ' ' || !mentionsSecret(f.slice(label.span)) {
		return
	}
	state, text, ok := strings.Cut(lineAfter(f.text, label.end), ": ")
	if !ok || state != "" && !strings.HasSuffix(state, "]") {
		return
	}
	at := label.end + len(state) + len(": ")
	value, isQuoted := valueAt(f.text, at)
	if !isQuoted {
		value.to = at + len(text)
	}
	f.hideQuoted(passwordName, value)
}

// targetOf gives the text that says which field an action is on: its statement, or the call log above it.
func (f *finder) targetOf(action span) string {
	before := behind(f.text, action.from)
	line := lineBefore(f.text, action.from)
	switch withoutGutter(line) {
	case "", "elementHandle.":
		waiting := strings.LastIndex(before, "waiting for ")
		if waiting >= 0 {
			return before[waiting:]
		}
	case ".":
		return lineBefore(f.text, max(action.from-len(line)-1, 0))
	}
	return line[strings.LastIndexAny(line, ";")+1:]
}

// findAsserted masks the literal in expect(user.password).toBe('x').
func (f *finder) findAsserted(matcher span) {
	arguments, ok := f.argumentsOf(matcher)
	subject := strings.TrimRight(lineBefore(f.text, matcher.from), `.()]'"`)
	kind := kindOf(nameBefore(subject, len(subject)))
	if ok && kind >= secretName {
		f.noteComparison(matcher.from)
		f.hideLiterals(kind, arguments)
	}
}

// findPair masks the value in ('X-Api-Key', 'x') and setenv("DB_PASSWORD", "x").
// It leaves a list of names, such as ['user', 'password', 'email'].
func (f *finder) findPair(name span, kind nameKind) bool {
	comma := name.to + len(quoteAt(f.text, name.to))
	if byteAt(f.text, comma) != ',' {
		return false
	}
	value, ok := literalAt(f.text, f.skipToNextItem(comma+1))
	if !ok {
		return true
	}
	text := f.slice(value.span)
	start := strings.TrimRight(behind(f.text, name.from), "\"'\\b#. \n")
	isPair := hasAnySuffix(start, "(", "[") && isOneOf(byteAt(f.text, value.end), ")]")
	isName := isReadable(text) && (isCommonWord(text) || kindOf(text) != plainName || kind < secretName)
	if looksRandom(text) || isPair && !isName && !strings.Contains(text, " ") {
		f.hideQuoted(kind, value.span)
	}
	return true
}

// skipToNextItem passes the spaces after a comma, or a line break and the next line's gutter.
func (f *finder) skipToNextItem(at int) int {
	rest := ahead(f.text, at)
	if next, ok := strings.CutPrefix(rest, "\n"); ok {
		return at + len(rest) - len(withoutGutter(next))
	}
	return at + skip(rest, 0, " \t")
}
