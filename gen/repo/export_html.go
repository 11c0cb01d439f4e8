package repo

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/gen/store"
	"github.com/testlore/testlore/gen/viewer"
)

// ExportHTML gives one page that holds the viewer and a new history of the selection alone.
func ExportHTML(ctx context.Context, s *query.Selection, assets viewer.Assets) ([]byte, error) {
	_, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	extract := &Site{Store: store.NewMemory()}
	_, err = extract.Add(ctx, Input{Records: Records(ctx, s.History, s.Runs, entries), Title: s.History.Title, Aliases: s.History.Aliases})
	if err != nil {
		return nil, err
	}
	snapshot, err := extract.Read(ctx)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()

	var names []string
	for _, file := range snapshot.Files() {
		names = append(names, file.Name)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	contents, readErr := snapshot.State.Read(ctx, names)
	wasm, wasmErr := assets.WASM()
	charts, chartsErr := gzipped(assets.Charts)
	if err := errors.Join(readErr, wasmErr, chartsErr); err != nil {
		return nil, err
	}
	names = append(names, history.ManifestName, viewer.WASMFile, viewer.ChartsFile+".gz")
	var files strings.Builder
	for i, content := range append(contents, snapshot.State.Manifest(), wasm, charts) {
		fmt.Fprintf(&files, "<script type=\"text/plain\" data-file=%q>%s</script>\n", names[i], base64.StdEncoding.EncodeToString(content))
	}
	return renderPage(ctx, snapshot.History, assets, shell{
		icon:  "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(assets.Icon),
		files: files.String(), scripts: policyHash(assets.Charts), connect: "'none'",
	})
}

func gzipped(data []byte) ([]byte, error) {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write(data)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}
