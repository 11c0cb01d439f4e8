// Package testpath finds the file in a repository that holds a test.
//
// Runners name a test from where they were started, or by a module, class or package. A name is
// looked up first in the folders above its result file and the working directory, which costs a few
// system calls. Only if that fails are the repository's files listed.
package testpath

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/testlore/testlore/app/model"
)

// Finder looks tests up in one repository, and remembers what it has seen there.
// All its paths are from the repository's root, with forward slashes. It is not safe for concurrent use.
type Finder struct {
	files   fs.FS
	dir     string
	tracked func() []string
	// byName holds the tracked files by their base name, for the extensions that are indexed.
	byName  map[string][]string
	indexed map[string]bool

	exists     map[string]bool
	candidates map[lookup][]candidate
	modules    map[string]string              // Go module paths, by the folder of their go.mod
	goTests    map[string]map[string][]string // files, by folder and test function
}

// Report is where some tests were read from.
type Report struct {
	// Name is the result file as the user gave it.
	Name string
	// Folder holds the result file. It is empty if that is outside the repository.
	Folder string
	Tool   string
}

// lookup is all that decides a test's candidates.
type lookup struct{ folder, tool, file, suite string }

// candidate is a file, or a Go package's folder, that a name can mean.
type candidate struct {
	// base is the folder from which the runner would have named it so.
	base string
	path string
}

// New searches files, from the working directory dir. It calls listTracked at most once.
func New(files fs.FS, dir string, listTracked func() []string) *Finder {
	return &Finder{
		files: files, dir: dir, tracked: sync.OnceValue(listTracked),
		byName: map[string][]string{}, indexed: map[string]bool{},
		exists: map[string]bool{}, candidates: map[lookup][]candidate{},
		modules: map[string]string{}, goTests: map[string]map[string][]string{},
	}
}

// Find gives the path of each of a report's tests, or "" where none fits or several do.
func (f *Finder) Find(report Report, tests []*model.Test) []string {
	paths := make([]string, len(tests))
	bases := map[string]bool{}
	var ambiguous []int
	var last lookup
	var found []candidate
	for i, test := range tests {
		key := lookup{report.Folder, report.Tool, test.File, test.Suite}
		if i == 0 || key != last {
			last = key
			found = f.lookUp(key)
			if len(found) == 1 {
				bases[found[0].base] = true
			}
		}
		switch {
		case len(found) == 1:
			paths[i] = f.fileIn(found[0], report, test)
		case len(found) > 1:
			ambiguous = append(ambiguous, i)
		}
	}
	for _, i := range ambiguous {
		test := tests[i]
		chosen, ok := choose(f.lookUp(lookup{report.Folder, report.Tool, test.File, test.Suite}), bases, report.Name)
		if ok {
			paths[i] = f.fileIn(chosen, report, test)
		}
	}
	return paths
}

// Holds reports whether the repository has a file or folder.
func (f *Finder) Holds(name string) bool {
	exists, known := f.exists[name]
	if known {
		return exists
	}
	// Most names that are tried fail at a folder which they share with others.
	if fs.ValidPath(name) && (name == "." || f.Holds(path.Dir(name))) {
		_, err := fs.Stat(f.files, name)
		exists = err == nil
	}
	f.exists[name] = exists
	return exists
}

// trackedAs gives the tracked files with a base name.
func (f *Finder) trackedAs(name string) []string {
	extension := path.Ext(name)
	if !f.indexed[extension] {
		f.indexed[extension] = true
		for _, file := range f.tracked() {
			if strings.HasSuffix(file, extension) {
				f.byName[path.Base(file)] = append(f.byName[path.Base(file)], file)
			}
		}
	}
	return f.byName[name]
}

func (f *Finder) lookUp(key lookup) []candidate {
	found, known := f.candidates[key]
	if known {
		return found
	}
	if key.tool == "go" {
		found = f.goPackage(key)
	} else {
		found = f.source(key)
	}
	f.candidates[key] = found
	return found
}

func (f *Finder) fileIn(found candidate, report Report, test *model.Test) string {
	if report.Tool == "go" {
		return f.goFile(found.path, test.Title)
	}
	return found.path
}

func (f *Finder) source(key lookup) []candidate {
	names := sourceNames(key)
	for _, base := range f.bases(key.folder) {
		for _, name := range names {
			file := path.Join(base, name.folder, name.file)
			if f.Holds(file) {
				return []candidate{{base, file}}
			}
		}
	}
	var found []candidate
	for _, name := range names {
		for _, file := range f.trackedAs(path.Base(name.file)) {
			base, fits := strings.CutSuffix("/"+file, "/"+name.file)
			base = strings.TrimSuffix(base, "/"+name.folder)
			if fits {
				found = append(found, candidate{path.Clean("." + base), file})
			}
		}
	}
	return found
}

// bases are the folders that the runner may have been started in, the likeliest first.
func (f *Finder) bases(reportFolder string) []string {
	fromDir := withParents(f.dir)
	isShared := func(folder string) bool { return slices.Contains(fromDir, folder) }
	return append(slices.DeleteFunc(withParents(reportFolder), isShared), fromDir...)
}

func withParents(folder string) []string {
	var folders []string
	for fs.ValidPath(folder) && folder != "." {
		folders = append(folders, folder)
		folder = path.Dir(folder)
	}
	return append(folders, ".")
}

// choose picks the candidate beside all of the report's other tests,
// or else the only one that the report is named after.
func choose(found []candidate, bases map[string]bool, reportName string) (candidate, bool) {
	chosen := slices.DeleteFunc(slices.Clone(found), func(c candidate) bool { return len(bases) > 1 || !bases[c.base] })
	if len(chosen) == 1 {
		return chosen[0], true
	}
	name := words(reportName)
	chosen = slices.DeleteFunc(slices.Clone(found), func(c candidate) bool {
		return c.base == "." || !strings.Contains(name, words(path.Base(c.base)))
	})
	if len(chosen) == 1 {
		return chosen[0], true
	}
	return candidate{}, false
}

// words puts a space around each word, so that one name can be found whole in another.
func words(name string) string {
	isBreak := func(r rune) bool { return strings.ContainsRune("/._- ", r) }
	return " " + strings.Join(strings.FieldsFunc(strings.ToLower(name), isBreak), " ") + " "
}
