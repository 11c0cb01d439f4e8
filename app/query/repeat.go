package query

import (
	"path"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// Command is something to paste into a POSIX shell, at the root of the repository.
type Command struct {
	Label, Line  string
	FailuresOnly bool
}

// mostRepeated is how many failures fit a command line.
const mostRepeated = 200

// RepeatCommands give each job of a run again, and only its failures among some results, where its runner is known.
// Jobs that would have the same command share it.
func RepeatCommands(run *model.Run, results []history.Stored) []Command {
	failed := make([][]*history.Entry, len(run.Jobs))
	for i := range results {
		if results[i].Outcome.Failing() {
			failed[results[i].Job] = append(failed[results[i].Job], results[i].Entry)
		}
	}
	var commands []Command
	for i := range run.Jobs {
		job := &run.Jobs[i]
		add := func(label, line string, failuresOnly bool) {
			name := JobLabel(job)
			if len(run.Jobs) > 1 && name != "" {
				label += " in " + name
			}
			isKnown := slices.ContainsFunc(commands, func(known Command) bool { return known.Line == line })
			if line != "" && !isKnown {
				commands = append(commands, Command{label, line, failuresOnly})
			}
		}
		switch {
		case job.Superseded:
		case job.Recipe.Command != "" && len(run.Jobs) == 1:
			add("As it was run", inFolder(job.Folder, job.Recipe.Command), false)
		case job.Recipe.Command != "": // its own cd must not move the other jobs' commands
			direct := startedDirectly(job)
			add("As it was run", inFolder(direct.Folder, direct.Recipe.Command), false)
		default:
			add("All tests", repeatAll(job), false)
		}
		add("Only the failures", repeatTests(job, failed[i]), true)
	}
	return commands
}

// RepeatOne gives the command for one result's test, or "" if its runner is not known.
func RepeatOne(result *history.Stored) string {
	return repeatTests(&result.Run.Jobs[result.Job], []*history.Entry{result.Entry})
}

func repeatAll(job *model.Job) string {
	r := runnerOf(job)
	if r == nil {
		return ""
	}
	return inFolder(job.Folder, ShellLine(append(r.start(job), r.all...)...))
}

// repeatTests needs a second call for the files that failed as a whole, which a pattern of names would empty.
func repeatTests(job *model.Job, entries []*history.Entry) string {
	job = startedDirectly(job)
	r := runnerOf(job)
	if r == nil || len(entries) > mostRepeated {
		return ""
	}
	var named, whole []target
	for _, entry := range entries {
		t := targetOf(job, entry)
		if t.isWholeFile() {
			whole = append(whole, t)
		} else {
			named = append(named, t)
		}
	}
	var calls []string
	if len(named) > 0 {
		calls = append(calls, ShellLine(append(r.start(job), r.selectTests(named)...)...))
	}
	if len(whole) > 0 {
		calls = append(calls, ShellLine(append(r.start(job), r.selectFiles(whole)...)...))
	}
	return inFolder(job.Folder, strings.Join(calls, "; "))
}

// startedDirectly turns a command that begins with `cd FOLDER &&` into the job's folder and the rest.
func startedDirectly(job *model.Job) *model.Job {
	change, rest, ok := strings.Cut(job.Recipe.Command, "&&")
	folder, isChange := strings.CutPrefix(strings.TrimSpace(change), "cd ")
	if !ok || !isChange || ShellQuote(folder) != folder || path.IsAbs(folder) {
		return job
	}
	direct := *job
	direct.Folder = path.Join(job.Folder, folder)
	direct.Recipe.Command = strings.TrimSpace(rest)
	return &direct
}

// inFolder leaves the shell where it was, so that several commands can be pasted at once.
func inFolder(folder, line string) string {
	if folder == "" || line == "" {
		return line
	}
	change := "cd " + ShellQuote(notAFlag(folder))
	mayHaveComment := strings.Contains(line, " #") // which would swallow the bracket
	if strings.Contains(line, "\n") || mayHaveComment {
		return "(" + change + " || exit\n" + line + "\n)"
	}
	if strings.Contains(line, ";") {
		return "(" + change + " || exit; " + line + ")"
	}
	return "(" + change + " && " + line + ")"
}

// target is a test to run again.
type target struct {
	*history.Entry
	// file is the test's, from the job's folder. It is empty if not known.
	file string
}

func targetOf(job *model.Job, entry *history.Entry) target {
	file := entry.File
	if entry.Path != "" {
		file = relativeTo(job.Folder, entry.Path)
	} else if job.Folder != "" {
		file = strings.TrimPrefix(file, job.Folder+"/")
	}
	return target{entry, notAFlag(file)}
}

// isWholeFile reports whether the result stands for a file or a hook, whose tests have other names.
func (t target) isWholeFile() bool {
	isHook := strings.HasPrefix(t.Title, `"`) && strings.Contains(t.Title, `" hook`)
	return t.Title == model.NotLoaded || isHook && t.file != ""
}

// relativeTo spells a path of the repository from one of its folders.
func relativeTo(folder, file string) string {
	up := ""
	for ; folder != "" && folder != "." && folder != "/"; folder = path.Dir(folder) {
		if rest, ok := strings.CutPrefix(file, folder+"/"); ok {
			return up + rest
		}
		up += "../"
	}
	return up + file
}

func notAFlag(file string) string {
	if strings.HasPrefix(file, "-") {
		return "./" + file
	}
	return file
}

// Script joins commands, one to a line.
func Script(commands []Command) string {
	lines := make([]string, len(commands))
	for i, command := range commands {
		lines[i] = command.Line
	}
	return strings.Join(lines, "\n")
}
