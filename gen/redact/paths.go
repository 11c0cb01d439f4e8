package redact

import "strings"

// ciWorkspaces are where CI services and common images check code out. A * is any one folder.
var ciWorkspaces = []string{
	"home/runner/work/*/*", "users/runner/work/*/*", "__w/*/s", "__w/*/*", "github/workspace", ":/a/*/s", ":/a/*/*",
	"home/*/*/_work/*/s", "home/*/*/_work/*/*", "home/*/_work/*/*", "home/vsts/work/*/s", "builds/*/*",
	"var/lib/jenkins/workspace/*", "var/jenkins_home/workspace/*",
	"home/jenkins/agent/workspace/*", "home/jenkins/workspace/*",
	"home/circleci/*", "root/project", "var/lib/buildkite-agent/builds/*/*/*", "buildkite/builds/*/*/*",
	"home/travis/build/*/*", "opt/atlassian/pipelines/agent/build", "usr/src/app",
}

var homeFolders = []string{
	"home/*", "users/*", ":/users/*", ":/documents and settings/*", "mnt/*/users/*", "var/home/*", "root",
}

// WorkspaceLength is the length of the well-known CI workspace that an absolute path starts with, or 0.
func WorkspaceLength(path string) int { return matchAny(path, ciWorkspaces) }

// HomeLength is the length of the home folder that an absolute path starts with, or 0.
func HomeLength(path string) int { return matchAny(path, homeFolders) }

func matchAny(path string, layouts []string) int {
	for _, layout := range layouts {
		length := match(path, layout)
		if length > 0 {
			return length
		}
	}
	return 0
}

// match compares folder by folder, ignoring case and the kind of separator.
// A layout that starts with ":" is on any Windows drive. A separator must follow it.
func match(path, layout string) int {
	layout, onDrive := strings.CutPrefix(layout, ":/")
	if hasDrive(path) != onDrive {
		return 0
	}
	at, nameEnds := 0, "/\\\n\"': \t"
	if onDrive {
		at = len("C:")
		nameEnds = "/\\\n\"':" // Windows user names hold spaces
	}
	for want := range strings.SplitSeq(layout, "/") {
		start := skip(path, at, separators)
		at = start + len(want)
		if want == "*" {
			at = start + lengthBefore(path[start:], nameEnds)
		} else if at > len(path) || !strings.EqualFold(path[start:at], want) {
			return 0
		}
		if !isSeparator(byteAt(path, at)) {
			return 0
		}
	}
	return at
}

const separators = `/\`

func isSeparator(c byte) bool { return c == '/' || c == '\\' }

func hasDrive(path string) bool {
	return len(path) > 2 && path[1] == ':' && isSeparator(path[2]) && isAlphanumeric(path[0])
}

// IsAbsolute reports whether path is absolute on any system.
func IsAbsolute(path string) bool { return path != "" && isSeparator(path[0]) || hasDrive(path) }

// Paths rewrites the absolute paths in text.
type Paths struct {
	Roots []string // workspaces, with forward slashes; paths in them become relative
	Home  string   // becomes ~
	// AnyHome does the same for every /home/NAME/ and /Users/NAME/, which in a title could be a route.
	AnyHome bool
}

// Relative rewrites text.
func (p Paths) Relative(text string) string {
	e := editor{text: text}
	for at := 0; at < len(text); at++ {
		next := strings.IndexAny(text[at:], separators)
		if next < 0 {
			break
		}
		at += next
		from, start, ok := absolutePathAt(text, at)
		if !ok || from < e.done {
			continue
		}
		length, with := p.rewrite(text[start:])
		if length > 0 {
			e.replace(from, start+length, with)
			at = e.done - 1
		}
	}
	return e.String()
}

// absolutePathAt reports whether a separator is the first of an absolute path.
// The path is at start, and from is before its file: scheme, if it has one.
func absolutePathAt(text string, separator int) (from, start int, ok bool) {
	start = separator
	if separator >= 2 && hasDrive(text[separator-2:]) && !isAlphanumeric(byteAt(text, separator-3)) {
		start -= len("C:")
	}
	if strings.HasPrefix(text[start:], "//") { // a web address, or more of file://
		return 0, 0, false
	}
	reach := max(0, start-len("file:///"))
	before, isURL := strings.CutSuffix(strings.TrimRight(text[reach:start], "/"), "file:")
	if isURL {
		return reach + len(before), start, !hasDrive(text[start+1:])
	}
	previous := byteAt(text, start-1)
	inRelativePath := isNameByte(previous) || isOneOf(previous, `./\~*`)
	return start, start, !inRelativePath
}

// rewrite gives how much of a path's start to replace, and with what.
func (p Paths) rewrite(path string) (length int, with string) {
	for _, root := range p.Roots {
		length = max(length, prefixLength(path, root))
	}
	if length == 0 {
		length = WorkspaceLength(path)
	}
	if length > 0 {
		end := skip(path, length, separators)
		if end == length {
			return end, "."
		}
		return end, ""
	}
	length = prefixLength(path, p.Home)
	if length == 0 && p.AnyHome {
		length = HomeLength(path)
	}
	return length, "~"
}

// prefixLength is the length of folder at the start of path, however its separators are written, or 0.
func prefixLength(path, folder string) int {
	if len(folder) < 2 {
		return 0
	}
	ignoresCase := hasDrive(folder)
	at := 0
	for i := range len(folder) {
		switch {
		case at == len(path):
			return 0
		case folder[i] == '/' && isSeparator(path[at]):
			at = skip(path, at, separators)
		case folder[i] == path[at] || ignoresCase && folder[i]|0x20 == path[at]|0x20:
			at++
		default:
			return 0
		}
	}
	next := byteAt(path, at)
	mayBeRoute := !isSeparator(next) && strings.Count(folder, "/") < 2 // as a bare "/app" is
	if mayBeRoute || isNameByte(next) {
		return 0
	}
	return at
}
