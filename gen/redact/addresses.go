package redact

import "strings"

// findAddresses masks the credentials in URLs and in the addresses of databases.
func (f *finder) findAddresses() {
	if !strings.Contains(f.text, "@") {
		return
	}
	f.findURLUsers()
	for at := 0; ; at++ {
		next := strings.IndexByte(f.text[at:], '@')
		if next < 0 {
			return
		}
		at += next
		f.findDatabasePassword(at)
	}
}

// findURLUsers masks the user too, since a token may stand in its place.
func (f *finder) findURLUsers() {
	const longestUser = 4 << 10
	for at := 0; ; {
		next := strings.Index(f.text[at:], "://")
		if next < 0 {
			return
		}
		at += next + len("://")
		address, _, _ := strings.Cut(f.text[at:min(len(f.text), at+longestUser)], "://")
		user := userOf(address[:lengthBefore(address, " \t\n\"<>")])
		if user == "" || user == "git" {
			continue
		}
		f.hide(span{at, at + len(user)})
		_, password, _ := strings.Cut(user, ":")
		f.remember(password)
	}
}

// userOf gives the user and password of a URL without its scheme.
func userOf(address string) string {
	host := address[:lengthBefore(address, "/?#")]
	end := strings.LastIndexByte(host, '@')
	// A password may hold a slash, and a port is digits alone.
	_, port, _ := strings.Cut(host, ":")
	startsPassword := port != "" && !isNumber(port) && host[0] != '['
	if end < 0 && startsPassword {
		end = strings.IndexByte(address, '@')
	}
	return address[:max(end, 0)]
}

// findDatabasePassword masks the password before the @ of user:x@tcp(db), user:x@db:5432 or Oracle's user/x@db.
func (f *finder) findDatabasePassword(sign int) {
	host := ahead(f.text, sign+1)
	line := lineBefore(f.text, sign)
	user := line[strings.LastIndexAny(line, " \t\"'`")+1:]
	separator := ":"
	switch {
	case strings.Contains(user, "jdbc:oracle:") || strings.Contains(line, "sqlplus"):
		separator = "/"
	case strings.Contains(user, "://") || strings.Contains(user, "::"):
		return
	case !hasAnyPrefix(host, "tcp(", "tcp6(", "unix(", "cloudsql(") && !startsWithHostAndPort(host):
		return
	}
	_, password, _ := strings.Cut(user, separator)
	if !isPlaceholder(password) {
		f.hideEverywhere(span{sign - len(password), sign})
	}
}

// startsWithHostAndPort is false for an image's sha256:1a2b and a stack frame's cart.js:12:3.
func startsWithHostAndPort(text string) bool {
	colon := skipWhile(text, 0, func(c byte) bool { return isNameByte(c) || c == '.' })
	if colon == 0 || byteAt(text, colon) != ':' {
		return false
	}
	end := skipWhile(text, colon+1, isDigit)
	isPosition := byteAt(text, end) == ':' && isDigit(byteAt(text, end+1))
	return end-colon > 2 && !isLetter(byteAt(text, end)) && !isPosition
}
