package redact

import "strings"

// findMention masks the value in a sentence or a comparison: with password 'x', token is x9f2k1, password == 'x'.
func (f *finder) findMention(name span, kind nameKind) bool {
	if kind < secretName {
		return false
	}
	at := name.to + len(quoteAt(f.text, name.to))
	at += len(prefixAmong(f.text[at:], "]", "()"))
	isEquation := hasAnyPrefix(f.text[at:], " == ", " != ", " === ", " !== ")
	compared, ok := comparedAfter(f.text, at)
	if isEquation && f.slice(name) != "token" { // a parser compares its token with source text
		f.noteComparison(at)
		kind = passwordName
	}
	if ok {
		f.hideMentioned(kind, compared)
		return true
	}
	isMemberByte := func(c byte) bool { return isNameByte(c) || c == '.' }
	f.hideComparedBefore(skipBack(f.text, name.from, isMemberByte))
	if byteAt(f.text, name.to) != ' ' {
		return false
	}
	if f.findAnnouncedBelow(name, kind) {
		return true
	}
	at = name.to + len(prefixAmong(f.text[name.to:], " is: ", " was: ", " is ", " was ", " to ", " | ", " "))
	value, isQuoted := valueAt(f.text, at)
	text := f.slice(value)
	switch {
	case isQuoted && text != "" && text[0] != ' ':
		f.hideMentioned(kind, value)
	case f.slice(name) == "Cookie" && strings.Contains(text, "="): // Python's <Cookie sid=x for shop.test/>
		f.hideQuoted(kind, span{value.from + strings.IndexByte(text, '=') + 1, value.to})
	case isQuoted || !isAlphanumeric(byteAt(text, 0)) || isSourceText(text):
	case looksRandom(text):
		f.hideEverywhere(value)
	default:
		f.findLaterValue(kind, name.to)
	}
	return true
}

// findAnnouncedBelow masks the value on the line after "The password is:" or "API key for bob:".
func (f *finder) findAnnouncedBelow(name span, kind nameKind) bool {
	line := lineAfter(f.text, name.to)
	words := line[:lengthBefore(line, ":\\")]
	isIntroduced := leadingWords.has(nameAt(line, 1)) && byteAt(line, len(words)) == ':'
	isAnnounced := words == " is" || words == " was" || isIntroduced
	if !isAnnounced || strings.Count(words, " ") > mostLeadingWords {
		return false
	}
	value := name.to + skip(line, len(words), ": ")
	return f.findBelow(field{name: name, kind: kind, sign: ":", value: value, inSentence: true})
}

// isSourceText knows a call, a field and a file's name, which may follow any word.
func isSourceText(text string) bool {
	const longestExtension = len(".java")
	name, rest, _ := strings.Cut(text, "=")
	isField := isReadable(name) && (strings.Trim(rest, "=") != "" || name != text && !hasByte(name, isUpper))
	file, _, _ := strings.Cut(text, ":")
	extension := file[strings.LastIndexByte(file, '.')+1:]
	isFile := extension != file && len(extension) < longestExtension && isReadable(extension)
	return isField || isFile || strings.HasSuffix(text, ")") || strings.HasSuffix(text, "]")
}

// leadingWords stand between a name and its sign.
var leadingWords = wordsOf("for provided used given string")

const mostLeadingWords = 4

// findLaterValue masks the value in "API key provided: x9f2k1",
// `var token string = "x"` and SET PASSWORD FOR bob = 'x'.
func (f *finder) findLaterValue(kind nameKind, at int) {
	line := lineAfter(f.text, at)
	words := line[:lengthBefore(line, ":=")]
	sign := prefixAmong(line[len(words):], ": ", "= ")
	if sign == "" || !leadingWords.has(nameAt(line, 1)) || strings.Count(words, " ") > mostLeadingWords {
		return
	}
	value, isQuoted := valueAt(f.text, at+len(words)+len(sign))
	isAssigned := isQuoted && sign == "= "
	if isAssigned || looksRandom(f.slice(value)) && !isSourceText(f.slice(value)) {
		f.hideQuoted(kind, value)
	}
}

// findJoinedPasswords masks the password in a title that joins its words: test_login[password-x9f2k1].
func (f *finder) findJoinedPasswords() {
	const noun = "assword" // either case of its first letter
	for at := 0; ; {
		next := strings.Index(f.text[at:], noun)
		if next < 0 {
			return
		}
		at += next + len(noun)
		if !isOneOf(byteAt(f.text, at), "_-") {
			continue
		}
		value := span{at + 1, skipWhile(f.text, at+1, isAlphanumeric)}
		if hasByte(f.slice(value), isDigit) && looksRandom(f.slice(value)) && byteAt(f.text, value.to) != '.' {
			f.hideEverywhere(value)
		}
	}
}

// hideMentioned leaves a name such as that in `secret "db-login" not found`. A password can be any word.
func (f *finder) hideMentioned(kind nameKind, value span) {
	if kind != passwordName {
		kind = vagueName
	}
	f.hideQuoted(kind, value)
}

// findAfterScheme masks the credential in "Bearer x".
func (f *finder) findAfterScheme(scheme span) {
	const shortest = 8
	if byteAt(f.text, scheme.to) != ' ' || f.slice(scheme) == "basic" {
		return
	}
	value := bareValueAt(f.text, scheme.to+1)
	text := f.slice(value)
	isCredential := len(text) >= shortest && !isReadable(text) && !isPlaceholder(text)
	if isCredential && !isTechnicalTerm(text) && !isSourceText(text) {
		f.hideEverywhere(value)
	}
}
