package testpath

import (
	"bytes"
	"io/fs"
	"path"
	"strings"
)

// goPackage finds the folder of an import path.
func (f *Finder) goPackage(key lookup) []candidate {
	for _, base := range f.bases(key.folder) {
		if folder, ok := f.inModule(base, key.file); ok {
			return []candidate{{base, folder}}
		}
	}
	var found []candidate
	for _, file := range f.trackedAs("go.mod") {
		if folder, ok := f.inModule(path.Dir(file), key.file); ok {
			found = append(found, candidate{path.Dir(file), folder})
		}
	}
	return found
}

// inModule gives a package's folder, if it is in the module whose go.mod is in base.
func (f *Finder) inModule(base, importPath string) (string, bool) {
	module, known := f.modules[base]
	if !known {
		content, _ := fs.ReadFile(f.files, path.Join(base, "go.mod")) // most folders have none
		module = modulePath(string(content))
		f.modules[base] = module
	}
	rest, inside := strings.CutPrefix(importPath+"/", module+"/")
	if module == "" || !inside {
		return "", false
	}
	folder := path.Join(base, rest)
	return folder, f.Holds(folder)
}

func modulePath(goMod string) string {
	for line := range strings.Lines(goMod) {
		fields := strings.Fields(line)
		if len(fields) > 1 && fields[0] == "module" {
			return strings.Trim(fields[1], `"`)
		}
	}
	return ""
}

// goFile finds the file that declares a test, or the test around a subtest.
func (f *Finder) goFile(folder, title string) string {
	declared, known := f.goTests[folder]
	if !known {
		declared = f.readGoTests(folder)
		f.goTests[folder] = declared
	}
	function, _, _ := strings.Cut(title, "/")
	if len(declared[function]) != 1 { // files for different systems can each declare it
		return ""
	}
	return declared[function][0]
}

func (f *Finder) readGoTests(folder string) map[string][]string {
	declared := map[string][]string{}
	entries, _ := fs.ReadDir(f.files, folder) // what cannot be read declares nothing
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "_test.go") || !entry.Type().IsRegular() {
			continue
		}
		file := path.Join(folder, entry.Name())
		source, _ := fs.ReadFile(f.files, file)
		for _, declaration := range bytes.Split(source, []byte("\nfunc "))[1:] {
			name, _, _ := bytes.Cut(declaration, []byte("("))
			declared[string(name)] = append(declared[string(name)], file)
		}
	}
	return declared
}
