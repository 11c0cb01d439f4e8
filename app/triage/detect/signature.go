package detect

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	signatureLines = 3
	signatureBytes = 240
	scannedBytes   = 2048
)

// Signature is what failures with one cause have in common: the first lines of
// a message, up to its stack trace, with the parts that vary masked.
func Signature(message string) string {
	message = clip(pastTraceback(strings.TrimSpace(message)), scannedBytes)
	lines := make([]string, 0, signatureLines)
	for line := range strings.Lines(message) {
		line = strings.TrimSpace(line)
		ends := len(lines) == signatureLines || len(lines) > 0 && beginsTrace(line)
		if ends {
			break
		}
		if line != "" {
			lines = append(lines, line)
		}
	}
	m := masker{out: make([]byte, 0, signatureBytes+32), lines: lines}
	for i, line := range lines {
		if i > 0 {
			m.out = append(m.out, '\n')
		}
		m.addLine(line)
	}
	if len(m.out) > signatureBytes {
		return clip(string(m.out), signatureBytes) + "…"
	}
	return string(m.out)
}

const tracebackHeading = "Traceback (most recent call last):"

// pastTraceback gives the exception of a message that begins with a Python traceback, which puts it
// last: at the first line that is not indented, after the last heading. Other messages stay whole.
func pastTraceback(message string) string {
	if !strings.HasPrefix(message, tracebackHeading) {
		return message
	}
	_, rest, _ := strings.Cut(message[strings.LastIndex(message, tracebackHeading):], "\n")
	lastFrame := message
	for line := range strings.Lines(rest) {
		text := strings.TrimSpace(line)
		isFrame := strings.HasPrefix(text, `File "`)
		indented := isBlank(line[0])
		switch {
		case isFrame:
			lastFrame = rest // all that tells two tracebacks apart if their ends were cut off
		case !indented:
			return rest
		}
		rest = rest[len(line):]
	}
	return lastFrame
}

func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

var traceStarts = []string{"at ", `File "`, "goroutine ", "Call log:", "Stack trace:", "Traceback "}

func beginsTrace(line string) bool {
	return slices.ContainsFunc(traceStarts, func(start string) bool { return strings.HasPrefix(line, start) })
}
