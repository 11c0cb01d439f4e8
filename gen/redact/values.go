package redact

import (
	"cmp"
	"encoding/base64"
	"html"
	"net/url"
	"slices"
	"strings"
)

// shortestVariable is the length below which a variable's value would match ordinary text.
const shortestVariable = 6

// knownValue is a secret that is masked wherever it stands.
type knownValue struct {
	text string
	// wholeWord is set for a value that ordinary names could hold, as com.shop.CartTest holds "shop".
	wholeWord bool
}

// NewSecrets also masks the values of the secret-named variables in environ,
// and the passwords in any variable's addresses, plain or encoded.
func NewSecrets(environ []string) *Secrets {
	s := &Secrets{}
	var values []string
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		for _, password := range addressPasswords(value) {
			values = append(values, spellings(password)...)
		}
		if !isSecretVariable(name) {
			continue
		}
		for line := range strings.Lines(value) {
			line = strings.TrimSpace(line)
			if len(line) < shortestVariable || switchWords.has(line) {
				continue
			}
			s.formerValues = append(s.formerValues, line, url.QueryEscape(line), url.PathEscape(line))
			if !isTooCommonToHide(line) && !strings.HasPrefix(line, "-----") {
				values = append(values, spellings(line)...)
			}
		}
	}
	slices.Sort(values)
	s.known = knownValues(slices.Compact(values))
	slices.SortFunc(s.formerValues, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return s
}

// addressPasswords gives the passwords in a value such as DATABASE_URL's, as a driver would print them.
func addressPasswords(value string) (passwords []string) {
	f := finder{text: value}
	f.findAddresses()
	for _, password := range f.found {
		if decoded, err := url.PathUnescape(password); err == nil {
			password = decoded
		}
		// A plain word there is a local service's, and mostly the name of the project too.
		isWord := !hasByte(password, func(c byte) bool { return !isLower(c) && !isOneOf(c, "_-") })
		if len(password) >= shortestVariable && !isWord {
			passwords = append(passwords, password)
		}
	}
	return passwords
}

func isSecretVariable(name string) bool {
	return name != "PWD" && name != "OLDPWD" && SecretName(strings.ToUpper(name))
}

// isTooCommonToHide is true of a value that ordinary text is full of.
// Masking it there would garble the text, and give the value away.
func isTooCommonToHide(value string) bool {
	return isPlaceholder(value) || defaultPasswords.has(value) || commonWords.has(value)
}

var stringEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// spellings gives a value as URLs, string literals, markup and base64 would hold it.
func spellings(value string) []string {
	all := []string{
		value, url.QueryEscape(value), url.PathEscape(value), stringEscaper.Replace(value), html.EscapeString(value),
		base64.RawStdEncoding.EncodeToString([]byte(value)),
	}
	// Inside longer base64, a value has one of three spellings, less the digits that it shares with its neighbours.
	for shift := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, shift), value...))
		all = append(all, encoded[(shift*8+5)/6:(shift+len(value))*8/6])
	}
	return all
}

func knownValues(values []string) []knownValue {
	const longestWord = 16
	known := make([]knownValue, len(values))
	for i, value := range values {
		isWord := len(value) <= longestWord && isReadable(value)
		known[i] = knownValue{text: value, wholeWord: isWord || isNumber(value) || len(value) < shortestVariable}
	}
	return known
}

func (f *finder) findValues(values []knownValue) {
	for _, value := range values {
		for at := 0; ; {
			next := strings.Index(f.text[at:], value.text)
			if next < 0 {
				break
			}
			place := span{at + next, at + next + len(value.text)}
			if !value.wholeWord || f.standsAlone(place) {
				f.hide(place)
			}
			at = place.to
		}
	}
	if len(values) > 0 {
		f.findShortened(values)
	}
}

// standsAlone is false for a part of a longer word, a dotted name or a path.
func (f *finder) standsAlone(s span) bool {
	continues := func(next, beyond byte) bool {
		return isAlphanumeric(next) || next == '_' || isOneOf(next, `./\-`) && isAlphanumeric(beyond)
	}
	left := continues(byteAt(f.text, s.from-1), byteAt(f.text, s.from-2))
	right := continues(byteAt(f.text, s.to), byteAt(f.text, s.to+1))
	followsEscape := hasAnySuffix(f.text[:s.from], `\n`, `\t`, " -p", "%20", "%3D")
	precedesEscape := hasAnyPrefix(f.text[s.to:], `\n`, `\r`, `\t`)
	return (!left || followsEscape) && (!right || precedesEscape)
}

// findShortened masks what is left of a value whose middle or end a runner replaced with dots.
func (f *finder) findShortened(values []knownValue) {
	const dots, shortestPiece = "...", 5
	inPiece := func(c byte) bool { return c > ' ' && !isOneOf(c, `"'.:=<>()[]{},`) }
	for at := 0; ; {
		next := strings.Index(f.text[at:], dots)
		if next < 0 {
			return
		}
		head := span{skipBack(f.text, at+next, inPiece), at + next}
		at = skip(f.text, head.to, ".")
		tail := span{at, skipWhile(f.text, at, inPiece)}
		for _, value := range values {
			if head.to-head.from >= shortestPiece && strings.HasPrefix(value.text, f.slice(head)) {
				f.hide(head)
			}
			if tail.to-tail.from >= shortestPiece && strings.HasSuffix(strings.TrimRight(value.text, "="), f.slice(tail)) {
				f.hide(tail)
			}
		}
	}
}
