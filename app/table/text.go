package table

import "strings"

// Either chooses between two words.
func Either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// Plural is a count with its noun.
func Plural[N Integer](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return FormatCount(n) + " " + noun
}

// FirstLine is the first line that is not blank, cut to a length for a list.
func FirstLine(text string) string {
	const maxRunes = 240
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	runes := 0
	for i := range line {
		runes++
		if runes > maxRunes {
			return line[:i] + "…"
		}
	}
	return strings.TrimSpace(line)
}

// Gist is the start of an error on one line.
// Its first line alone often says too little, as in "expect(received).toBe(expected)".
func Gist(text string) string {
	const mostLines = 4
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		stackBegins := len(lines) > 0 && strings.HasPrefix(line, "at ")
		if stackBegins || len(lines) == mostLines {
			break
		}
		if line != "" {
			lines = append(lines, line)
		}
	}
	return FirstLine(strings.Join(lines, " "))
}

// OutOf states a rate's numerator and denominator.
func OutOf(part, whole int, what string) string {
	if part < 0 || whole < 0 {
		return ""
	}
	return FormatCount(part) + " of " + FormatCount(whole) + " " + what
}

// Words turns a stored name such as timed_out into words.
func Words(name string) string { return strings.ReplaceAll(name, "_", " ") }

// Capital begins one of testlore's own words with a capital letter.
func Capital(word string) string {
	return strings.ToUpper(word[:min(len(word), 1)]) + word[min(len(word), 1):]
}
