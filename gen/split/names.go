package split

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/testlore/testlore/app/history"
)

// Unit is what a name stands for.
type Unit string

// A file may also be a class or a package.
const (
	ByFile Unit = "file"
	ByTest Unit = "test"
)

const (
	noName    = -1
	ambiguous = -2
)

// nameIndex finds which of the given names a stored test goes by. Runners list a test in one
// spelling and report it in another, so names are also compared word by word.
type nameIndex struct {
	unit    Unit
	exact   map[string]int
	byWords map[string]int
	byTail  map[string]int // by the words of a name without its first folders
}

func newNameIndex(names []string, unit Unit) *nameIndex {
	x := &nameIndex{unit: unit, exact: map[string]int{}, byWords: map[string]int{}, byTail: map[string]int{}}
	note := func(index map[string]int, key string, name int) {
		if _, ok := index[key]; ok {
			name = ambiguous
		}
		index[key] = name
	}
	for i, name := range names {
		x.exact[name] = i
		spellings := tails(withoutExtension(name))
		note(x.byWords, spellings[0], i)
		for _, tail := range spellings[1:] {
			note(x.byTail, tail, i)
		}
	}
	return x
}

// find gives the index of a test's name, or noName.
func (x *nameIndex) find(test *history.Entry) int {
	exact := []string{test.Path, test.File, test.Suite}
	if x.unit == ByTest {
		exact = []string{test.ID, test.Title}
	}
	whole, shortened := x.spellings(test)
	for _, attempt := range []struct {
		index map[string]int
		keys  []string
	}{{x.exact, exact}, {x.byWords, whole}, {x.byTail, whole}, {x.byWords, shortened}} {
		for _, key := range attempt.keys {
			name, ok := attempt.index[key]
			if ok && name != ambiguous && key != "" {
				return name
			}
		}
	}
	return noName
}

// spellings gives the words of a test's file or name in each way that a runner may list it:
// whole, and with folders left out.
func (x *nameIndex) spellings(test *history.Entry) (whole, shortened []string) {
	for _, file := range []string{test.Path, test.File} {
		if file == "" {
			continue
		}
		name := withoutExtension(file)
		if x.unit == ByTest {
			name += " " + words(test.Suite+" "+test.Title)
		}
		all := tails(name)
		whole = append(whole, all[0])
		shortened = append(shortened, all[1:]...)
	}
	if x.unit == ByTest {
		return append(whole, words(test.Suite+" "+test.Title), words(test.Title)), shortened
	}
	// A class is named after its module or file: tests.test_cart.TestTotals, or shop.CartTest$Nested.
	for class := test.Suite; class != ""; class = class[:max(strings.LastIndexAny(class, ".$"), 0)] {
		whole = append(whole, words(class))
	}
	return whole, shortened
}

// sourceExtensions are those of languages whose runners report a module or class in place of its file.
var sourceExtensions = []string{".py", ".java", ".kt", ".scala", ".groovy", ".cs", ".php", ".rb"}

// withoutExtension also takes it from the file in a name such as tests/test_cart.py::test_total.
func withoutExtension(name string) string {
	file, rest, _ := strings.Cut(strings.ReplaceAll(name, `\`, "/"), "::")
	if slices.Contains(sourceExtensions, path.Ext(file)) {
		file = strings.TrimSuffix(file, path.Ext(file))
	}
	return file + " " + words(rest)
}

// tails gives the words of a path, and then of what is left as each leading folder is dropped.
func tails(name string) []string {
	all := []string{words(name)}
	for {
		var more bool
		_, name, more = strings.Cut(name, "/")
		if !more {
			return all
		}
		if words(name) != all[len(all)-1] {
			all = append(all, words(name))
		}
	}
}

func words(text string) string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	return strings.Join(strings.FieldsFunc(text, isSeparator), " ")
}
