package redact

import "strings"

const (
	keyHeader = "-----BEGIN"
	keyFooter = "-----END"
)

// keyEnd is where the private key ends whose header is at a position. A header
// with no key after it is only a mention, and gives that position.
func keyEnd(text string, header int) int {
	at := markerEnd(text, header+len(keyHeader))
	if !strings.Contains(text[header:at], "PRIVATE KEY") {
		return header
	}
	const mostStrays = 2 // such as a line number and pytest's E
	end, strays := header, 0
	for strays <= mostStrays {
		at = skipKeyGap(text, at)
		rest := text[at:]
		switch {
		case strings.HasPrefix(rest, keyFooter):
			if end == header && strays != 1 { // prose that names both markers
				return header
			}
			return markerEnd(text, at+len(keyFooter))
		case hasAnyPrefix(rest, "Proc-Type:", "DEK-Info:", "Version:", "Comment:"):
			at += lengthBefore(ahead(text, at), "\n\\")
			continue
		}
		piece := rest[:skipWhile(rest, 0, isBase64)]
		at += len(piece)
		switch {
		case piece == "" || byteAt(text, at) == '.' && isLetter(byteAt(text, at+1)):
			return end
		case commonWords.has(piece):
			return end
		case len(piece) >= shortestRandom && !isReadable(piece) && !isPath(piece):
			end, strays = at, 0
		case piece != "E" && !isNumber(piece):
			strays++
		}
	}
	return end
}

func markerEnd(text string, at int) int {
	label := skipWhile(ahead(text, at), 0, func(c byte) bool { return isUpper(c) || isDigit(c) || c == ' ' })
	dashes := prefixAmong(text[at+label:], "-----")
	return at + label + len(dashes)
}

// skipKeyGap skips what stands between a key's lines in a literal, a diff or a listing.
func skipKeyGap(text string, at int) int {
	for at < len(text) {
		gap := prefixAmong(text[at:], `\n`, `\r`, "+ ", "- ", "...")
		switch {
		case gap != "":
			at += len(gap)
		case isOneOf(text[at], " \t\n\"'`,|>\\"):
			at++
		case text[at] == '-' && isBase64(byteAt(text, at+1)):
			at++
		default:
			return at
		}
	}
	return at
}

func isBase64(c byte) bool { return isAlphanumeric(c) || isOneOf(c, "+/=") }
