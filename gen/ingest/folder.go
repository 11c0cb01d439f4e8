package ingest

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testlore/testlore/gen/archive"
)

// projectFiles mark the folder in which a runner is started.
var projectFiles = []string{"package.json", "go.mod", "pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini"}

// runnerFolder finds where a report's runner was started, from the repository's root, given its tests' paths.
// That is the folder that the report names, or else the nearest project around the report or the
// working directory, if it holds the tests. It is empty for the root, and if not known.
func (r *repository) runnerFolder(report *archive.Report, file archive.File, dir string, paths []string) string {
	first := slices.IndexFunc(paths, func(found string) bool { return found != "" })
	if first < 0 {
		return ""
	}
	holdsTests := func(folder string) bool { return strings.HasPrefix(paths[first], folder+"/") }
	if folder, ok := r.relative(report.Root); ok && holdsTests(folder) {
		return folder
	}
	for _, start := range []string{path.Dir(file.Path), dir} {
		folder, inside := r.relative(start)
		for ; inside && folder != "."; folder = path.Dir(folder) {
			if holdsTests(folder) && r.isProject(folder) {
				return folder
			}
		}
	}
	return ""
}

func (r *repository) isProject(folder string) bool {
	return slices.ContainsFunc(projectFiles, func(name string) bool {
		_, err := os.Stat(filepath.Join(r.root, folder, name))
		return err == nil
	})
}

// workingFolder is the working directory, from the repository's root. It is empty at the root, and outside.
func (r *repository) workingFolder(dir string) string {
	folder, _ := r.relative(dir)
	if r.root == "" || folder == "." {
		return ""
	}
	return folder
}
