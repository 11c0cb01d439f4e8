package redact

import "strings"

// valuesBelow gives the places of the values that follow a name whose line ends at its sign, as in YAML and dumps.
// Prose and source code end lines that way too, so a bare value must fill its line. It must also look random, unless
// the name fills its own line and the value is indented below it.
func (f *finder) valuesBelow(fd field) (places []int) {
	rest := ahead(f.text, fd.value)
	block := prefixAmong(rest, "|-", "|+", "|", ">-", ">+", ">")
	lineBreak := prefixAmong(rest[len(block):], "\n", `\n`, `\r\n`)
	if lineBreak == "" {
		return nil
	}
	before := lineBefore(f.text, fd.name.from)
	before = before[strings.LastIndex(lineBreak+before, lineBreak):]
	nameColumn := contentColumn(before)
	isKey := !strings.Contains(before[nameColumn:], " ")

	at := fd.value + len(block) + len(lineBreak)
	for line := range strings.SplitSeq(rest[at-fd.value:], lineBreak) {
		column := contentColumn(line)
		isNested := block != "" || isKey && column > nameColumn
		if isNested && strings.HasPrefix(line[column:], "value: ") {
			column += len("value: ")
		}
		isBlank := strings.TrimSpace(line) == ""
		if !isBlank {
			mayFollow := len(places) == 0 || isNested
			if !mayFollow || !f.isValueLine(fd, at+column, isNested) {
				break
			}
			places = append(places, at+column)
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
	switch {
	case value == "" || strings.HasPrefix(after, ":"):
		return false
	case isNested:
		mayHaveSpaces := fd.kind == passwordName && isAlphanumeric(value[0]) || authSchemes.has(value)
		return fillsLine || mayHaveSpaces && !strings.ContainsAny(strings.TrimRight(after, "="), "(:=")
	}
	isCode := strings.ContainsAny(value, "([:") || startsField(strings.TrimRight(value, "="))
	return fillsLine && looksRandom(value) && !isCode
}
