package publish

import (
	"context"
	"path"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/viewer"
)

// Verify implements [repo.Publisher].
func (p *Publisher) Verify(
	ctx context.Context, state *seal.State, m *history.Manifest,
) ([]*history.DamageError, error) {
	if m.Viewer == nil {
		return nil, nil
	}
	var damage []*history.DamageError
	var names []string
	for _, name := range []string{viewer.WASMFile, viewer.StyleFile, viewer.ChartsFile} {
		names = append(names, path.Join(m.Viewer.Folder, name))
	}
	if p.Copies {
		names = append(names, names[0]+repo.CopySuffix)
	}
	contents, err := state.Read(ctx, names)
	for i, content := range contents {
		if len(content) == 0 {
			damage = append(damage, &history.DamageError{File: names[i], Missing: true})
		}
	}
	if err != nil || !p.Copies {
		return damage, err
	}
	ofCopies, err := p.verifyCopies(ctx, state, m.Files())
	return append(damage, ofCopies...), err
}

func (p *Publisher) verifyCopies(
	ctx context.Context, state *seal.State, all []history.File,
) (damage []*history.DamageError, err error) {
	key := state.Key()
	for files := range slices.Chunk(all, 64) {
		var names []string
		for _, file := range files {
			names = append(names, key.StoredName(file.Name)+repo.CopySuffix)
		}
		scripts, err := state.Stored().Read(ctx, names)
		if err != nil {
			return nil, err
		}
		for i, file := range files {
			if _, err := key.Check(file, p.ReadCopy(scripts[i])); err != nil {
				damage = append(damage, &history.DamageError{
					File: names[i], Missing: scripts[i] == nil, Cause: "it is not a copy of its file, for file://",
				})
			}
		}
	}
	return damage, nil
}
