package query

import (
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// Command is something to paste into a POSIX shell.
type Command struct {
	Label, Line  string
	FailuresOnly bool
}

// runner knows how to call a test tool.
type runner struct {
	all  string
	only func(failed []*history.Entry) []string // the arguments to add
}

func runnerOf(tool string) (runner, bool) {
	byTitle := func(flag string) func([]*history.Entry) []string {
		return func(failed []*history.Entry) []string {
			return append(distinct(failed, fileOf), flag, anyOf(distinct(failed, titleOf)))
		}
	}
	switch tool {
	case "playwright":
		return runner{"npx playwright test", func(failed []*history.Entry) []string {
			return append(byTitle("--grep")(failed), distinct(failed, func(e *history.Entry) string { return prefixed("--project=", e.Project) })...)
		}}, true
	case "jest":
		return runner{"npx jest", byTitle("--testNamePattern")}, true
	case "vitest":
		return runner{"npx vitest run", byTitle("--testNamePattern")}, true
	case "go":
		return runner{"go test ./...", func(failed []*history.Entry) []string {
			tops := distinct(failed, func(e *history.Entry) string { top, _, _ := strings.Cut(e.Title, "/"); return top })
			if slices.ContainsFunc(tops, func(name string) bool { return strings.Contains(name, " ") || name == "TestMain" }) {
				return distinct(failed, fileOf) // a whole package failed
			}
			return append([]string{"-run", "^" + anyOf(tops) + "$"}, distinct(failed, fileOf)...)
		}}, true
	case "pytest":
		return runner{"pytest", func(failed []*history.Entry) []string {
			names := distinct(failed, func(e *history.Entry) string { name, _, _ := strings.Cut(e.Title, "["); return name })
			return []string{"-k", strings.Join(names, " or ")}
		}}, true
	}
	return runner{}, false
}

// RepeatCommands give the run again, and only its failures, where its runner is known.
func RepeatCommands(job *model.Job, results []history.Stored) []Command {
	const mostFailures = 200 // more would not fit a command line
	var commands []Command
	tool, known := runnerOf(job.Tool)
	switch recipe := job.Recipe; {
	case recipe.Command != "":
		commands = append(commands, Command{"As it was run", recipe.Command, false})
	case known:
		commands = append(commands, Command{"All tests", tool.all, false})
	}
	var failed []*history.Entry
	for i := range results {
		if results[i].Outcome.Failing() {
			failed = append(failed, results[i].Entry)
		}
	}
	if known && len(failed) > 0 && len(failed) <= mostFailures {
		words := []string{strings.TrimSuffix(tool.all, " ./...")}
		for _, argument := range tool.only(failed) {
			words = append(words, ShellQuote(argument))
		}
		commands = append(commands, Command{"Only the failures", strings.Join(words, " "), true})
	}
	return commands
}

// fileOf keeps a file name from reading as a flag.
func fileOf(e *history.Entry) string {
	if strings.HasPrefix(e.File, "-") {
		return "./" + e.File
	}
	return e.File
}

func titleOf(e *history.Entry) string { return e.Title }

func prefixed(prefix, value string) string {
	if value == "" {
		return ""
	}
	return prefix + value
}

func distinct(entries []*history.Entry, text func(*history.Entry) string) []string {
	var values []string
	for _, entry := range entries {
		if value := text(entry); value != "" && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// anyOf is a regular expression for some literal texts. Package regexp would weigh on the viewer's download.
func anyOf(texts []string) string {
	var pattern strings.Builder
	for _, text := range texts {
		pattern.WriteByte('|')
		for _, r := range text {
			switch {
			case r < ' ' || r == 0x7f:
				pattern.WriteByte('.') // a control character has no place in a pasted command
				continue
			case strings.ContainsRune(`\.+*?()|[]{}^$`, r):
				pattern.WriteByte('\\')
			}
			pattern.WriteRune(r)
		}
	}
	return "(" + strings.TrimPrefix(pattern.String(), "|") + ")"
}

// ShellQuote makes text one word of a POSIX shell.
func ShellQuote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./=:,+@"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
