package cli

import (
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
)

// terminalWidth is zero unless w is a terminal.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || width <= 0 {
		return 80
	}
	return width
}

// printable keeps users' text from steering the terminal, or a CI's log.
func printable(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r == '\n' || r == '\t':
			return r
		case unicode.IsControl(r), r > 0x2000 && unicode.Is(unicode.Bidi_Control, r):
			return '\uFFFD'
		}
		return r
	}, text)
	if !strings.Contains(text, "::") && !strings.Contains(text, "##") {
		return text
	}
	// GitHub and Azure take these for commands.
	lines := strings.Split(strings.NewReplacer("##[", "## [", "##vso[", "## vso[").Replace(text), "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			lines[i] = strings.Replace(line, "::", ": :", 1)
		}
	}
	return strings.Join(lines, "\n")
}

func isPlainASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

func widthOf(text string) int {
	if isPlainASCII(text) {
		return len(text)
	}
	return runewidth.StringWidth(text)
}

func oneLine(text string) string {
	if isPlainASCII(text) && !strings.ContainsAny(text, ":#") {
		return text
	}
	if strings.ContainsAny(text, "\n\t") {
		text = strings.Join(strings.Fields(text), " ")
	}
	return printable(text)
}

var colours = map[string]string{"good": "32", "bad": "31", "warn": "33", "quiet": "2", "bold": "1", "code": "36"}

func (r *reading) coloured() bool {
	refused := r.getenv("NO_COLOR") != "" || r.getenv("TERM") == "dumb"
	return !refused && terminalWidth(r.Stdout) > 0
}

func paint(text, tone string, coloured bool) string {
	plain := !coloured || tone == ""
	if plain || text == "" {
		return text
	}
	return "\x1b[" + colours[tone] + "m" + text + "\x1b[0m"
}
