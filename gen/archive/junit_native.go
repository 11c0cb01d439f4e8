package archive

import (
	"slices"
	"strings"
	"unicode"

	"github.com/testlore/testlore/app/model"
)

// This file holds the dialects of runners for the JVM, PHP and C.

// jvmWrappers are what TestNG and the build tools call a suite that has no name.
var jvmWrappers = []string{
	"Command line test", "Default test", "Surefire test", "Gradle test", "Ant test", "TestSuite",
}

// nameJVMCase names a test by its class however it was started, and reads a class that failed to start.
func (j *junitFile) nameJVMCase(c *junitCase) {
	if c.class == "" {
		return
	}
	if c.Test.Suite != c.class && slices.Contains(jvmWrappers, c.suite.path) {
		keepFormerNames(c.Test)
		c.Test.Suite = c.class
	}
	if !c.Outcome.Failing() || !isJVMClass(c.class) {
		return
	}
	namesClass := c.name == "" || c.name == c.class && j.tool() == "maven"
	if namesClass || c.name == "initializationError" {
		c.standFor(c.Test.File, c.Test.Suite)
	}
}

// isJVMTest reports whether a test is named by a class and a method, which parameters may follow.
func isJVMTest(test *model.Test) bool {
	method := test.Title
	parameters := strings.IndexAny(method, "[(")
	if parameters >= 0 {
		method = method[:parameters]
	}
	return isIdentifier(method) && isJVMClass(test.Suite)
}

// isJVMClass reports whether a suite path ends in a name such as shop.CartTest.
func isJVMClass(suite string) bool {
	class := suite[strings.LastIndexAny(suite, ". ")+1:]
	return isIdentifier(class) && strings.IndexFunc(class, unicode.IsUpper) == 0
}

func isIdentifier(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit) && !strings.ContainsRune("_$", r)
	})
}

// namePHPUnitCase leaves out the suites around a class, which depend on how PHPUnit was started.
func namePHPUnitCase(c *junitCase) {
	if c.class != "" && c.Test.Suite != c.class {
		keepFormerNames(c.Test)
		c.Test.Suite = c.class
	}
}

// applyCTest fails a test that CTest could not start, and writes as skipped all the same.
func applyCTest(c *junitCase) {
	if c.status != "notrun" || c.skip == nil {
		return
	}
	reason := c.skip.reason
	isChosen := strings.HasPrefix(reason, "SKIP_") || reason == "Disabled"
	if reason != "" && !isChosen {
		c.Outcome = model.Errored
	}
}
