package archive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// junitScript is a case whose class is its script file, as Playwright and Vitest write them.
type junitScript struct {
	test     *model.Test
	hostname string
}

func (j *junitFile) recognise(tool string) { j.report.Job().Tool = cmp.Or(j.report.Job().Tool, tool) }

func (j *junitFile) recogniseRoot() {
	j.blankRoot = j.RawAttr("id") != nil && j.RawAttr("name") != nil
	j.recogniseName(j.Attr("name"))
}

// recogniseName knows the names that runners give their top suite.
func (j *junitFile) recogniseName(name string) bool {
	tool, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(name)), " ")
	switch strings.TrimRight(strings.ToLower(name), "0123456789") { // parallel RSpec adds the worker's number
	case "jest tests", "vitest tests", "mocha tests", "pytest", "pytest tests", "rspec":
		j.recognise(strings.TrimRight(tool, "0123456789"))
		return true
	}
	return false
}

func (j *junitFile) recogniseProperty() {
	switch string(j.RawAttr("name")) {
	case "go.version":
		j.recognise("go")
	case "surefire.test.class.path", "surefire.real.class.path":
		j.recognise("maven")
	}
}

// enter reads a testsuite's attributes.
func (j *junitFile) enter(outer junitSuite) junitSuite {
	suite := outer
	suite.name, suite.hostname = strings.TrimSpace(j.Attr("name")), j.Attr("hostname")
	if suite.hostname != "" {
		j.unsureRepeats, j.hostname = j.unsureRepeats || j.hostname != "" && j.hostname != suite.hostname, suite.hostname
	}
	file := cmp.Or(j.Attr("file"), j.Attr("filepath"))
	switch {
	case suite.name == "Root Suite":
		j.recognise("mocha")
		j.rootFile = file
	case j.recogniseName(suite.name):
	case looksLikeScript(suite.name) && (file == "" || namesFile(suite.name, file)) && (!strings.Contains(suite.name, " ") || strings.Contains(suite.name, "/")):
		file = cmp.Or(file, suite.name)
	case isAbsolute(suite.name): // PHPUnit's folder or configuration file
	case strings.HasPrefix(suite.name, outer.name+"::"): // PHPUnit's data sets
		suite.name = outer.name
	default:
		suite.path = joinSuite(outer.path, withoutShard(suite.name))
	}
	suite.file = cmp.Or(file, outer.file, j.rootFile)
	return suite
}

func isAbsolute(path string) bool {
	return !strings.Contains(path, " ") && strings.HasPrefix(path, "/") && strings.Count(path, "/") > 1 || len(path) > 2 && path[1] == ':' && (path[2] == '\\' || path[2] == '/')
}

// withoutShard drops a suite name that only says which shard ran it.
func withoutShard(name string) string {
	if rest := strings.TrimRight(name, "0123456789/ of-_()[]#"); len(rest) < len(name) && len(rest) >= len("shard") && strings.EqualFold(rest[len(rest)-len("shard"):], "shard") {
		return strings.TrimRight(rest[:len(rest)-len("shard")], " -_([")
	}
	return name
}

// identify names a case, so that it matches the same test in its runner's other formats where it can.
func (j *junitFile) identify(suite *junitSuite, class, name, file string) *model.Test {
	class, name = strings.TrimSpace(class), strings.TrimSpace(name)
	test := &model.Test{File: cmp.Or(file, suite.file), Suite: suite.path, Title: cmp.Or(name, class)}
	switch tool := j.report.Job().Tool; {
	case tool == "go":
		test.File, test.Suite = cmp.Or(class, suite.name), ""
		if class == "" && name == "TestMain" {
			test.Title = model.NotLoaded
		}
	case class == "Test suite failed to run":
		test.File, test.Suite, test.Title = name, "", model.NotLoaded
	case class == suite.name && looksLikeScript(class):
		test.File, test.Suite = class, ""
		j.scripts = append(j.scripts, junitScript{test, suite.hostname})
	case class == "":
	case class == name: // jest-junit repeats the whole name
		j.unsureRepeats = j.unsureRepeats || strings.Contains(name, " ")
		if tool == "jest" || tool == "mocha" {
			test.Title = strings.TrimPrefix(name, suite.name+" ")
		}
	case tool == "mocha" && strings.HasSuffix(name, " "+class):
		test.Suite, test.Title = strings.TrimSuffix(name, " "+class), class
	case suite.path == "" || strings.HasSuffix(class, suite.path) || sameClass(class, suite.path):
		test.Suite = class
	case !strings.HasSuffix(suite.path, class):
		test.Suite = joinSuite(suite.path, class)
	}
	return test
}

// sameClass reports whether class is the suite's class in another spelling, or one nested in it.
func sameClass(class, suite string) bool {
	rest, ok := strings.CutPrefix(class, strings.ReplaceAll(suite, `\`, "."))
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '$')
}

// nameScripts splits the names of Playwright's and Vitest's cases. Only Playwright's hostname is a project.
func (j *junitFile) nameScripts() {
	const playwrightSeparator = " › "
	if len(j.scripts) > 0 && (j.blankRoot || slices.ContainsFunc(j.scripts, func(s junitScript) bool { return strings.Contains(s.test.Title, playwrightSeparator) })) {
		j.recognise("playwright")
	}
	for _, script := range j.scripts {
		test, separator := script.test, model.SuiteSeparator
		if j.report.Job().Tool == "playwright" {
			test.Project, separator = script.hostname, playwrightSeparator
			test.Title = strings.TrimPrefix(test.Title, "["+test.Project+"] ")
		}
		if at := strings.LastIndex(test.Title, separator); at >= 0 {
			test.Suite, test.Title = strings.ReplaceAll(test.Title[:at], separator, model.SuiteSeparator), test.Title[at+len(separator):]
		}
	}
}

// playwrightMessage is the error in a failure's text, which starts with the test's name.
func playwrightMessage(body string) string {
	heading, rest, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(body, "\r", "")), "\n")
	if !strings.Contains(heading, " › ") {
		return ""
	}
	message, _, _ := strings.Cut(strings.TrimSpace(rest), "\n\n")
	return strings.ReplaceAll(message, "\n    ", "\n")
}

// areAttempts judges the repeats of one name, of which all but the last failed.
func (j *junitFile) areAttempts(repeats []model.Result) bool {
	if j.unsureRepeats {
		return false
	}
	first, last := repeats[0], repeats[len(repeats)-1]
	switch j.report.Job().Tool {
	case "jest", "vitest", "mocha", "rspec", "playwright": // names need not be unique, and retries are not written
		return false
	case "go", "pytest": // names are unique
		return true
	}
	// JUnit 5 names the rows of different methods alike: "[1] a", "repetition 1 of 3".
	if title := first.Test.Title; title == "" || title[0] == '[' || strings.HasPrefix(title, "repetition ") || looksLikeScript(first.Test.File) {
		return false
	}
	return last.Outcome.Passing() || first.Last().Message != "" && first.Last().Message == last.Last().Message
}
