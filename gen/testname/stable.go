// Package testname removes from a test's names the parts that change by themselves,
// so that they do not split its history.
//
// Its rules decide ids, and apply to stored tests as well as new ones. Each takes only
// what a runtime or a runner wrote: a number, date or UUID that an author may have
// chosen stays, since dropping it could join two tests.
package testname

import (
	"regexp"
	"strings"
	"sync"

	"github.com/testlore/testlore/app/model"
)

// Mark stands where a changing part of a name was.
const Mark = "…"

// Stable gives the test without the parts of its names that change from run to run.
// It depends on the names alone, and leaves its own result unchanged.
func Stable(test model.Test) model.Test {
	test.Project = rewrite(test.Project, projectRules)
	test.Suite = rewrite(rewrite(test.Suite, suiteRules), valueRules)
	test.Title = rewrite(test.Title, valueRules)
	return test
}

// rule replaces what a pattern matches. Most names hold none of its clues, and never reach the pattern.
type rule struct {
	clues       []string
	pattern     func() *regexp.Regexp
	replacement string
}

func newRule(pattern, replacement string, clues ...string) rule {
	compile := func() *regexp.Regexp { return regexp.MustCompile(pattern) }
	return rule{clues: clues, pattern: sync.OnceValue(compile), replacement: replacement}
}

func rewrite(name string, rules []rule) string {
	if name == "" {
		return name
	}
	for i := range rules {
		for _, clue := range rules[i].clues {
			if strings.Contains(name, clue) {
				name = rules[i].pattern().ReplaceAllString(name, rules[i].replacement)
				break
			}
		}
	}
	return name
}

const keepFirst = "${1}" + Mark

// valueRules match parameters that were printed with their address in memory.
var valueRules = []rule{
	// JVM: Cart$$Lambda$14/0x0000000800c0a000, Cart$MockitoMock$Ab12, and "Mock for Cart, hashCode: 12345".
	newRule(`(\$\$Lambda)(?:\$\d+)?(?:/(?:0x[0-9a-f]+|\d+))?@[0-9a-f]{1,8}\b`, keepFirst, "$$Lambda"),
	newRule(`(\$MockitoMock\$)\w+(?:@[0-9a-f]{1,8}\b)?`, keepFirst, "$MockitoMock$"),
	newRule(`(\bMock for \w+, hashCode: )\d+`, keepFirst, ", hashCode: "),
	// JVM: shop.Cart@1b6d3586, [I@1b6d3586, [Ljava.lang.String;@1b6d3586. A mail address goes on after a dot.
	newRule(`((?:\b[A-Z][\w$]*;?|\[[A-Z])@)[0-9a-f]{5,8}([^\w.@-]|$)`, keepFirst+"${2}", "@"),
	// Python: <Cart object at 0x7f3a1c2b9d60>. Ruby: #<Cart:0x000055d5a1b2c3d0>. Go: (*Cart)(0xc000012345).
	newRule(`(<[^<>]*(?:<\w+>[^<>]*)* at 0x|#<[\w:]+:0x|\(\*[\w.]+\)\(0x)[0-9a-fA-F]{7,16}\b`, keepFirst, "0x"),
	// Go's %v of a pointer, which points into the heap at 0xc000000000.
	newRule(`(0x)c00[0-9a-f]{7}([^0-9a-f]|$)`, keepFirst+"${2}", "0xc00"),
	// Python: <MagicMock id='140312345678'>.
	newRule(`(<\w*Mock [^<>]*\bid=')\d+`, keepFirst, "Mock "),
}

const browser = `(?i:(?:headless|mobile|microsoft)?[ _]?` +
	`(?:chrome|chromium|firefox|safari|(?:ms)?edge|opera|electron|webkit|phantomjs)(?:[ _]?(?:headless|mobile))?)`

// browserClues leave out the first letter, whose case varies.
var browserClues = []string{"hrom", "irefox", "afari", "dge", "pera", "lectron", "ebkit", "ebKit", "hantom"}

// projectRules need three numbers, because a matrix may well hold "firefox 128.0" beside "firefox 140.0".
var projectRules = []rule{
	newRule(`((?:^|/)`+browser+`)[ _/-]v?\d+(?:\.\d+){2,}`, "${1}", browserClues...),
}

const (
	levelStart = `(?:^| > )`
	version    = `\d+(?:[._]\d+)+`
)

// suiteRules match the browsers and workers that runners put into the names of suites.
var suiteRules = []rule{
	// Karma: "Chrome 130.0.0.0 (Mac OS 10.15.7)", and the same with underscores in a class.
	newRule(`(`+levelStart+browser+`)[ _]`+version+`([ _]\([A-Za-z][^()]*?)(?:[ _]`+version+`)?\)`, "${1}${2})",
		browserClues...),
	// TestCafe: "TestCafe Tests: Chrome 130.0.0.0 / macOS 10.15.7".
	newRule(`([:,] `+browser+`) `+version+`( / [A-Za-z ]*[A-Za-z])(?: `+version+`)?`, "${1}${2}", browserClues...),
	// WebdriverIO: "chrome.130_0_6723_58.linux.Cart".
	newRule(`(`+levelStart+browser+`)\.\d+(?:_\d+)+(\.)`, "${1}${2}", browserClues...),
	// Testem: "Chrome 130.0".
	newRule(`((?:^|Testem Tests > )`+browser+`) `+version+`$`, "${1}", browserClues...),
	newRule(`(Gradle Test Executor) \d+`, "${1}", "Gradle Test Executor"),
}
