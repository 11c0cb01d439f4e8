package redact

import (
	"slices"
	"strings"
)

// nameKind is how surely a name announces a secret. Each kind is surer than the one before.
type nameKind uint8

const (
	plainName    nameKind = iota
	vagueName             // as often a label, such as stripe_key: its value must look random
	shortName             // also an ordinary word, such as pass: it counts only as the name of a field
	secretName            // a token or key, or what may hold one
	passwordName          // its value may be any word or number
)

var (
	// nouns end a name. They are whole words, or two words joined.
	nouns = kindsOf(map[nameKind]string{
		vagueName: "session signature hmac salt tokens",
		shortName: "pass pw pwd auth sid pat psk",
		secretName: `
			jwt dsn creds bearer csrf xsrf secrets cookies sessid sessionid sessionkey connectionstring connstr
			webhookurl keybase basicauth digestauth authheader apikeys accesskey secretkey privatekey privkey accountkey
			signingkey encryptionkey masterkey licensekey subscriptionkey authkey appkey clientkey sshkey hmackey`,
		passwordName: `
			passwords passcode storepass keypass dbpass dbpwd pin pincode otp totp cvv cvc mnemonic seedphrase
			recoverycode`,
	})
	// endings also count inside a word, as in PGPASSWORD and csrftoken.
	passwordEndings = []string{"password", "passwd", "passphrase"}
	secretEndings   = []string{
		"secret", "token", "credential", "credentials", "authorization", "cookie", "apikey", "secretkey", "accesskey",
		"privatekey", "sessionid", "sessid",
	}
	// qualifiers may follow a noun, as in password_confirmation.
	qualifiers = wordsOf(`
		again b base bytes confirm confirmation current digest encoded encrypted hash header hex new old pem plain
		plaintext prod raw repeat retype staging str string text val value verify`)
	// descriptions end the name of a variable that is about a secret, such as TOKEN_FILE, and holds none.
	descriptions = wordsOf(`
		file path dir url uri name id type length ttl expiry expired timeout source header count limit endpoint
		error invalid required missing policy enabled prefix field pattern regex arn`)
	// keyLabels come before "key" in the name of what is no secret.
	keyLabels = wordsOf(`
		cache step group project public primary foreign partition sort issue repo job unique duplicate index row object
		map hash range lookup storage translation message routing idempotency query config property meta enter shift
		ctrl alt test run build parent flag site publishable`)
	// tokenLabels do the same before "token", as in .NET's PublicKeyToken.
	tokenLabels = wordsOf("key cancellation cancel syntax metadata")
	// queryNames hold a secret in a URL's query, and something else elsewhere.
	queryNames = wordsOf("key sig signature x-amz-signature x-goog-signature code")
)

func kindsOf(lists map[nameKind]string) map[string]nameKind {
	kinds := map[string]nameKind{}
	for kind, list := range lists {
		for word := range strings.FieldsSeq(list) {
			kinds[word] = kind
		}
	}
	return kinds
}

// SecretName reports whether a variable, header or field of that name holds a secret.
func SecretName(name string) bool {
	kind := kindOf(name)
	isLoneWord := strings.EqualFold(name, "pass") || strings.EqualFold(name, "auth") || strings.EqualFold(name, "pat")
	return kind >= shortName && !isLoneWord
}

func kindOf(name string) nameKind {
	const longestName = 100
	var room [8]string
	name = name[max(len(name)-longestName, 0):]
	words := appendWords(room[:0], name)
	if len(words) == 0 {
		return plainName
	}
	kind := kindOfEnding(words)
	for stem := words; kind == plainName && len(stem) > 1 && qualifiers[stem[len(stem)-1]]; {
		stem = stem[:len(stem)-1]
		if kindOfEnding(stem) >= secretName {
			kind = kindOfEnding(stem)
		}
	}
	if kind < secretName && isSecretConstant(name, words) {
		return secretName
	}
	return kind
}

// isSecretConstant knows the names in capitals that are looser than fields are: STRIPE_KEY and TOKEN_FOR_CI.
func isSecretConstant(name string, words []string) bool {
	last := words[len(words)-1]
	if hasByte(name, isLower) || descriptions[last] {
		return false
	}
	if last == "key" && kindOfEnding(words) == vagueName {
		return true
	}
	return slices.Contains(words, "secret") || slices.Contains(words, "token") || slices.Contains(words, "password")
}

func kindOfEnding(words []string) nameKind {
	last := words[len(words)-1]
	switch {
	case last == "token" && len(words) > 1 && tokenLabels[words[len(words)-2]]:
		return plainName
	case hasAnySuffix(last, passwordEndings...):
		return passwordName
	case hasAnySuffix(last, secretEndings...):
		return secretName
	case len(words) == 1:
		return nouns[last]
	}
	previous := words[len(words)-2]
	kind := max(nouns[last], nouns[previous+last])
	switch {
	case last != "key" || kind != plainName:
		return kind
	case previous == "api":
		return secretName
	case keyLabels[previous]:
		return plainName
	}
	return vagueName
}

// appendWords splits a name at changes of case and at all but letters, and gives its words in lower case.
func appendWords(words []string, name string) []string {
	for at := 0; at < len(name); {
		if !isLetter(name[at]) {
			at++
			continue
		}
		end := wordEnd(name, at)
		words = append(words, strings.ToLower(name[at:end]))
		at = end
	}
	return words
}

// wordEnd is where the word that starts at a letter ends: APIKey is API and Key.
func wordEnd(name string, at int) int {
	end := skipWhile(name, at, isUpper)
	if end-at <= 1 {
		return skipWhile(name, end, isLower)
	}
	if isLower(byteAt(name, end)) {
		return end - 1
	}
	return end
}

// mentionsSecret reports whether any words of a text, such as a field's locator, name a secret.
func mentionsSecret(text string) bool {
	words := appendWords(nil, text)
	for i, word := range words {
		if kindOfEnding(words[:i+1]) >= secretName || word == "pwd" || word == "pw" || word == "pass" {
			return true
		}
	}
	return false
}
