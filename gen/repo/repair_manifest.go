package repo

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/store"
)

// foundManifest is a plain manifest that could take the place of a lost one.
type foundManifest struct {
	*history.Manifest
	data  []byte
	where string
}

// checkNeverCommitted gives a DamageError if a store without a manifest has had one. Files of revision 1 do not show
// that, since a first writer leaves them if it is stopped. A page does, and so does any file on a git branch.
func (s *Site) checkNeverCommitted(ctx context.Context, stored store.State) error {
	names, err := stored.List(ctx, dataFolder)
	latest := 0
	for _, name := range names {
		if revision, ours := revisionOf(name); ours {
			latest = max(latest, revision)
		}
	}
	if err != nil || latest == 0 {
		return err
	}
	wasCommitted := latest > 1 || s.Store.Kind() == store.KindGit
	if !wasCommitted && s.Publisher != nil {
		pages, err := stored.Read(ctx, s.Publisher.Pages())
		if err != nil {
			return err
		}
		wasCommitted = slices.ContainsFunc(pages, func(page []byte) bool { return page != nil })
	}
	if wasCommitted {
		return &history.DamageError{File: history.ManifestName, Missing: true}
	}
	return nil
}

// findManifest gives the site's plain manifest or, if that is lost, the latest copy of it.
func (r *repairer) findManifest(ctx context.Context) ([]byte, error) {
	own, err := r.site.Key.OpenManifest(r.stored.Manifest())
	var parsed *history.Manifest
	if err == nil && own != nil {
		parsed, err = history.ParseManifest(own)
	}
	switch {
	case err != nil && !isDamage(err):
		return nil, r.site.locate(err)
	case parsed != nil:
		return r.checkAgainstSpare(ctx, foundManifest{parsed, own, ""})
	}
	found, err := r.findManifestCopy(ctx)
	if err != nil {
		return nil, r.site.locate(err)
	}
	if found.Manifest == nil {
		return nil, r.explainNoManifest(ctx)
	}
	r.Mended = append(r.Mended, fmt.Sprintf("%s from %s.", history.ManifestName, found.where))
	return found.data, nil
}

// checkAgainstSpare finds a manifest whose lists were changed, which would make intact files look lost.
func (r *repairer) checkAgainstSpare(ctx context.Context, own foundManifest) ([]byte, error) {
	if own.Spare.Name == "" {
		return own.data, nil
	}
	spares, err := r.readSpares(ctx, []string{r.site.Key.StoredName(own.Spare.Name)})
	switch {
	case err != nil:
		return nil, r.site.locate(err)
	case len(spares) == 0:
		r.Mended = append(r.Mended, "the spare copy of "+history.ManifestName+" by writing it again.")
	case !listSameFiles(spares[0].Manifest, own.Manifest):
		r.Mended = append(r.Mended, history.ManifestName+", which listed the wrong files, from its spare copy.")
		return spares[0].data, nil
	}
	return own.data, nil
}

// listSameFiles passes over the title and settings, which a person may have edited on purpose.
func listSameFiles(a, b *history.Manifest) bool {
	sameSegments := reflect.DeepEqual(a.Segments, b.Segments) && a.NextRun == b.NextRun
	return sameSegments && slices.Equal(a.Files(), b.Files())
}

func (r *repairer) findManifestCopy(ctx context.Context) (foundManifest, error) {
	best, err := r.findSpare(ctx)
	if err != nil {
		return best, err
	}
	copies, err := r.copiesOf(ctx, history.ManifestName)
	if err != nil {
		return best, err
	}
	for _, candidate := range copies {
		data, err := r.site.Key.OpenManifest(candidate.data)
		if isDamage(err) {
			continue
		} else if err != nil {
			break // older ones are from before the site got its key
		}
		manifest, err := history.ParseManifest(data)
		if err == nil && (best.Manifest == nil || manifest.Revision > best.Revision) {
			best = foundManifest{manifest, data, candidate.where}
		}
	}
	return best, nil
}

// findSpare takes the latest spare, unless its writer was stopped before it had stored all its files.
// The spare before it is then still there.
func (r *repairer) findSpare(ctx context.Context) (foundManifest, error) {
	names, err := r.stored.List(ctx, dataFolder)
	if err != nil {
		return foundManifest{}, err
	}
	spares, err := r.readSpares(ctx, r.possibleSpares(names))
	if err != nil || len(spares) == 0 {
		return foundManifest{}, err
	}
	slices.SortFunc(spares, func(a, b foundManifest) int {
		return cmp.Or(cmp.Compare(b.Revision, a.Revision), cmp.Compare(b.UpdatedAt, a.UpdatedAt))
	})
	present := setOf(names)
	isMissing := func(file history.File) bool { return !present[r.site.Key.StoredName(file.Name)] }
	for _, spare := range spares {
		if spare.Revision >= spares[0].Revision-1 && !slices.ContainsFunc(spare.Files(), isMissing) {
			return spare, nil
		}
	}
	return spares[0], nil
}

// possibleSpares picks by revision, since an encrypted file's name does not say what it is.
func (r *repairer) possibleSpares(names []string) []string {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return seal.IDOfName(name) != r.site.Key.ID() || strings.HasSuffix(name, CopySuffix)
	})
	latest := 0
	for _, name := range names {
		revision, _ := revisionOf(name)
		latest = max(latest, revision)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		revision, ours := revisionOf(name)
		return !ours || revision < latest-1 || path.Ext(name) == ".parquet"
	})
}

// readSpares gives those of some stored files that are whole spares.
func (r *repairer) readSpares(ctx context.Context, names []string) (spares []foundManifest, err error) {
	contents, err := r.stored.Read(ctx, names)
	for i, content := range contents {
		data, err := r.site.Key.Decrypt(names[i], content)
		if err != nil {
			continue
		}
		manifest, err := parseSpare(data)
		if err != nil {
			continue
		}
		manifest.Spare = spareFile(manifest.Revision, data)
		if r.site.Key.StoredName(manifest.Spare.Name) != names[i] {
			continue
		}
		if data, err = manifest.Encode(); err != nil {
			return nil, err
		}
		spares = append(spares, foundManifest{manifest, data, "its spare copy"})
	}
	return spares, err
}

func (r *repairer) explainNoManifest(ctx context.Context) error {
	names, err := r.stored.List(ctx, dataFolder)
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !Owns(name) })
	ofThisKey := func(name string) bool { return seal.IDOfName(name) == r.site.Key.ID() }
	switch {
	case len(names) == 0 && r.stored.Manifest() == nil:
		return r.site.noHistory()
	case len(names) == 0 || slices.ContainsFunc(names, ofThisKey):
		err = fmt.Errorf("%s is lost, and the site keeps no copy of it; put it back from a backup", history.ManifestName)
	case r.site.Key == nil:
		err = seal.ErrNoKey
	case seal.IDOfName(names[0]) == "":
		err = seal.ErrPlain
	default:
		err = seal.ErrWrongKey
	}
	return r.site.locate(err)
}
