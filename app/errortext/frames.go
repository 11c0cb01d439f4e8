package errortext

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// Frame is a place in a stack trace.
type Frame struct {
	Function string // may be empty
	File     string
	Line     int
	// Bare is set if the runner gave the file's name without its folder, as the JVM and go test do.
	Bare bool
}

// Place is FILE:LINE.
func (f Frame) Place() string { return f.File + ":" + strconv.Itoa(f.Line) }

// OwnFrames lists the frames in the project's own code, innermost first. Paths in the project are relative by
// the time a stack is stored. A JVM frame has no path, and is judged by the class of the test.
func OwnFrames(stack, testClass string) []Frame {
	var frames []Frame
	for line := range strings.Lines(stack) {
		frame, ok := parseFrame(strings.TrimSpace(line))
		if ok && frame.isOwn(testClass) && !slices.Contains(frames, frame) {
			frames = append(frames, frame)
		}
	}
	if len(frames) > 0 && path.Ext(frames[0].File) == ".py" { // Python starts with the outermost
		slices.Reverse(frames)
	}
	return frames
}

func parseFrame(line string) (Frame, bool) {
	if rest, ok := strings.CutPrefix(line, `File "`); ok { // File "a.py", line 3, in f
		file, rest, _ := strings.Cut(rest, `", line `)
		number, function, _ := strings.Cut(rest, ", in ")
		return frameAt(file+":"+number, function)
	}
	call, isCall := cutAnyPrefix(line, "at ", "❯ ")
	if !isCall {
		return parsePlainFrame(line)
	}
	if function, place, ok := strings.Cut(call, " in "); ok { // at A.F() in a.cs:line 3
		return frameAt(strings.Replace(place, ":line ", ":", 1), function)
	}
	if function, place, ok := strings.Cut(call, " ("); ok { // at f (a.js:3:5)
		return frameAt(strings.TrimSuffix(place, ")"), function)
	}
	open := strings.LastIndexByte(call, '(')
	if open > 0 && strings.HasSuffix(call, ")") { // at a.B.f(B.java:3)
		frame, ok := frameAt(call[open+1:len(call)-1], path.Base(call[:open]))
		frame.Bare = true
		return frame, ok
	}
	space := strings.LastIndexByte(call, ' ') // at a.js:3:5, or with a function before it
	return frameAt(call[space+1:], call[:max(space, 0)])
}

// parsePlainFrame reads a line that starts with its place, as those of pytest, Go, Ruby and PHP do.
func parsePlainFrame(line string) (Frame, bool) {
	line, _ = cutAnyPrefix(line, "# ", "from ", "Error Trace:")
	place, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	function, isFunction := strings.CutPrefix(rest, "in ")
	if strings.HasSuffix(place, ":in") {
		function = strings.Trim(rest, "`'")
	} else if !isFunction {
		function = ""
	}
	frame, ok := frameAt(place, function)
	frame.Bare = path.Ext(frame.File) == ".go" && !strings.Contains(frame.File, "/")
	return frame, ok
}

// sourceExtensions keep a host and port, such as example.com:80, from being taken for a frame.
var sourceExtensions = strings.Fields(`.js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .py .go .java .kt
	.scala .groovy .cs .fs .vb .rb .php .rs .c .cc .cpp .h .hpp .swift .ex .exs .dart .feature`)

// frameAt reads FILE:LINE, with anything after a further colon.
func frameAt(place, function string) (Frame, bool) {
	file, rest, _ := strings.Cut(place, ":")
	number, _, _ := strings.Cut(rest, ":")
	line, err := strconv.Atoi(number)
	file = path.Clean(strings.ReplaceAll(file, `\`, "/"))
	isSource := slices.Contains(sourceExtensions, path.Ext(file))
	return Frame{Function: strings.TrimSpace(function), File: file, Line: line}, err == nil && line > 0 && isSource
}

var libraryFolders = []string{"node_modules", "site-packages", "dist-packages", "vendor", ".venv", "gems", ".cargo"}

// IsOwnFile reports whether a stored path is of the project's own code.
func IsOwnFile(file string) bool {
	isLibrary := func(folder string) bool { return slices.Contains(libraryFolders, folder) }
	isOutside := hasAnyPrefix(file, "/", "~", "../", "<", "internal/process/") || strings.Contains(file, ":")
	return file != "" && !isOutside && !slices.ContainsFunc(strings.Split(file, "/"), isLibrary)
}

func (f Frame) isOwn(testClass string) bool {
	if !f.Bare || f.Function == "" {
		return IsOwnFile(f.File)
	}
	// A project's packages share their first two levels, as in com.example.
	levels := strings.Split(testClass, ".")
	shared := max(min(len(levels)-1, 2), 1)
	return strings.HasPrefix(f.Function, strings.Join(levels[:shared], ".")+".")
}

func cutAnyPrefix(text string, prefixes ...string) (string, bool) {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(text, prefix); ok {
			return rest, true
		}
	}
	return text, false
}
