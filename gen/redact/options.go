package redact

import "strings"

// shortOption is a one-letter option that takes a password in some programs, and anything in others.
type shortOption struct {
	flag     string
	programs []string // each is words that the command has before the option
	joined   bool     // the value must follow without a space
}

var shortOptions = []shortOption{
	{flag: "-p", programs: []string{"mysql", "mariadb", "7z", "unrar"}, joined: true},
	{flag: "-p", programs: []string{
		"sshpass", "mongosh", "mongodump", "mongorestore", "cqlsh", "docker login", "podman login", "az login",
		"oc login", "cf login", "registry login",
	}},
	{flag: "-P", programs: []string{"sqlcmd", "zip", "mosquitto_", "ipmitool"}},
	{flag: "-a", programs: []string{"redis-cli", "valkey-cli"}},
	{flag: "-w", programs: []string{"ldapsearch", "ldapadd", "ldapmodify"}},
}

// A command goes on in the next line after these. The second is the first inside a string literal.
const (
	continuation        = "\\\n"
	escapedContinuation = `\\\n`
)

// findOption masks the argument after --password, on a command line or in a list of arguments.
func (f *finder) findOption(option span, kind nameKind) bool {
	if f.text[option.from] != '-' {
		return false
	}
	value, ok := f.argumentAfter(option)
	name := strings.TrimLeft(f.slice(option), "-")
	isUsage := strings.EqualFold(strings.ReplaceAll(name, "-", "_"), f.slice(value))
	if ok && !isUsage && !strings.HasPrefix(name, "no-") {
		f.hideQuoted(kind, value)
	}
	return true
}

// argumentAfter is false if another option follows, or the rest of a sentence.
func (f *finder) argumentAfter(option span) (span, bool) {
	end := option.to + len(quoteAt(f.text, option.to))
	at := f.skipToNextItem(end + len(prefixAmong(f.text[end:], ",")))
	if strings.HasPrefix(f.text[at:], continuation) {
		at = f.skipToNextItem(at + len(`\`))
	} else if strings.HasPrefix(f.text[at:], escapedContinuation) {
		at = skip(f.text, at+len(escapedContinuation), " \t")
	}
	if at == end || byteAt(f.text, end) == '\n' {
		return span{}, false
	}
	value, isQuoted := valueAt(f.text, at)
	text := f.slice(value)
	isOption := strings.HasPrefix(text, "-") || !isQuoted && f.text[at-1] == '-' // its dashes may have passed for a diff's
	return value, !isOption && (isQuoted || !isCommonWord(text))
}

// findShortOption masks the password in mysql -px and curl -u bob:x.
func (f *finder) findShortOption(word span) {
	name := f.slice(word)
	if name == "-u" || name == "--user" || name == "--proxy-user" {
		f.findUserOption(word)
		return
	}
	for _, option := range shortOptions {
		if !strings.HasPrefix(name, option.flag) || !option.appliesTo(behind(f.text, word.from)) {
			continue
		}
		value, ok := f.argumentAfter(word)
		standsApart := name == option.flag && (ok || byteAt(f.text, word.to) == ' ')
		if !standsApart {
			value, _ = valueAt(f.text, word.from+len(option.flag))
			ok = !commonWords.has(name[1:])
		}
		isPorts := strings.Contains(f.slice(value), ":") && !hasByte(f.slice(value), isLetter)
		if ok && !isPorts && (!standsApart || !option.joined) {
			f.hideQuoted(passwordName, value)
			f.consumed = value.to
			return
		}
	}
}

func (o shortOption) appliesTo(before string) bool {
	before = strings.ReplaceAll(before, continuation, " ")
	command := before[strings.LastIndexAny(before, "&|\n")+1:]
	for _, program := range o.programs {
		first, second, _ := strings.Cut(program, " ")
		_, rest, ok := strings.Cut(command, first)
		if ok && strings.Contains(rest, second) {
			return true
		}
	}
	return false
}

// findUserOption leaves docker's -u 1000:1000.
func (f *finder) findUserOption(option span) {
	value, ok := f.argumentAfter(option)
	if byteAt(f.text, option.to) == '=' {
		value, _ = valueAt(f.text, option.to+1)
		ok = true
	}
	user, password, _ := strings.Cut(f.slice(value), ":")
	isOwner := isNumber(user) || user == password || strings.HasPrefix(password, "//")
	if ok && !isOwner && !isPlaceholder(password) {
		f.hide(value)
		f.remember(password)
	}
	f.consumed = value.to
}
