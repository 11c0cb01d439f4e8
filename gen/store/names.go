package store

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"
)

// parallelism bounds the files in flight at once.
const parallelism = 16

// checkNames refuses names that could leave the site. Names come from
// manifests, which may be damaged or somebody else's.
func checkNames(names ...string) error {
	for _, name := range names {
		isInside := fs.ValidPath(name) && name != "."
		hasBadSign := strings.ContainsAny(name, `\:`) || strings.ContainsFunc(name, unicode.IsControl)
		if !isInside || hasBadSign {
			return fmt.Errorf("%q is not the name of a file inside a site", name)
		}
	}
	return nil
}

// writes lists all that the change writes, in order.
func (c Change) writes() []File {
	files := append([]File(nil), c.Files...)
	if c.Manifest != nil {
		files = append(files, File{Name: ManifestName, Data: c.Manifest})
	}
	return append(files, c.Pages...)
}

// commitGuard holds the rules that every State's Commit shares.
type commitGuard struct {
	access Access
	used   bool
}

func (g *commitGuard) admit(change Change) error {
	switch {
	case g.access != ForWriting:
		return errOpenedForReading
	case g.used:
		return errCommittedTwice
	}
	g.used = true
	for _, file := range change.writes() {
		if err := checkNames(file.Name); err != nil {
			return err
		}
	}
	return checkNames(change.Delete...)
}

// inParallel calls do for each item and stops at the first error.
func inParallel[T any](ctx context.Context, items []T, do func(ctx context.Context, index int, item T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelism)
	for i, item := range items {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return do(ctx, i, item)
		})
	}
	return group.Wait()
}

type readFunc func(ctx context.Context, name string) ([]byte, error)

// readEach implements State.Read with a function that reads one file.
func readEach(ctx context.Context, names []string, read readFunc) ([][]byte, error) {
	if err := checkNames(names...); err != nil {
		return nil, err
	}
	contents := make([][]byte, len(names))
	err := inParallel(ctx, names, func(ctx context.Context, i int, name string) (err error) {
		contents[i], err = read(ctx, name)
		return err
	})
	if err != nil {
		return nil, err
	}
	return contents, nil
}

// namesBelow picks the names that lie below a folder.
func namesBelow(names []string, folder string) []string {
	var below []string
	for _, name := range names {
		if strings.HasPrefix(name, folder+"/") {
			below = append(below, name)
		}
	}
	return below
}

// sameContent tells a missing file from an empty one, unlike bytes.Equal.
func sameContent(a, b []byte) bool {
	return (a == nil) == (b == nil) && string(a) == string(b)
}
