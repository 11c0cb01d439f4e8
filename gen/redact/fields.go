package redact

import "strings"

// field is a name, its sign, and the place of its value.
type field struct {
	name   span
	kind   nameKind
	sign   string
	value  int
	spaced bool // a space follows the sign, as it does in prose and source code
	below  bool // the value is on a later line
	// inSentence is set if words stand between the name and its sign.
	inSentence bool
}

// signAfter reads the sign that gives a name its value. It is false for ==, :: and an empty name=.
func signAfter(text string, name span) (field, bool) {
	at := name.to + len(quoteAt(text, name.to))
	at += len(prefixAmong(text[at:], "]", "%5D"))
	signAt := at + skip(ahead(text, at), 0, " \t")
	sign := prefixAmong(text[signAt:], "==", "::", ":=", "=>", "->", "=", ":", "%3D", "%3A")
	if sign == "" || sign == "==" || sign == "::" {
		return field{}, false
	}
	end := signAt + len(sign)
	value := end + skip(ahead(text, end), 0, " \t")
	isEmpty := sign == "=" && signAt == at && value > end && quoteAt(text, value) == ""
	isMember := sign == "->" && value == end
	return field{name: name, sign: sign, value: value, spaced: value > end}, !isEmpty && !isMember
}

// findField masks the value in name=x, "name": "x" and name: Type = Wrapper('x').
func (f *finder) findField(name span, kind nameKind) bool {
	fd, ok := signAfter(f.text, name)
	if !ok {
		return false
	}
	fd.kind = kind
	if !f.findBelow(fd) {
		fd.value = f.skipToValue(fd)
		f.findValue(fd)
	}
	return true
}

func (f *finder) findValue(fd field) {
	if quoted, ok := literalAt(f.text, fd.value); ok {
		f.hideQuoted(fd.kind, quoted.span)
		return
	}
	if f.findGroup(fd.kind, fd.value) || f.findHeaderValue(fd) {
		return
	}
	if compared, ok := comparedAfter(f.text, fd.value); ok {
		f.hideMentioned(fd.kind, compared)
		return
	}
	f.findBareValue(fd)
}

// skipToValue passes a type annotation, or a tag of YAML.
func (f *finder) skipToValue(fd field) int {
	rest := ahead(f.text, fd.value)
	if hasAnyPrefix(rest, "string(", "(string) (len=") { // PHP's var_dump and Go's spew
		return fd.value + lengthBefore(rest, "\"\n")
	}
	if fd.sign == ":" {
		return fd.value + annotationLength(rest) + len(prefixAmong(rest, "!!binary ", "!!str "))
	}
	return fd.value
}

// annotationLength is the length of the `Optional[str] = ` that a text starts with, or 0.
func annotationLength(text string) int {
	depth := 0
	for at := 0; at < len(text); at++ {
		c := text[at]
		switch {
		case isOneOf(c, "[<"):
			depth++
		case isOneOf(c, "]>"):
			depth--
		case depth > 0 && c != '\n' || isLetter(c) || isOneOf(c, "_.?&"):
		case strings.HasPrefix(text[at:], " | "):
			at += len(" |")
		case at > 0 && strings.HasPrefix(text[at:], " = "):
			return at + len(" = ")
		default:
			return 0
		}
	}
	return 0
}

// findHeaderValue masks an Authorization or Cookie header, whose value has spaces.
func (f *finder) findHeaderValue(fd field) bool {
	name := strings.ToLower(f.slice(fd.name))
	first := nameAt(f.text, fd.value)
	afterFirst := fd.value + len(first)
	credential := bareValueAt(ahead(f.text, afterFirst), min(1, len(f.text)-afterFirst))
	second := f.slice(span{afterFirst + credential.from, afterFirst + credential.to})
	isAuthorization := hasAnySuffix(name, "authorization", "auth", "header")
	startsPair := startsField(f.text[fd.value:]) && byteAt(f.text, afterFirst) != ':'
	switch {
	case hasAnySuffix(name, "cookie", "cookies") && startsPair:
		f.remember(second)
	case byteAt(f.text, afterFirst) != ' ' || isPlaceholder(second):
		return false
	case isAuthorization && authSchemes.has(first) && !isCommonWord(second),
		looksRandom(second) && (isAuthorization || authSchemes.has(first)):
		f.remember(second)
	default:
		return false
	}
	f.consumed = headerEnd(f.text, fd.value)
	f.hide(span{fd.value, f.consumed})
	return true
}

// headerEnd is the end of the line, or of the literal or list that a header stands in.
func headerEnd(text string, at int) int {
	for ; at < len(text); at++ {
		if isOneOf(text[at], "\n]}>\\") || quoteAt(text, at) != "" && text[at] != '%' {
			break
		}
		if text[at] != '=' {
			continue
		}
		if quoted, ok := literalAt(text, at+1); ok && isAlphanumeric(byteAt(text, quoted.from)) {
			at = quoted.end - 1
		}
	}
	return at
}

func (f *finder) findBareValue(fd field) {
	value := bareValueAt(f.text, fd.value)
	text := f.slice(value)
	f.consumed = value.to
	if f.isOrdinaryValue(fd, value) {
		f.consumed = 0
		if len(text) > window { // too long to search again from each of its words
			f.consumed = value.to
		}
		return
	}
	end := f.phraseEnd(fd, value)
	if end == value.to && fd.spaced && f.startsProse(fd, value) {
		f.consumed = 0
		return
	}
	f.hide(span{value.from, end})
	if !fd.spaced || !isReadable(text) { // a bare word in source code is a variable's name
		f.remember(f.text[value.from:end])
	}
}

// isOrdinaryValue knows the bare values that are no secret, whatever follows them.
func (f *finder) isOrdinaryValue(fd field, value span) bool {
	name, text := f.slice(fd.name), f.slice(value)
	isMember := strings.Contains(text, ".") && isReadable(text) && (fd.spaced || kindOf(text) != plainName)
	// Such as the Gradle task :auth:test, and Go's --- PASS: Test1.
	inPath := !fd.spaced && fd.kind != passwordName && isOneOf(byteAt(f.text, fd.name.from-1), ":/")
	isLabel := fd.sign == ":" && (name == "PASS" || inPath)
	// Such as validPassword, in source code or a sentence.
	isVariable := fd.spaced && isReadable(text) && kindOf(text) != plainName && len(appendWords(nil, text)) > 1 &&
		(fd.below || hasAnyPrefix(f.text[value.to:], ",", ")", ";", " }", " is "))
	switch {
	case isPlaceholder(text) || isPath(text) || strings.EqualFold(text, name):
		return true
	case isMember || isLabel || isVariable:
		return true
	case fd.sign == ":" && text[0] == '_' && isReadable(text): // Go writes a subtest's spaces as underscores
		return true
	case isNumber(strings.NewReplacer(".", "", ":", "", "-", "").Replace(text)):
		return isCount(fd.kind, text)
	case fd.kind == vagueName || fd.kind == shortName && fd.spaced && fd.sign == ":" && !strings.ContainsAny(name, "_-"):
		return !looksRandom(text)
	}
	return false
}

// isCount tells a count, a status or a position from a secret of digits.
func isCount(kind nameKind, number string) bool {
	if kind == passwordName {
		return len(number) <= 2
	}
	return len(number) < shortestRandom || kind == vagueName
}

// phraseEnd is the end of a value that may hold spaces: a field of Login[password=two words], or a line of YAML.
func (f *finder) phraseEnd(fd field, value span) int {
	if byteAt(f.text, value.to) != ' ' {
		return value.to
	}
	rest := lineAfter(f.text, value.to)
	before := lineBefore(f.text, fd.name.from)
	length := lengthBefore(rest, ",;)]}=:\"'(<")
	inRecord := !fd.spaced && hasAnySuffix(before, "[", "(", "{", ", ", ";") && isOneOf(byteAt(rest, length), ",;)]}")
	if inRecord && fd.sign == "=" {
		return value.to + len(strings.TrimRight(rest[:length], " "))
	}
	isIndented := fd.below || before != "" && withoutGutter(before) == ""
	if fd.kind != passwordName || !isIndented || length < len(rest) {
		return value.to
	}
	for word := range strings.FieldsSeq(f.text[value.from : value.to+length]) {
		if isCommonWord(word) || !isAlphanumeric(word[0]) {
			return value.to
		}
	}
	return value.to + length
}

// startsProse tells "refresh token: connection refused" from "refresh token: opensesame".
func (f *finder) startsProse(fd field, value span) bool {
	text := f.slice(value)
	rest := lineAfter(f.text, value.to)
	label, _, isLabelled := strings.Cut(text, ":") // the next field, after an empty one
	if isCommonWord(text) || isTechnicalTerm(text) || isLabelled && isUpper(text[0]) && isReadable(label) {
		return true
	}
	if !isReadable(text) {
		isForeignWord := strings.ContainsFunc(text, isAccented) && !looksRandom(text)
		return isForeignWord && (text[0] > '~' || strings.HasPrefix(rest, " "))
	}
	if strings.HasPrefix(rest, ":") || isErrorCode(text) {
		return true
	}
	rest, continues := strings.CutPrefix(rest, " ")
	next := nameAt(rest, 0)
	const longestReason = 9 // a token is longer than a word
	mayBeSecret := fd.kind == passwordName && !qualifiers.has(text) || len(text) > longestReason
	if continues && !startsField(rest) && (!mayBeSecret || !linkingWords.has(next)) {
		return !hasAnyPrefix(rest, "(", "#", "//")
	}
	inSentence := byteAt(f.text, fd.name.from-1) == ' ' && isLetter(byteAt(f.text, fd.name.from-2))
	return inSentence && fd.sign == ":" && !mayBeSecret
}

func isAccented(r rune) bool { return r > '~' }

// isErrorCode knows ECONNREFUSED, invalid_grant and AccessDenied.
func isErrorCode(word string) bool {
	if word[0] == 'E' && skipWhile(word, 0, isUpper) == len(word) {
		return true
	}
	words := appendWords(nil, word)
	return complaints[words[0]] || complaints[words[len(words)-1]]
}
