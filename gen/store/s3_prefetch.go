package store

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

var _ Prefetcher = (*bucketState)(nil)

// prefetched is what a state asked for ahead of need.
type prefetched struct {
	mutex    sync.Mutex
	files    map[string]object
	listings map[string][]string
}

func (s *bucketState) Prefetch(ctx context.Context, names, folders []string) error {
	if err := checkNames(slices.Concat(names, folders)...); err != nil {
		return err
	}
	// More than this many at once would cost more in new connections than a second round does.
	const mostRequests = 96
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(mostRequests)
	for _, folder := range folders {
		group.Go(func() error {
			below, err := s.List(ctx, folder)
			if err == nil {
				s.prefetched.keepListing(folder, below)
			}
			return err
		})
	}
	for _, name := range names {
		group.Go(func() error {
			file, err := s.get(ctx, name)
			if err == nil {
				s.prefetched.keepFile(name, file)
			}
			return err
		})
	}
	return group.Wait()
}

func newPrefetched() *prefetched {
	return &prefetched{files: map[string]object{}, listings: map[string][]string{}}
}

func (p *prefetched) keepFile(name string, file object) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.files[name] = file
}

func (p *prefetched) keepListing(folder string, names []string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.listings[folder] = names
}

// file gives data that the caller may change.
func (p *prefetched) file(name string) (object, bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	file, ok := p.files[name]
	file.data = slices.Clone(file.data)
	return file, ok
}

func (p *prefetched) listing(folder string) ([]string, bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	names, ok := p.listings[folder]
	return slices.Clone(names), ok
}

// forget is for a commit, after which files and listings are out of date. Immutable files stay true.
func (p *prefetched) forget(deleted []string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	clear(p.listings)
	for name, file := range p.files {
		if !isImmutable(name) || file.data == nil || slices.Contains(deleted, name) {
			delete(p.files, name)
		}
	}
}
