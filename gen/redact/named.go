package redact

import (
	"strings"
	"sync"
)

// cues are the words, other than a secret's name, at which a rule starts. They are in lower case, without underscores.
var cues = func() map[string]func(*finder, span) {
	cues := map[string]func(*finder, span){}
	add := func(rule func(*finder, span), words string) {
		for word := range strings.FieldsSeq(words) {
			cues[word] = rule
		}
	}
	add((*finder).findRecordValue, "value content")
	add((*finder).findInserted, "values")
	add((*finder).findTyped, `
		fill type presssequentially sequentially sendkeys setvalue inserttext fillin typetext tohavevalue
		fillasync typeasync enter enters types`)
	add((*finder).findTextboxValue, "textbox")
	add((*finder).findAsserted, "tobe toequal tostrictequal isequalto")
	add((*finder).findLoginPassword, "login signin authenticate")
	add((*finder).findAfterScheme, "bearer basic")
	add((*finder).findIdentifiedBy, "identified")
	add((*finder).findExplained, "where")
	return cues
}()

// findNamed masks the values that a word beside them announces.
func (f *finder) findNamed() {
	endings, text := tellingEndings(), f.text
	for at := 0; at < len(text); {
		if !isNameByte(text[at]) {
			at++
			continue
		}
		word := span{at, at}
		for word.to < len(text) && isNameByte(text[word.to]) {
			word.to++
		}
		if endings.mayMatter(f.slice(word)) {
			f.inspect(word)
		}
		at = max(word.to, f.consumed)
	}
	f.findJoinedPasswords()
	if f.comparesSecret {
		f.findComparedValues()
	}
}

func (f *finder) inspect(word span) {
	name := f.slice(word)
	if name[0] == '-' {
		f.findShortOption(word)
	}
	rule := cues[strings.ReplaceAll(strings.ToLower(name), "_", "")]
	if rule != nil {
		rule(f, word)
	}
	kind := f.kindAt(word)
	if kind == plainName || f.isParserToken(word) {
		return
	}
	// The first form that fits is the one that the name stands in.
	_ = f.findField(word, kind) || // password = 'x'
		f.findOption(word, kind) || // --password x
		f.findElement(word, kind) || // <password>x</password>
		f.findEnclosed(word, kind) || // &lt;password&gt;x&lt;/password&gt;
		f.findArguments(word, kind) || // setPassword("x")
		f.findPair(word, kind) || // ('password', 'x')
		f.findMention(word, kind) // with password 'x'
}

// kindAt also knows names of two words, such as "API key", and those of a URL's query.
func (f *finder) kindAt(word span) nameKind {
	name := f.slice(word)
	before := byteAt(f.text, word.from-1)
	inQuery := isOneOf(before, "?&") && byteAt(f.text, word.to) == '='
	if inQuery && queryNames.has(name) {
		return secretName
	}
	kind := kindOf(name)
	mayEndName := strings.EqualFold(name, "key") || strings.EqualFold(name, "id") || strings.HasPrefix(name, "confirm")
	if kind != plainName || !mayEndName || !isOneOf(before, " .") {
		return kind
	}
	previous := nameBefore(f.text, word.from-1)
	joined := kindOf(f.text[word.from-1-len(previous) : word.to])
	if joined < secretName {
		return plainName
	}
	return joined
}

// parserWords come before "token" when it is a piece of source text.
var parserWords = wordsOf("unexpected unrecognized unrecognised illegal near offending extraneous")

func (f *finder) isParserToken(word span) bool {
	isToken := strings.EqualFold(f.slice(word), "token")
	return isToken && parserWords.has(nameBefore(f.text, max(word.from-1, 0)))
}

// hideQuoted masks the quoted value of a name, unless it is plainly no secret.
func (f *finder) hideQuoted(kind nameKind, value span) {
	text := f.slice(value)
	switch {
	case kind == plainName || kind == vagueName && !looksRandom(text):
	case isPlaceholder(text) || isComplaint(text) || isPath(text):
	default:
		f.hideEverywhere(value)
	}
}

// endingFilter has a bit for the last three letters of each word that can matter. It spares most words a look-up.
type endingFilter [1 << 15 / 64]uint64

var tellingEndings = sync.OnceValue(func() *endingFilter {
	filter := &endingFilter{}
	for _, words := range [][]string{passwordEndings, secretEndings, {"key", "id", "fill_in"}} {
		for _, word := range words {
			filter.add(word)
		}
	}
	addKeys(filter, nouns)
	addKeys(filter, qualifiers)
	addKeys(filter, queryNames)
	addKeys(filter, cues)
	return filter
})

func addKeys[V any](filter *endingFilter, words map[string]V) {
	for word := range words {
		filter.add(word)
	}
}

func (e *endingFilter) add(word string) {
	if len(word) >= 3 {
		code := endingCode(word)
		e[code/64] |= 1 << (code % 64)
		return
	}
	for before := range byte(32) {
		e.add(string([]byte{before}) + word)
	}
}

// endingCode keeps five bits of each byte, which drops letter case.
func endingCode(word string) (code uint) {
	for i := max(len(word)-3, 0); i < len(word); i++ {
		code = code<<5 | uint(word[i]&31)
	}
	return code
}

func (e *endingFilter) mayMatter(word string) bool {
	if word[0] == '-' {
		return len(word) > 1
	}
	end := len(word)
	for end > 0 && !isLetter(word[end-1]) {
		end--
	}
	if end < 2 {
		return false
	}
	code := endingCode(word[:end])
	isConstant := isUpper(word[end-1]) && strings.Contains(word, "_")
	return isConstant || e[code/64]&(1<<(code%64)) != 0
}
