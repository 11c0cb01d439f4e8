package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"
)

const (
	stagingName = ".testlore-staging"
	onWindows   = runtime.GOOS == "windows"

	// The user's umask narrows these.
	fileMode   = 0o666
	folderMode = 0o777
)

// apply writes a change under the folder's lock. Everything is staged before
// anything is renamed, so a full disk leaves the site as it was.
func (f *folder) apply(ctx context.Context, change Change) (err error) {
	files := change.writes()
	if len(files) == 0 {
		return f.remove(change.Delete) // a full disk has no room even for the staging folder
	}
	staging := f.pathOf(stagingName)
	defer func() {
		err = errors.Join(err, os.RemoveAll(staging))
		if errors.Is(err, syscall.ENOSPC) {
			err = fmt.Errorf("%w; free some space, as `testlore prune` can, and run the command again", err)
		}
	}()
	if err := os.Mkdir(staging, folderMode); err != nil {
		return err
	}
	staged := func(i int) string { return filepath.Join(staging, strconv.Itoa(i)) }
	err = inParallel(ctx, files, func(_ context.Context, i int, file File) error {
		if err := writeDurably(staged(i), file); err != nil {
			return fmt.Errorf("cannot write %s: %w", f.pathOf(file.Name), cmp.Or(errors.Unwrap(err), err))
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, file := range files {
		if file.Name == ManifestName {
			if err := f.syncParents(ctx, change.Files); err != nil {
				return err
			}
		}
		if err := moveInto(staged(i), f.pathOf(file.Name)); err != nil {
			return err
		}
	}
	if err := syncFolder(f.path); err != nil {
		return err
	}
	return f.remove(change.Delete)
}

func writeDurably(path string, content File) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	err = content.copyTo(file)
	if err == nil && content.Open == nil { // see File.Open
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

func moveInto(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), folderMode); err != nil {
		return err
	}
	err := os.Rename(from, to)
	// Windows refuses to replace a file while a reader has it open.
	for try := 0; onWindows && errors.Is(err, fs.ErrPermission) && try < 100; try++ {
		time.Sleep(20 * time.Millisecond)
		err = os.Rename(from, to)
	}
	return err
}

// syncParents makes the files' names survive a power cut.
func (f *folder) syncParents(ctx context.Context, files []File) error {
	parents := map[string]bool{}
	for _, file := range files {
		for name := file.Name; name != "."; {
			name = path.Dir(name)
			parents[f.pathOf(name)] = true
		}
	}
	return inParallel(ctx, slices.Collect(maps.Keys(parents)), func(_ context.Context, _ int, parent string) error {
		return syncFolder(parent)
	})
}

func syncFolder(path string) error {
	if onWindows {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	err = folder.Sync()
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		err = nil // some network file systems cannot sync a folder
	}
	return errors.Join(err, folder.Close())
}

// remove deletes files, and the folders that this leaves empty.
func (f *folder) remove(names []string) error {
	for _, name := range names {
		if err := os.Remove(f.pathOf(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for parent := path.Dir(name); parent != "." && syscall.Rmdir(f.pathOf(parent)) == nil; {
			parent = path.Dir(parent)
		}
	}
	return nil
}
