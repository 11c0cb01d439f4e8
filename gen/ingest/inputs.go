package ingest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/archive/jsonscan"
	"github.com/testlore/testlore/gen/internal/spool"
)

// source is a file that may hold results.
type source struct {
	archive.File
	size  int64
	read  *atomic.Int64 // bytes so far
	batch int           // files of different batches are never one run by default
	named bool          // the user named it, so it should hold results
	err   error         // why it cannot even be opened
}

// inputs expands arguments to sources.
type inputs struct {
	options *Options
	sources []source
	sites   []fs.FS
	batch   int
	seen    map[string]bool
	zips    []*os.File
	spooled []string

	// Reports may attach these files, and those in these folders.
	files   []inputFile
	folders []inputFolder
	// attachments holds content that is in no file of its own.
	attachments spool.Spool
}

func newInputs(o *Options) *inputs { return &inputs{options: o, seen: map[string]bool{}} }

func (in *inputs) absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(in.options.Dir, name)
}

func (in *inputs) addArgument(name string) error {
	if name == "-" {
		return in.addStream("standard input", in.options.Stdin)
	}
	info, err := os.Stat(in.absolute(name))
	switch {
	case err == nil:
		return in.addPath(name, info, true)
	case strings.ContainsAny(name, "*?[{"):
		return in.addGlob(name)
	}
	return fmt.Errorf("%s: %w", name, withoutPath(err))
}

func (in *inputs) addGlob(glob string) error {
	base, pattern := doublestar.SplitPattern(path.Clean(filepath.ToSlash(glob)))
	matches, err := doublestar.Glob(os.DirFS(in.absolute(base)), pattern, doublestar.WithNoFollow())
	if err != nil {
		return fmt.Errorf("%s: %w", glob, err)
	}
	isUnwanted := func(folder string) bool { return isClutter(folder) && !strings.Contains(pattern, folder) }
	matches = slices.DeleteFunc(matches, func(match string) bool {
		return slices.ContainsFunc(strings.Split(match, "/"), isUnwanted)
	})
	if len(matches) == 0 {
		return fmt.Errorf("%s: no file matches this pattern", glob)
	}
	slices.Sort(matches)
	for _, match := range matches {
		name := path.Join(base, match)
		info, err := os.Stat(in.absolute(name))
		if err != nil || in.isExcluded(in.absolute(name)) {
			continue
		}
		if err := in.addPath(name, info, false); err != nil {
			return err
		}
	}
	return nil
}

func (in *inputs) addPath(name string, info fs.FileInfo, named bool) error {
	switch {
	case info.IsDir():
		in.nextBatch()
		in.folders = append(in.folders, inputFolder{in.absolute(name), true})
		in.addFolder(name)
	case info.Mode().IsRegular():
		in.nextBatch()
		in.folders = append(in.folders, inputFolder{filepath.Dir(in.absolute(name)), false})
		in.addFile(name, in.absolute(name), info, named)
	case named: // a pipe
		pipe, err := os.Open(in.absolute(name))
		if err != nil {
			return fmt.Errorf("%s: %w", name, withoutPath(err))
		}
		defer pipe.Close()
		return in.addStream(name, pipe)
	}
	return nil
}

func (in *inputs) nextBatch() {
	if in.options.Each {
		in.batch++
	}
}

func (in *inputs) addStream(name string, r io.Reader) error {
	if r == nil {
		return fmt.Errorf("%s is not available", name)
	}
	in.nextBatch()
	if in.seen[name] {
		return nil
	}
	in.seen[name] = true
	file, info, err := in.spool(r)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	in.addFile(name, file, info, true)
	return nil
}

// spool copies a stream to a temporary file, so that it can be read more than once.
func (in *inputs) spool(r io.Reader) (string, fs.FileInfo, error) {
	file, err := os.CreateTemp("", "testlore-input-")
	if err != nil {
		return "", nil, err
	}
	in.spooled = append(in.spooled, file.Name())
	size, err := io.Copy(file, io.LimitReader(r, archive.MaxExpanded+1))
	if err = errors.Join(err, file.Close()); err != nil {
		return "", nil, err
	}
	if size > archive.MaxExpanded {
		return "", nil, fmt.Errorf("it is longer than the limit of %d GB", archive.MaxExpanded>>30)
	}
	info, err := os.Stat(file.Name())
	return file.Name(), info, err
}

// isClutter names the folders that are not searched.
func isClutter(folder string) bool {
	return slices.Contains([]string{".git", "node_modules", "__MACOSX"}, folder)
}

func (in *inputs) isExcluded(file string) bool {
	if in.options.Exclude == "" {
		return false
	}
	separator := string(filepath.Separator)
	return strings.HasPrefix(file+separator, in.absolute(in.options.Exclude)+separator)
}

func (in *inputs) addFolder(name string) {
	folder := in.absolute(name)
	if in.seen[folder] {
		return
	}
	in.seen[folder] = true
	entries, err := os.ReadDir(folder)
	if err != nil {
		in.addFault(name, err)
	}
	isManifest := func(entry fs.DirEntry) bool { return entry.Name() == history.ManifestName }
	if slices.ContainsFunc(entries, isManifest) && isSite(os.DirFS(folder)) {
		in.sites = append(in.sites, os.DirFS(folder))
		return
	}
	for _, entry := range entries {
		childName := filepath.Join(name, entry.Name())
		child := filepath.Join(folder, entry.Name())
		if entry.IsDir() {
			if !isClutter(entry.Name()) && child != in.absolute(in.options.Exclude) {
				in.addFolder(childName)
			}
			continue
		}
		// Links to files are followed; links to folders could loop.
		info, err := os.Stat(child)
		if err == nil && info.Mode().IsRegular() {
			in.addFile(childName, child, info, false)
		}
	}
}

func (in *inputs) addFile(name, file string, info fs.FileInfo, named bool) {
	if in.seen[file] {
		return
	}
	in.seen[file] = true
	in.files = append(in.files, inputFile{path: filepath.ToSlash(file), batch: in.batch})
	name = path.Clean(filepath.ToSlash(name))
	if !named && isTrace(name) {
		in.addFault(name, archive.ErrNotResults)
		return
	}
	isZip := hasZipName(name) || named && startsAsZip(file)
	if isZip {
		if err := in.addZip(name, file, info, &zipBudget{}); err != nil {
			in.addFault(name, err)
		}
		return
	}
	in.add(archive.File{
		Name: name, Path: filepath.ToSlash(file), Modified: info.ModTime(),
		Open: opener(file), OpenLog: opener(file + "-wal"),
	}, info.Size(), named)
}

func (in *inputs) add(file archive.File, size int64, named bool) {
	if !archive.PlausibleTime(file.Modified.UnixMilli()) {
		file.Modified = time.Now()
	}
	s := source{File: file, size: size, read: new(atomic.Int64), batch: in.batch, named: named}
	if !named && isAttachment(file.Name) { // it may itself look like results
		s.err = archive.ErrNotResults
	}
	in.sources = append(in.sources, s)
}

// isAttachment knows the names under which Allure and Playwright keep what a test attached.
func isAttachment(name string) bool {
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	folder := path.Base(path.Dir(name))
	inPlaywrightFolder := folder == "attachments" || folder == "resources"
	return strings.HasSuffix(stem, "-attachment") || inPlaywrightFolder && endsInSHA1(stem)
}

func endsInSHA1(text string) bool {
	const digits = 40
	return len(text)-len(strings.TrimRight(text, "0123456789abcdef")) >= digits
}

// addFault lists a file that will not be read, so that it is counted or reported in its turn.
func (in *inputs) addFault(name string, err error) {
	file := archive.File{Name: filepath.ToSlash(name)}
	in.sources = append(in.sources, source{File: file, read: new(atomic.Int64), batch: in.batch, err: err})
}

func opener(file string) func() (io.ReadCloser, error) {
	// O_NONBLOCK means nothing to a regular file, but spares os four system calls on each.
	return func() (io.ReadCloser, error) { return os.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0) }
}

// withoutPath drops the operation and path from a file error, for a message that names the file itself.
func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

func isSite(folder fs.FS) bool {
	manifest, err := folder.Open(history.ManifestName)
	if err != nil {
		return false
	}
	defer manifest.Close()
	var s jsonscan.Scanner
	s.Reset(nil, manifest)
	for key := range s.Keys() {
		if key == "testlore_format" {
			return true
		}
	}
	return false
}
