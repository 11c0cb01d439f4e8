package ingest

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/testlore/testlore/gen/redact"
)

// Why a file is not attached. A result file may come from a fork, and must not publish whatever the job can read.
var (
	errNotFound   = errors.New("the file was not found")
	errOutside    = errors.New("the file is outside the inputs and the workspace")
	errHidden     = errors.New("the file is hidden, or in a hidden folder")
	errNotRegular = errors.New("it is not a regular file")
)

// inputFile is any file below an input folder or inside an input zip.
type inputFile struct {
	path   string // as an archive.File has it
	batch  int
	member *zip.File // nil for a file on disk
}

// inputFolder is a folder that the user named, or that of a file which they named.
type inputFolder struct {
	path  string
	named bool
}

// content is a file that may be attached.
type content struct {
	size int64
	open func() (io.ReadCloser, error)
}

// attachmentFinder finds the files that reports name, often by the paths of another machine.
type attachmentFinder struct {
	workspaces []string
	folders    []inputFolder
	byName     map[string][]inputFile // by base name
	// shared are folders such as /tmp, of which a result file that lies there does not make the rest an input.
	shared []string
}

func newAttachmentFinder(in *inputs, w *workspace) *attachmentFinder {
	f := &attachmentFinder{
		workspaces: w.roots, folders: in.folders, shared: []string{os.TempDir()}, byName: map[string][]inputFile{},
	}
	if len(w.roots) == 0 && w.dir != "" {
		f.workspaces = []string{w.dir}
	}
	if w.home != "" {
		f.shared = append(f.shared, w.home)
	}
	for _, file := range in.files {
		name := path.Base(file.path)
		f.byName[name] = append(f.byName[name], file)
	}
	return f
}

// find looks for a file that a report names. The runner was started in the folder root, if that is known.
func (f *attachmentFinder) find(name string, report inputFile, root string) (content, error) {
	if name == "" {
		return content{}, errNotFound
	}
	name = tidyPath(name)
	folder := path.Dir(report.path)
	var places []string
	if !redact.IsAbsolute(name) {
		places = append(places, path.Join(folder, name))
	}
	// The inputs come before the path as written, which may hold a later run's file by now.
	places = append(places, f.bestMatch(name, report)...)
	if redact.IsAbsolute(name) {
		places = append(places, name)
	} else {
		for _, base := range append([]string{root}, f.workspaces...) {
			places = append(places, path.Join(base, name))
		}
	}
	for i := range len(name) {
		if name[i] == '/' {
			places = append(places, path.Join(folder, name[i:]))
		}
	}
	refusal := errNotFound
	for _, place := range places {
		found, err := f.open(place, report)
		if err == nil {
			return found, nil
		}
		if errors.Is(refusal, errNotFound) {
			refusal = err
		}
	}
	return content{}, refusal
}

// bestMatch gives the input file whose path ends most like a name, if there is just one. A base name
// alone is not enough, as every failed test of a suite may have a screenshot of the same name.
func (f *attachmentFinder) bestMatch(name string, report inputFile) []string {
	type score struct{ ending, nearness int }
	var best []string
	top := score{ending: 2}
	for _, file := range f.byName[path.Base(name)] {
		if file.batch != report.batch {
			continue
		}
		levels := strings.Split(file.path, "/")
		s := score{sharedEnd(levels, strings.Split(name, "/")), sharedStart(levels, strings.Split(report.path, "/"))}
		isBetter := s.ending > top.ending || s.ending == top.ending && s.nearness > top.nearness
		if isBetter {
			top = s
			best = nil
		}
		if s == top {
			best = append(best, file.path)
		}
	}
	if len(best) != 1 {
		return nil
	}
	return best
}

func sharedStart(a, b []string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func sharedEnd(a, b []string) int {
	n := 0
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

func (f *attachmentFinder) open(place string, report inputFile) (content, error) {
	for _, file := range f.byName[path.Base(place)] {
		if file.member == nil || file.path != place {
			continue
		}
		if isHidden(tidyPath(file.member.Name)) {
			return content{}, errHidden
		}
		return content{int64(file.member.UncompressedSize64), file.member.Open}, nil
	}
	if !filepath.IsAbs(place) {
		return content{}, errNotFound
	}
	target, err := filepath.EvalSymlinks(filepath.FromSlash(place))
	if err != nil {
		return content{}, errNotFound
	}
	refusal := errOutside
	for _, root := range f.roots(report) {
		inside, ok := below(root, target)
		switch {
		case !ok:
		case isHidden(inside) || slices.Contains(strings.Split(filepath.ToSlash(target), "/"), ".git"):
			refusal = errHidden
		default:
			return openBelow(root, inside)
		}
	}
	return content{}, refusal
}

// roots lists the folders from which a report may attach files, with their links resolved.
func (f *attachmentFinder) roots(report inputFile) []string {
	var roots []string
	for _, workspace := range f.workspaces {
		roots = append(roots, resolved(workspace))
	}
	for _, folder := range f.folders {
		_, holdsReport := below(folder.path, filepath.FromSlash(report.path))
		switch {
		case !folder.named && (!holdsReport || f.isShared(folder.path)):
		case holdsReport || !f.isLinkInWorkspace(folder.path):
			roots = append(roots, resolved(folder.path))
		}
	}
	return roots
}

// isShared reports whether a folder holds the home folder, the temporary one or the workspace.
func (f *attachmentFinder) isShared(folder string) bool {
	return slices.ContainsFunc(slices.Concat(f.shared, f.workspaces), func(other string) bool {
		_, holds := below(resolved(folder), resolved(other))
		return holds
	})
}

// isLinkInWorkspace reports whether a folder is reached through a link that a commit could have put there.
func (f *attachmentFinder) isLinkInWorkspace(folder string) bool {
	return slices.ContainsFunc(f.workspaces, func(workspace string) bool {
		inside, ok := below(filepath.FromSlash(workspace), folder)
		return ok && resolved(folder) != filepath.Join(resolved(workspace), inside)
	})
}

func resolved(name string) string {
	target, err := filepath.EvalSymlinks(filepath.FromSlash(name))
	if err != nil {
		return name
	}
	return target
}

// below gives a file's path from a folder, if it lies there.
func below(folder, file string) (string, bool) {
	inside, err := filepath.Rel(folder, file)
	return inside, err == nil && filepath.IsLocal(inside)
}

func isHidden(name string) bool { return strings.Contains("/"+filepath.ToSlash(name), "/.") }

// openBelow stays inside the root even if a link is put in the file's place meanwhile.
func openBelow(root, inside string) (content, error) {
	info, err := os.Lstat(filepath.Join(root, inside))
	if err != nil {
		return content{}, errNotFound
	}
	if !info.Mode().IsRegular() {
		return content{}, errNotRegular
	}
	return content{info.Size(), func() (io.ReadCloser, error) {
		folder, err := os.OpenRoot(root)
		if err != nil {
			return nil, err
		}
		defer folder.Close()
		return folder.OpenFile(inside, os.O_RDONLY|syscall.O_NONBLOCK, fs.FileMode(0))
	}}, nil
}
