package query

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/testlore/testlore/app/model"
)

// runner knows how to call a test tool.
type runner struct {
	tool     string
	launcher string // what usually starts the program
	program  string
	// verb always follows the program, and all selects every test.
	verb, all []string
	// kept are the options of the recorded command, each with a value, that decide which tests exist.
	kept []string
	// file is the argument that selects a test's file, and names are those that select some tests in their files.
	file  func(target) string
	names func([]target) []string
}

var runners = []runner{
	{
		tool: "playwright", launcher: "npx", program: "playwright", verb: []string{"test"},
		kept: []string{"-c", "--config"},
		file: func(t target) string { return quotePattern(strings.TrimLeft(t.file, "./")) },
		names: func(tests []target) []string {
			projects := distinct(tests, func(t target) string { return prefixed("--project=", t.Project) })
			return append(projects, "--grep", "(^| )"+anyOf(tests, titleOf)+"( @.*)? *$") // tags follow the title
		},
	},
	{
		tool: "jest", launcher: "npx", program: "jest", kept: []string{"-c", "--config"},
		file:  func(t target) string { return quotePattern(strings.TrimLeft(t.file, "./")) },
		names: byTitleAtEnd("--testNamePattern"),
	},
	{
		tool: "vitest", launcher: "npx", program: "vitest", verb: []string{"run"}, kept: []string{"-c", "--config"},
		file: plainFile, names: byTitleAtEnd("--testNamePattern"),
	},
	{
		tool: "mocha", launcher: "npx", program: "mocha", kept: []string{"--config", "-r", "--require"},
		file: plainFile, names: byTitleAtEnd("--grep"),
	},
	{
		tool: "node", program: "node", verb: []string{"--test"}, kept: []string{"--import", "--require"},
		file: globFile,
		names: func(tests []target) []string { // a subtest exists only once its parent runs
			return []string{"--test-name-pattern=^" + anyOf(tests, outermostName) + "$"}
		},
	},
	{
		tool: "cucumber", launcher: "npx", program: "cucumber-js",
		kept:  []string{"-c", "--config", "-p", "--profile", "-r", "--require", "-i", "--import"},
		file:  globFile,
		names: func(tests []target) []string { return []string{"--name", "^" + anyOf(tests, scenarioName) + "$"} },
	},
	{
		tool: "go", program: "go", verb: []string{"test"}, all: []string{"./..."}, kept: []string{"-tags"},
		file: func(t target) string { return notAFlag(t.File) }, // the package
		names: func(tests []target) []string {
			top := func(t target) string { return strings.SplitN(t.Title, "/", 2)[0] }
			return []string{"-run", "^" + anyOf(tests, top) + "$"}
		},
	},
	{tool: "pytest", program: "pytest", kept: []string{"-c"}, file: pytestNode},
}

// runnerOf goes by the job's files or, where those do not say, by its command.
func runnerOf(job *model.Job) *runner {
	i := slices.IndexFunc(runners, func(r runner) bool { return r.tool == job.Tool })
	if i < 0 {
		words := strings.Fields(job.Recipe.Command)
		i = slices.IndexFunc(runners, func(r runner) bool { return r.placeIn(words) >= 0 })
	}
	if i < 0 {
		return nil
	}
	return &runners[i]
}

// launchers are the words that may stand before a program, as in `uv run pytest`.
var launchers = []string{
	"npx", "pnpm", "yarn", "bunx", "exec", "uv", "poetry", "pipenv", "run", "python", "python3", "-m",
}

// placeIn finds the program in a command that does nothing but start it, or gives -1.
func (r *runner) placeIn(words []string) int {
	at := slices.IndexFunc(words, func(word string) bool { return !slices.Contains(launchers, word) })
	if at < 0 || path.Base(words[at]) != r.program {
		return -1
	}
	if r.launcher == "" && len(r.verb) > 0 && !slices.Contains(words, r.verb[0]) { // node and go run much else
		return -1
	}
	return at
}

// start is how the job started its runner, without the options that choose tests or write results.
func (r *runner) start(job *model.Job) []string {
	words := strings.Fields(job.Recipe.Command)
	at := r.placeIn(words)
	start := strings.Fields(r.launcher + " " + r.program)
	if at < 0 {
		return append(start, r.verb...)
	}
	if at > 0 || words[at] != r.program {
		start = slices.Clone(words[:at+1])
	}
	start = append(start, r.verb...)
	for i := at + 1; i < len(words); i++ {
		option, value, joined := strings.Cut(words[i], "=")
		if !joined && i+1 < len(words) {
			value = words[i+1]
		}
		if slices.Contains(r.kept, option) && ShellQuote(value) == value {
			start = append(start, option, value)
		}
	}
	return start
}

func (r *runner) selectFiles(tests []target) []string {
	files := distinct(tests, r.file)
	if len(files) == 0 {
		return r.all
	}
	return files
}

func (r *runner) selectTests(tests []target) []string {
	if r.names == nil {
		return r.selectFiles(tests)
	}
	files := r.selectFiles(tests)
	if slices.ContainsFunc(tests, func(t target) bool { return r.file(t) == "" }) {
		files = r.all
	}
	if r.launcher == "" { // node and go take their options first
		return append(r.names(tests), files...)
	}
	return append(slices.Clone(files), r.names(tests)...)
}

func plainFile(t target) string { return t.file }

// globFile is for a runner that takes its arguments for globs. npx would let a shell expand an escape such as [[].
func globFile(t target) string {
	return strings.NewReplacer("[", "?", "]", "?", "{", "?", "}", "?", "(", "?", ")", "?", "*", "?").Replace(t.file)
}

// scenarioName is a title without the number that tells it from others of its name: "adds [#2]".
func scenarioName(t target) string {
	at := strings.LastIndex(t.Title, " [")
	if at > 0 && strings.HasSuffix(t.Title, "]") && strings.Contains(t.Title[at:], "#") {
		return t.Title[:at]
	}
	return t.Title
}

// byTitleAtEnd is for a runner that matches a pattern against a test's suites and title, joined.
func byTitleAtEnd(option string) func([]target) []string {
	return func(tests []target) []string { return []string{option, "(^| )" + anyOf(tests, titleOf) + " *$"} }
}

func titleOf(t target) string { return t.Title }

func outermostName(t target) string {
	suite, _, _ := strings.Cut(t.Suite, model.SuiteSeparator)
	return cmp.Or(suite, t.Title)
}

// pytestNode is FILE::CLASS::TITLE. The suite is the file as a dotted module, and then the classes.
func pytestNode(t target) string {
	if t.File != "" && path.Ext(t.File) != ".py" && !strings.Contains(t.File, "/") {
		return allurePytestNode(t)
	}
	levels := strings.Split(t.Suite, ".")
	firstClass := len(levels)
	for firstClass > 1 && strings.IndexFunc(levels[firstClass-1], unicode.IsUpper) == 0 {
		firstClass--
	}
	file := t.file
	module := slices.Index(levels, strings.TrimSuffix(path.Base(file), ".py"))
	if module >= 0 {
		firstClass = module + 1
	}
	if file == "" && t.Suite != "" {
		file = notAFlag(strings.Join(levels[:firstClass], "/") + ".py")
	}
	if t.isWholeFile() || file == "" {
		return file
	}
	title := t.Title
	if strings.Contains(title, hiddenPart) || strings.Contains(title, maskedPart) {
		title, _, _ = strings.Cut(title, "[") // all its parameters, as these are lost
	}
	return strings.Join(slices.Concat([]string{file}, levels[firstClass:], []string{title}), "::")
}

// allurePytestNode is for Allure's names: the file is a dotted module, and the suite ends in that module and a class.
// A test may set its own suite and title, which hide the class and the function. Then the node is the whole file.
func allurePytestNode(t target) string {
	file := t.file
	if t.Path == "" {
		file = notAFlag(strings.ReplaceAll(t.File, ".", "/") + ".py")
	}
	levels := strings.Split(t.Suite, model.SuiteSeparator)
	module := slices.Index(levels, strings.TrimSuffix(path.Base(file), ".py"))
	function, _, _ := strings.Cut(t.Title, "[")
	function = strings.TrimSpace(function)
	if module < 0 || strings.Contains(function, " ") {
		return file
	}
	return strings.Join(slices.Concat([]string{file}, levels[module+1:], []string{function}), "::")
}

func prefixed(prefix, value string) string {
	if value == "" {
		return ""
	}
	return prefix + value
}

func distinct(tests []target, text func(target) string) []string {
	var values []string
	for _, t := range tests {
		values = appendNew(values, text(t))
	}
	return values
}

// What stands in a stored name for a volatile part, and for a secret.
const (
	hiddenPart = "…"
	maskedPart = "***"
)

// anyOf is a regular expression for the names of some tests.
func anyOf(tests []target, name func(target) string) string {
	wildcards := strings.NewReplacer(
		quotePattern(hiddenPart+" [cut]"), ".*", hiddenPart, ".*", quotePattern(maskedPart), ".*")
	patterns := distinct(tests, func(t target) string { return wildcards.Replace(quotePattern(name(t))) })
	return "(" + strings.Join(patterns, "|") + ")"
}

// quotePattern is a regular expression for a literal text. Package regexp would weigh on the viewer's download.
func quotePattern(text string) string {
	var pattern strings.Builder
	for _, r := range text {
		switch {
		case unicode.IsControl(r): // it has no place in a pasted command
			pattern.WriteByte('.')
		case strings.ContainsRune(`\.+*?()|[]{}^$`, r):
			pattern.WriteByte('\\')
			pattern.WriteRune(r)
		default:
			pattern.WriteRune(r)
		}
	}
	return pattern.String()
}
