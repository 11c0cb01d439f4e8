package redact

import "strings"

// wordSet holds words in lower case.
type wordSet map[string]bool

func wordsOf(list string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// has ignores letter case.
func (s wordSet) has(word string) bool {
	const longestWord = 24
	return len(word) <= longestWord && s[strings.ToLower(word)]
}

var (
	// switchWords are values that say whether there is a secret, or of what type.
	switchWords = wordsOf(`
		true false null nil none undefined enabled disabled required default password secret postgres string`)
	// stateWords are other values that describe a secret, and are none.
	stateWords = wordsOf(`
		yes no on off ok n/a nan empty blank missing unset set present absent valid invalid expired revoked wrong
		incorrect short long weak strong optional redacted masked filtered hidden omitted token bearer basic include
		omit same-origin str any object unknown`)
	// defaultPasswords are masked beside their name, but are ordinary words elsewhere.
	defaultPasswords = wordsOf(`
		example admin administrator guest mysql mariadb mongo mongodb redis rabbitmq oracle elastic keycloak docker
		testing tests local localhost develop development production staging database dummy sample`)
	// complaints mark a message about a value.
	complaints = wordsOf(`
		required must should cannot can't invalid incorrect missing expired revoked blank empty failed error denied
		refused mismatch match unauthorized forbidden unauthenticated found short weak characters`)
	// commonWords start the sentences and expressions that follow a secret's name in errors and source code.
	commonWords = wordsOf(`
		a about access account after all already an and argument as assert at attempt authentication await bad because
		before body bool boolean broken but by bytes call can can't cannot certificate char check cipher client
		command config connect connection context could couldn't crypto data deadline decode dial did didn't does
		doesn't don't during element email end eof err error exception exec execute exit expect expects failure fails
		false fetch field file flag for forbidden format from function get got grant handle has have header here host
		http https i/o id if illegal in input instead insufficient int integer internal io is isn't issuer it json
		key lambda length load login lookup malformed may message method mismatch must name need needs network never
		new not number of one only open operation option or out panic parallel parameter parse path permission please
		port post print profile property provider put rate read remote request requires reset resource response
		result retry return returns rpc self server service should sign signature size socket stale stat status such
		syntax that the this time timeout tls to too try type unable unavailable unmarshal url use user username
		value verify want was when which while will with without write wrong you your`)
	// linkingWords may follow a value in a sentence, so they do not show that it is a word.
	linkingWords = wordsOf("and as at for from in is on to using was with")
	// authSchemes come before the credential in an Authorization header.
	authSchemes = wordsOf("bearer basic digest token negotiate ntlm apikey api-key oauth bot ssws aws4-hmac-sha256")
	// technicalTerms are words although digits follow them, as in sha256.
	technicalTerms = wordsOf(`
		aes argon base ed es float hs http int ipv md oauth pbkdf pkcs ps rfc rs rsa sha tls uint utf uuid v x`)
)

// isPlaceholder reports whether a value stands for a secret, or says that there is none.
func isPlaceholder(value string) bool {
	const longestPunctuation = 3
	switch {
	case strings.Trim(value, "*xX.•#_- ") == "":
		return true
	case len(value) <= longestPunctuation && !hasByte(value, isAlphanumeric):
		return true
	case len(value) == len("%s") && value[0] == '%':
		return true
	}
	inner := strings.Trim(value, "$%#{}<>[]() ")
	isBracketed := isOneOf(value[len(value)-1], "}>]%") && isOneOf(value[0], "$%#{<[")
	isVariable := value[0] == '$' && (!hasByte(inner, isLower) || kindOf(inner) != plainName)
	if (isBracketed || isVariable) && isReadable(inner) {
		return true
	}
	return switchWords.has(inner) || stateWords.has(inner)
}

// isReadable reports whether a text is made of words, as a name or a phrase is.
func isReadable(text string) bool {
	const longestText, longestWord = 80, 15
	if len(text) > longestText {
		return false
	}
	letters, words := 0, 0
	for at := 0; at < len(text); {
		if isOneOf(text[at], " _-./'") {
			at++
			continue
		}
		if !isLetter(text[at]) {
			return false
		}
		end := wordEnd(text, at)
		if end-at > longestWord {
			return false
		}
		letters += end - at
		words++
		at = end
	}
	// Random letters change case every two or so.
	return words > 0 && (words <= 2 || letters >= 3*words)
}

// shortestRandom is the length from which a value can be told from a word or a code.
const shortestRandom = 6

// looksRandom reports whether a value is unlike any word, number, path or label such as order-42.
func looksRandom(value string) bool {
	isText := strings.ContainsAny(value, " \n") || strings.Contains(value, "://") || isPath(value)
	if len(value) < shortestRandom || isText || !hasByte(value, isLetter) {
		return false
	}
	for piece := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune("_-./:,", r) }) {
		isForeignWord := !hasByte(piece, isDigit) && hasByte(piece, func(c byte) bool { return c > '~' })
		isWord := isReadable(piece) || isTechnicalTerm(piece) || isForeignWord
		if len(piece) > 3 && !isWord && !isNumber(piece) {
			return true
		}
	}
	return false
}

func isTechnicalTerm(word string) bool {
	const longestEnding = len("64url")
	letters := skipWhile(word, 0, isLetter)
	return technicalTerms.has(word[:letters]) && len(word)-letters <= longestEnding
}

// isPath is false for base64 that happens to start with a slash.
func isPath(value string) bool {
	if len(value) > window || !hasAnyPrefix(value, "/", "./", "../", "~/") && !hasDrive(value) {
		return false
	}
	likeBase64 := hasByte(value, isUpper) && hasByte(value, isDigit) && !strings.ContainsAny(value, `.\`)
	return !likeBase64
}

// isCommonWord knows the words of error messages, by a list and by their endings.
func isCommonWord(word string) bool {
	if commonWords.has(word) || complaints.has(word) {
		return true
	}
	return isReadable(word) && hasAnySuffix(word, "ed", "ing", "tion", "able", "ly", "Error")
}

// isComplaint reports whether a quoted value is a message about a secret, as in {"password": "must not be empty"}.
func isComplaint(value string) bool {
	if len(value) > window || !strings.Contains(value, " ") {
		return false
	}
	complains := false
	for word := range strings.FieldsSeq(value) {
		word = strings.Trim(word, ".,:!")
		if looksRandom(word) {
			return false
		}
		complains = complains || complaints.has(word)
	}
	return complains
}
