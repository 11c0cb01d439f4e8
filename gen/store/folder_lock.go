package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockName = ".testlore-lock"
	lockPoll = 4 * time.Millisecond
)

// folderLock is the operating system's lock on a file in the site, so it ends with its process.
type folderLock struct{ file *flock.Flock }

// lock waits for the folder's lock, then clears what a killed writer left.
func (f *folder) lock(ctx context.Context) (*folderLock, error) {
	ctx, waiting := waitFor(ctx, "another testlore to release the lock "+f.pathOf(lockName), f.timeout)
	defer waiting.end()
	for {
		file := flock.New(f.pathOf(lockName), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(fileMode))
		if err := awaitLock(ctx, file, waiting); err != nil {
			return nil, fmt.Errorf("cannot write to %s: %w", f, err)
		}
		lock := &folderLock{file: file}
		if lock.isCurrent() {
			if err := os.RemoveAll(f.pathOf(stagingName)); err != nil {
				return nil, errors.Join(err, lock.release())
			}
			return lock, nil
		}
		if err := file.Unlock(); err != nil {
			return nil, err
		}
	}
}

// awaitLock counts a change of holder as progress, so a long queue of writers does not time out.
func awaitLock(ctx context.Context, file *flock.Flock, waiting *wait) error {
	var created time.Time // each holder makes the file anew
	for {
		locked, err := file.TryLock()
		if locked || err != nil {
			return err
		}
		if info, err := os.Stat(file.Path()); err == nil && !info.ModTime().Equal(created) {
			created = info.ModTime()
			waiting.progressed()
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(lockPoll):
		}
	}
}

// isCurrent is false if the previous holder removed the file after we opened it.
func (l *folderLock) isCurrent() bool {
	held, err := l.file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(l.file.Path())
	return err == nil && os.SameFile(held, named)
}

// release also removes the file, which is no part of a published site.
func (l *folderLock) release() error {
	if os.Remove(l.file.Path()) == nil {
		return l.file.Unlock()
	}
	// Windows removes a file only once nobody has it open, which keeps this safe.
	err := l.file.Unlock()
	if onWindows {
		_ = os.Remove(l.file.Path())
	}
	return err
}
