package repo

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/store"
)

// storedCopy is another instance of a stored file. It may be damaged too.
type storedCopy struct {
	data  []byte
	where string
}

// copiesOf finds what the store itself keeps of a file: its script copy, and its earlier versions.
func (r *repairer) copiesOf(ctx context.Context, stored string) (copies []storedCopy, err error) {
	if r.site.Publisher != nil {
		scripts, err := r.stored.Read(ctx, []string{stored + CopySuffix})
		if err != nil {
			return nil, err
		}
		data := r.site.Publisher.ReadCopy(scripts[0])
		if data != nil {
			copies = append(copies, storedCopy{data, "its script copy"})
		}
	}
	versioned, ok := r.stored.(store.Versioned)
	if !ok {
		return copies, nil
	}
	versions, err := versioned.Versions(ctx, stored)
	for _, data := range versions {
		copies = append(copies, storedCopy{data, "the branch's history"})
	}
	return copies, err
}

// restoreAll makes the damaged files that have a good copy part of the commit, and gives the others.
func (r *repairer) restoreAll(ctx context.Context, damaged []damagedFile) (lost []history.File, err error) {
	for _, file := range damaged {
		data, where, err := r.findGoodCopy(ctx, file.File)
		if err != nil {
			return nil, err
		}
		if data == nil {
			lost = append(lost, file.File)
			continue
		}
		r.draft.written.put(file.Name, file.Rows, data)
		r.Mended = append(r.Mended, fmt.Sprintf("%s from %s.", r.site.Key.StoredName(file.Name), where))
	}
	return lost, nil
}

// findGoodCopy gives plain content, or nil.
func (r *repairer) findGoodCopy(ctx context.Context, file history.File) (data []byte, where string, err error) {
	copies, err := r.copiesOf(ctx, r.site.Key.StoredName(file.Name))
	if err != nil {
		return nil, "", err
	}
	for _, candidate := range copies {
		if data, err := r.site.Key.Check(file, candidate.data); err == nil {
			return data, candidate.where, nil
		}
	}
	for _, other := range r.From {
		contents, err := readLike(ctx, other.History, file)
		if isDamage(err) {
			continue
		} else if err != nil {
			return nil, "", err
		}
		if file.Check(contents[0]) == nil {
			return contents[0], other.Place, nil
		}
	}
	return nil, "", nil
}

// readLike reads a file of equal content from another site, which may have stored it at another revision.
func readLike(ctx context.Context, other *history.History, file history.File) ([][]byte, error) {
	candidates := other.Files()
	if path.Dir(file.Name) == evidenceFolder {
		var err error
		if candidates, err = evidenceFiles(ctx, other.Loader, other.Manifest); err != nil {
			return nil, err
		}
	}
	name := file.Name
	for _, candidate := range candidates {
		if contentKey(candidate.Name) == contentKey(file.Name) {
			name = candidate.Name
		}
	}
	return other.Source.Read(ctx, []string{name})
}

// kindOf is the first word of a file's plain name, such as runs or details.
func kindOf(file history.File) string {
	kind, _, _ := strings.Cut(path.Base(file.Name), "-")
	return kind
}
