package publish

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
	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/store"
	"github.com/testlore/testlore/gen/viewer"
)

// SinglePage gives one page that holds the viewer and a whole history, encrypted unless key is nil.
func SinglePage(ctx context.Context, h *history.History, key *seal.Key, assets viewer.Assets) ([]byte, error) {
	h.KeyID = key.ID()
	plain, err := wholeSite(ctx, h)
	if err != nil {
		return nil, err
	}
	stored, sealErr := key.SealChange(plain)
	wasm, wasmErr := assets.WASM()
	charts, chartsErr := gzipped(assets.Charts)
	if err := errors.Join(sealErr, wasmErr, chartsErr); err != nil {
		return nil, err
	}
	var files strings.Builder
	for _, file := range append(stored.Files,
		store.File{Name: history.ManifestName, Data: stored.Manifest},
		store.File{Name: viewer.WASMFile, Data: wasm},
		store.File{Name: viewer.ChartsFile + ".gz", Data: charts},
	) {
		encoded := base64.StdEncoding.EncodeToString(file.Data)
		fmt.Fprintf(&files, "<script type=\"text/plain\" data-file=%q>%s</script>\n", file.Name, encoded)
	}
	return renderPage(ctx, h, assets, shell{
		icon:  "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(assets.Icon),
		files: files.String(), scripts: policyHash(assets.Charts), connect: "'none'",
	})
}

// wholeSite is the change that would write a history to an empty store.
func wholeSite(ctx context.Context, h *history.History) (change store.Change, err error) {
	var names []string
	for _, file := range h.Files() {
		names = append(names, file.Name)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	contents, err := h.Source.Read(ctx, names)
	if err != nil {
		return change, err
	}
	for i, content := range contents {
		change.Files = append(change.Files, store.File{Name: names[i], Data: content})
	}
	change.Manifest, err = h.Encode()
	return change, err
}

func gzipped(data []byte) ([]byte, error) {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write(data)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}
