package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// shape is a kind of token: how it starts, and a pattern for the rest.
type shape struct {
	prefix  string
	rest    func() *regexp.Regexp
	midWord bool // the prefix is telling enough to count inside a word
}

func anywhere(rest, prefixes string) []shape    { return shapesOf(rest, prefixes, true) }
func atWordStart(rest, prefixes string) []shape { return shapesOf(rest, prefixes, false) }

func shapesOf(rest, prefixes string, midWord bool) []shape {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + rest + `)`) })
	var shapes []shape
	for prefix := range strings.FieldsSeq(prefixes) {
		shapes = append(shapes, shape{prefix, compiled, midWord})
	}
	return shapes
}

func allShapes() []shape {
	return slices.Concat(
		anywhere(`\w{20,}`, "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ AGE-SECRET-KEY-1"),
		anywhere(`[\w.-]{19,}\w`, `
			glpat- glptt- gldt- glrt- glcbt- glft- glffct- glimt- gloas- glsoat- glagent- GR1348941
			dckr_pat_ dckr_oat_ GOCSPX- ya29. pypi-AgE ATATT3 pscale_tkn_ pscale_pw_ pscale_oauth_ dt0c01.`),
		anywhere(`[A-Z0-9]{16,}`, "AKIA ASIA"),
		anywhere(`[\w-]{30,}`, "AIza"),
		anywhere(`\d[\w-]{9,}`, "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-"),
		anywhere(`[\w-]{8,}\.[\w-]{8,}\.[\w-]*`, "eyJ"),
		anywhere(`[\w/@-]{16,}`, `
			hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/
			discord.com/api/webhooks/ webhook.office.com/webhookb2/`),
		atWordStart(`[A-Za-z0-9]{16,}`, "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_"),
		atWordStart(`(?:proj|ant|svcacct|admin|or-v1)-[\w-]{20,}|[A-Za-z0-9]{32,}`, "sk-"),
		atWordStart(`[A-Za-z0-9]{30,}`, `
			npm_ hf_ api_org_ shpat_ shpss_ shpca_ shppa_ dop_v1_ doo_v1_ dor_v1_ nfp_ bkua_ sqp_ squ_ sqa_ lin_api_
			ntn_ pplx- gsk_ pnu_ pul- rubygems_ rdme_ sntryu_ sgp_ sbp_ CLOJARS_ dp.pt. dp.st. AKCp cmVmd`),
		anywhere(`[a-fA-F0-9]{32,}`, "tlk_"),
		atWordStart(`[a-f0-9]{32}\b`, "dapi SK"),
		atWordStart(`[\w-]{24,}`, "hvs. hvb. sq0atp- sq0csp- PMAK- xkeysib- glsa_ HRKU- NRAK- sha256~ fo1_"),
		atWordStart(`[A-Za-z0-9+/]{32,}[\w+/=]*`, "glc_ sntrys_ ops_eyJ eyJrIjoi fm2_ ABSK"),
		atWordStart(`[\w-]{16,}\.[\w-]{16,}`, "SG."),
	)
}

// shapeIndex lets a text be scanned once, with patterns run only where a prefix matches.
type shapeIndex struct {
	byFirst [256][]shape
	seconds [256]uint64 // by a prefix's first byte, a bit for its second
}

var shapes = sync.OnceValue(func() *shapeIndex {
	index := &shapeIndex{}
	for _, s := range append(allShapes(), shape{prefix: keyHeader}) {
		first := s.prefix[0]
		index.byFirst[first] = append(index.byFirst[first], s)
		index.seconds[first] |= 1 << (s.prefix[1] % 64)
	}
	return index
})

// findTokens masks the tokens of well-known services, and private keys.
func (f *finder) findTokens() {
	index, text := shapes(), f.text
	var missed map[string]int // by prefix, the end of a word that need not be searched for it again
	for at := 0; at+1 < len(text); at++ {
		if index.seconds[text[at]]&(1<<(text[at+1]%64)) == 0 {
			continue
		}
		for _, s := range index.byFirst[text[at]] {
			fits := s.midWord || s.prefix == keyHeader || startsWord(text, at)
			if !fits || !strings.HasPrefix(text[at:], s.prefix) {
				continue
			}
			if at < missed[s.prefix] {
				continue
			}
			end := s.end(text, at)
			if end > at {
				f.hide(span{at, end})
				at = end - 1
				break
			}
			if missed == nil {
				missed = map[string]int{}
			}
			missed[s.prefix] = skipWhile(text, at, isNameByte)
		}
	}
}

// startsWord is also true after an escape such as \n or %20.
func startsWord(text string, at int) bool {
	return !isAlphanumeric(byteAt(text, at-1)) || byteAt(text, at-2) == '\\' || byteAt(text, at-3) == '%'
}

// end is where the token ends whose prefix is at a position, or that position if it is none.
func (s shape) end(text string, at int) int {
	if s.prefix == keyHeader {
		return keyEnd(text, at)
	}
	rest := at + len(s.prefix)
	match := s.rest().FindStringIndex(text[rest:])
	if match == nil {
		return at
	}
	return rest + match[1]
}
