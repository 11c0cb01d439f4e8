package archive

import (
	"cmp"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// The rules in this file give the names under which release 1 stored a test. To change a test's
// names, add to its runner's dialect and call keepFormerNames, so that its history goes on.

// nameSuite reads a testsuite's names. Until then, suite has those of the one around it.
func (j *junitFile) nameSuite(suite *junitSuite) {
	outerName := suite.name
	suite.name = strings.TrimSpace(j.Attr("name"))
	suite.hostname = j.Attr("hostname")
	file := cmp.Or(j.Attr("file"), j.Attr("filepath"))
	switch {
	case suite.name == "Root Suite":
		j.announce("mocha")
		j.rootFile = file
	case j.recogniseName(suite.name):
	case namesScript(suite.name, file):
		file = cmp.Or(file, suite.name)
	case isAbsolute(suite.name): // PHPUnit's folder or configuration file
	case strings.HasPrefix(suite.name, outerName+"::"): // PHPUnit's data sets
		suite.name = outerName
	default:
		suite.path = joinSuite(suite.path, withoutShard(suite.name))
	}
	suite.file = cmp.Or(file, suite.file, j.rootFile)
}

// namesScript reports whether a suite is named after its script file, and not something like "Chart.js".
func namesScript(name, file string) bool {
	isProse := strings.Contains(name, " ") && !strings.Contains(name, "/")
	agreesWithFile := file == "" || namesFile(name, file)
	return looksLikeScript(name) && agreesWithFile && !isProse
}

func isAbsolute(path string) bool {
	if len(path) > 2 && path[1] == ':' {
		return path[2] == '\\' || path[2] == '/'
	}
	isNested := strings.HasPrefix(path, "/") && strings.Count(path, "/") > 1
	return isNested && !strings.Contains(path, " ")
}

// withoutShard drops the end of a suite's name if that only says which shard ran it.
func withoutShard(name string) string {
	const word = "shard"
	rest := strings.TrimRight(name, "0123456789/ of-_()[]#")
	start := len(rest) - len(word)
	if rest == name || start < 0 {
		return name
	}
	if !strings.EqualFold(rest[start:], word) {
		return name
	}
	return strings.TrimRight(rest[:start], " -_([")
}

// identify names a case, so that it matches the same test in its runner's other formats where it can.
func (j *junitFile) identify(c *junitCase, file string) *model.Test {
	suite := c.suite
	test := &model.Test{File: cmp.Or(file, suite.file), Suite: suite.path, Title: cmp.Or(c.name, c.class)}
	switch {
	case j.announced == "go":
		test.File = cmp.Or(c.class, suite.name)
		test.Suite = ""
		if c.class == "" && c.name == "TestMain" {
			test.Title = model.NotLoaded
		}
	case c.class == jestNotLoaded:
		*test = model.Test{File: c.name, Title: model.NotLoaded}
	case c.classIsScript():
		test.File = c.class
		test.Suite = ""
	case c.class == "":
	case c.class == c.name: // jest-junit repeats the whole name
		if j.announced == "jest" || j.announced == "mocha" {
			test.Title = strings.TrimPrefix(c.name, suite.name+" ")
		}
	case j.announced == "mocha" && strings.HasSuffix(c.name, " "+c.class):
		test.Suite = strings.TrimSuffix(c.name, " "+c.class)
		test.Title = c.class
	case strings.HasSuffix(c.class, suite.path) || sameClass(c.class, suite.path):
		test.Suite = c.class
	case !strings.HasSuffix(suite.path, c.class):
		test.Suite = joinSuite(suite.path, c.class)
	}
	return test
}

// classIsScript is true of the cases that Playwright and Vitest write.
func (c *junitCase) classIsScript() bool { return c.class == c.suite.name && looksLikeScript(c.class) }

// sameClass reports whether class is the suite's class in another spelling, or one nested in it.
func sameClass(class, suite string) bool {
	rest, ok := strings.CutPrefix(class, strings.ReplaceAll(suite, `\`, "."))
	if !ok || rest == "" {
		return ok
	}
	return rest[0] == '.' || rest[0] == '$'
}
