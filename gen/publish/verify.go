package publish

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
	"github.com/testlore/testlore/gen/viewer"
)

// Verify implements [repo.Publisher].
func (p *Publisher) Verify(ctx context.Context, state store.State, m *history.Manifest) (damage []error, err error) {
	if m.Viewer == nil {
		return nil, nil
	}
	if p.Copies {
		if damage, err = verifyCopies(ctx, state, m.Files()); err != nil {
			return nil, err
		}
	}
	var names []string
	for _, name := range []string{viewer.WASMFile, viewer.StyleFile, viewer.ChartsFile} {
		names = append(names, path.Join(m.Viewer.Folder, name))
	}
	contents, err := state.Read(ctx, names)
	for i, content := range contents {
		if content == nil {
			damage = append(damage,
				fmt.Errorf("%s, a file of the viewer, is missing; `testlore prune` writes it again", names[i]))
		}
	}
	return damage, err
}

func verifyCopies(ctx context.Context, state store.State, all []history.File) (damage []error, err error) {
	for files := range slices.Chunk(all, 64) {
		var names []string
		for _, file := range files {
			names = append(names, file.Name, file.Name+repo.CopySuffix)
		}
		contents, err := state.Read(ctx, names)
		if err != nil {
			return nil, err
		}
		for i, file := range files {
			data := contents[2*i]
			script := bytes.ReplaceAll(contents[2*i+1], []byte("\r"), nil) // git may have changed its line ends
			if file.Check(data) == nil && !bytes.Equal(script, scriptCopy(file.Name, data).Data) {
				damage = append(damage, fmt.Errorf("%s, the copy for file://, is missing or damaged; "+
					"delete it if it is there, and `testlore prune` writes it again", names[2*i+1]))
			}
		}
	}
	return damage, nil
}
