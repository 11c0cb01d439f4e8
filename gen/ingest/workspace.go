package ingest

import (
	"cmp"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testlore/testlore/gen/redact"
)

// workspace makes the paths of test files the same on every machine.
type workspace struct {
	roots []string // certainly the project's: the checkout and the CI's workspace
	dir   string   // perhaps the project's
	home  string
	files map[string]location
}

// location is a path split into the workspace it was in, if any, and the rest.
type location struct{ root, file string }

func newWorkspace(dir string, e env, roots ...string) *workspace {
	w := &workspace{home: tidyPath(cmp.Or(e["HOME"], e["USERPROFILE"])), files: map[string]location{}}
	for _, root := range roots {
		root = tidyPath(root)
		if len(root) > 1 && root != w.home {
			w.roots = append(w.roots, root)
		}
	}
	dir = tidyPath(dir)
	if len(dir) > 1 && dir != w.home {
		w.dir = dir
	}
	return w
}

func tidyPath(name string) string {
	if name == "" {
		return ""
	}
	if rest, ok := strings.CutPrefix(name, "file://"); ok {
		name = urlPath(rest)
	}
	if strings.HasPrefix(name, "_/") { // Go's name for a package outside any module
		name = name[1:]
	}
	return path.Clean(strings.ReplaceAll(name, `\`, "/"))
}

func urlPath(escaped string) string {
	name, err := url.PathUnescape(escaped)
	if err != nil {
		name = escaped
	}
	if len(name) > 2 && name[2] == ':' { // /C:/shop
		return name[1:]
	}
	return name
}

func (w *workspace) locate(name string) location {
	found, ok := w.files[name]
	if !ok {
		found.file = tidyPath(name)
		if redact.IsAbsolute(found.file) {
			n := w.rootLength(found.file)
			found = location{found.file[:n], strings.TrimPrefix(found.file[n:], "/")}
		}
		w.files[name] = found
	}
	return found
}

// sourceFolders are where projects keep code and tests, directly under their root.
var sourceFolders = []string{
	"packages", "apps", "libs", "services", "modules", "src", "lib", "test", "tests", "__tests__",
	"spec", "specs", "e2e", "cypress", "features",
}

// rootLength finds where an absolute path leaves its workspace, by the best evidence at hand.
// It never looks at a run's other paths, as those change with sharding.
func (w *workspace) rootLength(file string) int {
	for _, root := range w.roots {
		if strings.HasPrefix(file, root+"/") {
			return len(root)
		}
	}
	wellKnown := redact.WorkspaceLength(file)
	if wellKnown > 0 {
		return wellKnown
	}
	home := redact.HomeLength(file)
	if w.home != "" && strings.HasPrefix(file, w.home+"/") {
		home = len(w.home)
	}
	var slashes []int
	for i := home; i < len(file); i++ {
		if file[i] == '/' {
			slashes = append(slashes, i)
		}
	}
	if len(slashes) == 0 {
		return 0
	}
	if cut, ok := w.cutToLocalFile(file, slashes); ok {
		return cut
	}
	if cut, ok := cutToSourceFolder(file, slashes, home > 0); ok {
		return cut
	}
	if w.dir != "" && strings.HasPrefix(file, w.dir+"/") {
		return len(w.dir)
	}
	return slashes[len(slashes)-1]
}

// cutToLocalFile finds the first slash after which a path names a file of this project, in a folder.
func (w *workspace) cutToLocalFile(file string, slashes []int) (int, bool) {
	local := cmp.Or(append(slices.Clone(w.roots), w.dir)...)
	if local == "" {
		return 0, false
	}
	for _, cut := range slashes[:len(slashes)-1] {
		if _, err := os.Stat(filepath.FromSlash(local + file[cut:])); err == nil {
			return cut, true
		}
	}
	return 0, false
}

// cutToSourceFolder finds the first slash before one of sourceFolders.
func cutToSourceFolder(file string, slashes []int, inHome bool) (int, bool) {
	for i, cut := range slashes[:len(slashes)-1] {
		folder := file[cut+1 : slashes[i+1]]
		// ~/src and /usr/src hold projects; they are not inside one.
		isSystemSource := folder == "src" && slices.Contains([]string{"usr", "go"}, path.Base(file[:cut]))
		holdsProjects := inHome && i == 0 || isSystemSource
		if slices.Contains(sourceFolders, folder) && !holdsProjects {
			return cut, true
		}
	}
	return 0, false
}

// paths rewrites text that was written in the given workspaces, or in this one.
func (w *workspace) paths(roots ...string) redact.Paths {
	roots = append(slices.DeleteFunc(roots, func(root string) bool { return root == "" }), w.roots...)
	if len(w.roots) == 0 && w.dir != "" {
		roots = append(roots, w.dir)
	}
	return redact.Paths{Roots: roots, Home: w.home}
}

// rootIn finds the workspace in an error's text, where that names the test's file by its whole path.
func rootIn(text, file string) string {
	if file == "" {
		return ""
	}
	at := strings.Index(text, "/"+file+":")
	if at < 0 {
		at = strings.Index(text, `\`+strings.ReplaceAll(file, "/", `\`)+":")
	}
	if at < 0 {
		return ""
	}
	root := tidyPath(text[strings.LastIndexAny(text[:at], " \t\n(\"'")+1 : at])
	if !redact.IsAbsolute(root) {
		return ""
	}
	return root
}
