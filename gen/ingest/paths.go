package ingest

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/ingest/testpath"
	"github.com/testlore/testlore/gen/redact"
)

// repository finds tests' paths in the work tree, or else in the CI's workspace.
type repository struct {
	root      string // empty if there is neither
	workspace *workspace
	finder    *testpath.Finder
	placed    map[placedTest]*model.Test
}

type placedTest struct {
	test *model.Test
	path string
}

func newRepository(c *runContext) *repository {
	root := cmp.Or(c.checkout.root, c.ci.Workspace)
	r := &repository{root: tidyPath(root), workspace: c.workspace, placed: map[placedTest]*model.Test{}}
	dir, _ := r.relative(c.options.Dir)
	r.finder = testpath.New(os.DirFS(root), dir, func() []string {
		return trackedFiles(c.checkout.root, c.options.Environ)
	})
	return r
}

// trackedFiles is empty outside a work tree, and if git fails.
func trackedFiles(root string, environ []string) []string {
	if root == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	git := exec.CommandContext(ctx, "git", "ls-files", "-z")
	git.Dir = root
	git.Env = append([]string{}, environ...) // nil would mean this process's
	out, err := git.Output()
	if err != nil {
		return nil
	}
	return strings.Split(string(out), "\x00")
}

// relative gives an absolute path from the repository's root, if it is inside.
func (r *repository) relative(name string) (string, bool) {
	rest, inside := strings.CutPrefix(tidyPath(filepath.ToSlash(name))+"/", r.root+"/")
	if !inside {
		return "", false
	}
	return path.Clean(rest), true
}

// findPaths gives the path of each result's test, as it was read, or "". It gives nil if it can know none.
func (r *repository) findPaths(report *archive.Report, file archive.File) []string {
	if r.root == "" || report.Exported {
		return nil
	}
	tests := make([]*model.Test, len(report.Results))
	exact := make([]string, len(tests))
	var named *model.Test
	for i, result := range report.Results {
		test := result.Test
		if i > 0 && test.File == named.File {
			exact[i] = exact[i-1]
		} else {
			exact[i] = r.exactPath(report.Root, test.File)
		}
		named = test
		tests[i] = r.searchable(test, exact[i])
	}
	folder, _ := r.relative(path.Dir(file.Path))
	paths := r.finder.Find(testpath.Report{Name: file.Name, Folder: folder, Tool: report.Job().Tool}, tests)
	for i := range paths {
		paths[i] = cmp.Or(exact[i], paths[i])
	}
	return paths
}

// exactPath is that of a file which a report places in this repository, by itself or by its runner's folder.
func (r *repository) exactPath(runnerFolder, file string) string {
	file = tidyPath(file)
	if !redact.IsAbsolute(file) {
		file = path.Join(tidyPath(runnerFolder), file)
	}
	inside, ok := r.relative(file)
	isFile := ok && len(path.Ext(inside)) > 1
	if isFile && r.finder.Holds(inside) {
		return inside
	}
	return ""
}

// noNames is a test that the finder has nothing to look for.
var noNames = &model.Test{}

// searchable gives the names to look a test up by.
func (r *repository) searchable(test *model.Test, exact string) *model.Test {
	if exact != "" {
		return noNames
	}
	file := r.workspace.locate(test.File).file
	if file == test.File {
		return test
	}
	return &model.Test{File: file, Suite: test.Suite, Title: test.Title}
}

// setPaths gives cleaned results the paths that findPaths found. Tests stay shared between results.
func (r *repository) setPaths(results []model.Result, paths []string, clean func(string) string) {
	for i, found := range paths {
		if found == "" {
			continue
		}
		key := placedTest{results[i].Test, found}
		if r.placed[key] == nil {
			test := *key.test
			test.Path = clean(found)
			r.placed[key] = &test
		}
		results[i].Test = r.placed[key]
	}
}
