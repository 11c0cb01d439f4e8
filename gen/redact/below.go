package redact

import (
	"regexp"
	"strings"
)

// findBelow masks the values on the lines after a field's sign, and reports whether there are any.
func (f *finder) findBelow(fd field) bool {
	places := f.valuesBelow(fd)
	fd.spaced = true
	fd.below = true
	for _, place := range places {
		fd.value = place
		f.findValue(fd)
	}
	return places != nil
}

// yamlHeader is what YAML allows between a sign and a value below it: an anchor, a tag, a block's mark and a comment.
var yamlHeader = regexp.MustCompile(`^(?:[&!][!\w-]+ *)*([|>][-+\d]{0,2})? *(?:# [^\n\\]*)?`)

// valuesBelow gives the places of the values that follow a name whose line ends at its sign, as in YAML and dumps.
// Prose and source code end lines that way too, so a bare value must fill its line. It must also look random, unless
// the name fills its own line and the value is indented below it.
func (f *finder) valuesBelow(fd field) (places []int) {
	rest := ahead(f.text, fd.value)
	header, block := "", ""
	if isOneOf(byteAt(rest, 0), "&!|>#") {
		match := yamlHeader.FindStringSubmatch(rest)
		header, block = match[0], match[1]
	}
	lineBreak := prefixAmong(rest[len(header):], "\n", `\n`, `\r\n`)
	if lineBreak == "" {
		return nil
	}
	before := lineBefore(f.text, fd.name.from)
	before = before[strings.LastIndex(lineBreak+before, lineBreak):]
	nameColumn := contentColumn(before)
	isKey := !fd.inSentence && !strings.Contains(before[nameColumn:], " ")

	at := fd.value + len(header) + len(lineBreak)
	for line := range strings.SplitSeq(rest[at-fd.value:], lineBreak) {
		column := contentColumn(line)
		isNested := block != "" || isKey && column > nameColumn
		if isNested && strings.HasPrefix(line[column:], "value: ") {
			column += len("value: ")
		}
		isBlank := strings.TrimSpace(line) == ""
		isComment := block == "" && strings.HasPrefix(line[column:], "# ")
		switch {
		case isBlank:
		case isComment: // it may be a value that was commented out
			column = skip(line, column, "# ")
			if f.isValueLine(fd, at+column, false) {
				places = append(places, at+column)
			}
		case (len(places) == 0 || isNested) && f.isValueLine(fd, at+column, isNested):
			places = append(places, at+column)
		default:
			return places
		}
		at += len(line) + len(lineBreak)
	}
	return places
}

// contentColumn passes a line's indentation, a list's dash, and what a runner puts before source or a diff.
func contentColumn(line string) int {
	at := skip(line, len(prefixAmong(line, "E ")), " \t+->|")
	number := skipWhile(line, at, isDigit)
	if strings.HasPrefix(line[number:], " |") {
		return skip(line, number+len(" |"), " \t-")
	}
	return at
}

func (f *finder) isValueLine(fd field, at int, isNested bool) bool {
	if quoted, ok := literalAt(f.text, at); ok {
		return byteAt(f.text, quoted.end) != ':'
	}
	line := lineAfter(f.text, at)
	value := line[:bareValueAt(line, 0).to]
	after := strings.TrimLeft(line[len(value):], " \t,;")
	fillsLine := after == "" || hasAnyPrefix(after, "#", `\n`, `\r`, `"`, "'")
	isCode := strings.ContainsAny(value, "([:") || startsField(strings.TrimRight(value, "="))
	isRandom := looksRandom(value) && !isCode
	switch {
	case value == "" || strings.HasPrefix(after, ":"):
		return false
	case isNested:
		mayHaveSpaces := fd.kind == passwordName && isAlphanumeric(value[0]) || authSchemes.has(value)
		hasRemark := isRandom && strings.HasPrefix(after, "(")
		return fillsLine || hasRemark || mayHaveSpaces && !strings.ContainsAny(strings.TrimRight(after, "="), "(:=")
	}
	return fillsLine && isRandom
}
