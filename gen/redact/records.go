package redact

import "strings"

var (
	// labelKeys are the fields of a record that say what its value is.
	labelKeys = wordsOf("name key type id header field autocomplete placeholder aria-label")
	// cookieKeys show that a record is a cookie, whatever its name.
	cookieKeys = wordsOf("httponly samesite")
)

// findRecordValue masks the value in {"name": "X-Api-Key", "value": "x"},
// <input type="password" value="x"> or a cookie.
func (f *finder) findRecordValue(word span) {
	fd, ok := signAfter(f.text, word)
	if !ok {
		return
	}
	fd.kind = kindOfRecord(recordAround(f.text, word))
	if fd.kind == plainName {
		return
	}
	if quoted, ok := literalAt(f.text, fd.value); ok {
		f.hideQuoted(fd.kind, quoted.span)
		return
	}
	f.findBareValue(fd)
}

// recordAround gives the object or tag that holds a word, with the name of its type.
// Outside any, as in YAML, it gives the word's line and the one before.
func recordAround(text string, word span) string {
	before, after := behind(text, word.from), ahead(text, word.to)
	open := lastOpener(before)
	if open < 0 {
		line := lineBefore(text, word.from)
		previous := lineBefore(text, max(word.from-len(line)-1, 0))
		return text[max(word.from-len(line)-len(previous)-1, 0):word.to]
	}
	stops := "{}])"
	if before[open] == '<' {
		stops = "<>"
	}
	start := word.from - len(before) + skipBack(before, open, isNameByte)
	return text[start : word.to+lengthBefore(after, stops)]
}

// lastOpener finds the bracket that is still open at the end of a text, since the last object closed.
func lastOpener(text string) int {
	depth := 0
	for at := len(text) - 1; at >= 0; at-- {
		switch text[at] {
		case '}':
			return -1
		case '{', '<':
			return at
		case ')', ']':
			depth++
		case '(', '[':
			if depth == 0 {
				return at
			}
			depth--
		}
	}
	return -1
}

func kindOfRecord(record string) nameKind {
	kind := plainName
	hasScope := strings.Contains(record, "domain") && strings.Contains(record, "path")
	if hasScope || strings.HasSuffix(nameAt(record, 0), "Cookie") {
		kind = secretName
	}
	for at := 0; at < len(record); at++ {
		key := span{at, skipWhile(record, at, isNameByte)}
		at = key.to
		name := record[key.from:key.to]
		if len(name) < len("id") {
			continue
		}
		fd, ok := signAfter(record, key)
		switch {
		case ok && cookieKeys.has(name):
			kind = max(kind, secretName)
		case ok && labelKeys.has(name):
			label, _ := valueAt(record, fd.value)
			kind = max(kind, kindOfLabel(record[label.from:label.to]))
		}
	}
	return kind
}

// kindOfLabel takes a short name, such as a test's "should pass", for a vague one.
func kindOfLabel(label string) nameKind {
	kind := kindOf(label)
	if kind == shortName && strings.Contains(label, " ") {
		return vagueName
	}
	return kind
}

// findElement masks the text of <password>x</password> and <entry key="db.password">x</entry>.
func (f *finder) findElement(name span, kind nameKind) bool {
	before := lineBefore(f.text, name.from)
	open := strings.LastIndexAny(before, "<>")
	if open < 0 || before[open] == '>' {
		return false
	}
	inTag := before[open+1:]
	isTagName := inTag == "" || inTag == nameAt(inTag, 0)+":"
	label := strings.TrimRightFunc(inTag, func(r rune) bool { return r != '=' })
	isLabelled := hasAnySuffix(label, " key=", " name=") && quoteAt(f.text, name.to) != ""
	if !isTagName && !isLabelled {
		return false
	}
	from := name.to + lengthBefore(ahead(f.text, name.to), "<>\n")
	if byteAt(f.text, from) != '>' || f.text[from-1] == '/' {
		return false
	}
	from++
	closer := "</"
	from += len(prefixAmong(f.text[from:], "<value>", "<string>"))
	if strings.HasPrefix(f.text[from:], "<![CDATA[") {
		from += len("<![CDATA[")
		closer = "]]>"
	}
	to := from + lengthBefore(f.text[from:], closer[:1]+"<")
	isCut := to == len(f.text) && looksRandom(f.text[from:to])
	if isCut || strings.HasPrefix(f.text[to:], closer) {
		from = skip(f.text[:to], from, " \t\n")
		f.hideQuoted(kind, span{from, from + len(strings.TrimRight(f.text[from:to], " \t\n"))})
	}
	return true
}

// enclosures are what stands after a name and after its value, in escaped markup and in a multipart form.
var enclosures = [][2]string{{"&gt;", "&lt;/"}, {`\u003e`, `\u003c/`}, {"\"\n\n", "\n--"}, {`"\r\n\r\n`, `\r\n--`}}

// findEnclosed masks the value in an enclosure.
func (f *finder) findEnclosed(name span, kind nameKind) bool {
	for _, enclosure := range enclosures {
		rest, ok := strings.CutPrefix(ahead(f.text, name.to), enclosure[0])
		if !ok {
			continue
		}
		value, _, ok := strings.Cut(rest, enclosure[1])
		if ok && !strings.Contains(value, "\n") && !strings.Contains(value, enclosure[0]) {
			from := name.to + len(enclosure[0])
			f.hideQuoted(kind, span{from, from + len(value)})
			return true
		}
	}
	return false
}
