package archive

import (
	"bytes"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// appendOutput keeps the start and the end of long output: a failure is usually reported last.
func appendOutput(output, more []byte) []byte {
	const half, gap = 4 << 10, "\n[…]\n"
	if output = append(output, more...); len(output) > maxText {
		// Cutting between lines leaves no part of a secret behind.
		head, tail := output[:half], output[len(output)-half:]
		head, tail = head[:max(0, bytes.LastIndexByte(head, '\n'))], tail[bytes.IndexByte(tail, '\n')+1:]
		return slices.Concat(head, []byte(gap), tail)
	}
	return output
}

// goError takes a test's output without the lines that frame it. The message
// is the panic if there is one, and else the last report with its continuation lines.
func goError(output string) *model.Error {
	var kept []string
	from, to, panicked := 0, 0, false
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\r\n")
		text := strings.TrimSpace(line)
		if text == "" || text == "FAIL" || strings.HasPrefix(text, "=== ") || strings.HasPrefix(text, "--- FAIL") || strings.HasPrefix(text, "--- SKIP") || strings.HasPrefix(text, "--- PASS") {
			continue
		}
		place, _, _ := strings.Cut(text, " ")
		switch at := len(kept); {
		case panicked:
		case strings.HasPrefix(text, "panic: "):
			from, to, panicked = at, at+1, true
		case at == 0 || strings.Contains(place, ".go:") && strings.HasSuffix(place, ":"):
			from, to = at, at+1
		case at == to && strings.HasPrefix(line, "        "):
			to++
		}
		kept = append(kept, strings.TrimPrefix(line, "    "))
	}
	return newError(strings.Join(kept[from:to], "\n"), strings.Join(kept, "\n"))
}

// goSkipReason is a skipped test's last report. The rest of its output is a log.
func goSkipReason(output string) *model.Error {
	detail := goError(output)
	if detail != nil {
		detail.Stack = ""
	}
	return detail
}
