package testpath

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/testlore/testlore/app/model"
)

// sourceName is a file that a test may be in.
type sourceName struct {
	// folder is where a project usually keeps such files. It is tried first, and not required.
	folder string
	file   string
}

// sourceExtensions tell a file's name from a dotted module, an assembly or a page.
var sourceExtensions = strings.Fields(`.py .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .coffee .rb .php .java .kt
	.groovy .scala .clj .cs .fs .vb .go .rs .c .cc .cpp .cxx .h .hpp .m .mm .swift .dart .ex .exs .erl .lua .pl .t .r .jl
	.sh .bats .ps1 .feature .robot .yaml .yml .sql`)

// sourceNames gives the files that a test's file or class can stand for.
func sourceNames(key lookup) []sourceName {
	file, _, _ := strings.Cut(key.file, "::") // Pest appends the test
	if slices.Contains(sourceExtensions, strings.ToLower(path.Ext(file))) {
		return []sourceName{{file: path.Clean(file)}}
	}
	class := key.suite
	at := strings.LastIndex(class, model.SuiteSeparator)
	if at >= 0 {
		class = class[at+len(model.SuiteSeparator):]
	}
	class, _, _ = strings.Cut(class, "(") // a fixture's arguments
	switch {
	case strings.HasSuffix(strings.ToLower(file), ".dll"):
		return dotNetNames(class)
	case file != "": // Allure's package
		return append(pythonNames(file, key.tool), jvmNames(file)...)
	}
	return append(pythonNames(class, key.tool), jvmNames(class)...)
}

// splitClass parts a dotted name at its first capital: "shop.cart.TestSum.Inner" at "TestSum".
func splitClass(name string) (packages, classes []string) {
	if name == "" || strings.ContainsAny(name, " /") {
		return nil, nil
	}
	words := strings.Split(name, ".")
	first := slices.IndexFunc(words, isCapitalised)
	if first < 0 {
		return words, nil
	}
	return words[:first], words[first:]
}

func isCapitalised(word string) bool { return strings.IndexFunc(word, unicode.IsUpper) == 0 }

// pythonNames reads a module and the classes in it. Folders and modules may have capitals too.
func pythonNames(name, tool string) []sourceName {
	words := slices.Concat(splitClass(name))
	var names []sourceName
	for len(words) > 0 {
		module := words[len(words)-1]
		looksLikeTests := strings.HasPrefix(module, "test") || strings.HasSuffix(module, "_test")
		if tool == "pytest" || looksLikeTests {
			names = append(names, sourceName{file: strings.Join(words, "/") + ".py"})
		}
		if !isCapitalised(module) {
			break
		}
		words = words[:len(words)-1]
	}
	return names
}

func jvmNames(name string) []sourceName {
	packages, classes := splitClass(name)
	if len(classes) == 0 {
		return nil
	}
	class, _, _ := strings.Cut(classes[0], "$")
	looksLikeTests := strings.Contains(class, "Test") || strings.HasSuffix(class, "Spec")
	if len(packages) == 0 && !looksLikeTests {
		return nil
	}
	file := path.Join(path.Join(packages...), class)
	return []sourceName{
		{"src/test/java", file + ".java"}, {"src/test/kotlin", file + ".kt"},
		{"src/test/groovy", file + ".groovy"}, {"src/test/scala", file + ".scala"},
	}
}

// dotNetNames goes by the class alone, as a namespace need not be a folder.
func dotNetNames(name string) []sourceName {
	class, _, _ := strings.Cut(name[strings.LastIndexByte(name, '.')+1:], "+")
	if class == "" {
		return nil
	}
	return []sourceName{{file: class + ".cs"}}
}
