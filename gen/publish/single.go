package publish

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/store"
	"github.com/testlore/testlore/gen/viewer"
)

// SinglePage writes one page that holds the viewer and a whole history, encrypted unless key is nil.
// The history's evidence comes as files, by their plain names.
func SinglePage(
	ctx context.Context, w io.Writer, h *history.History, evidence []store.File, key *seal.Key, assets viewer.Assets,
) error {
	h.KeyID = key.ID()
	plain, err := wholeSite(ctx, h)
	if err != nil {
		return err
	}
	plain.Files = append(plain.Files, evidence...)
	stored, sealErr := key.SealChange(plain)
	wasm, wasmErr := assets.WASM()
	charts, chartsErr := gzipped(assets.Charts)
	const filesMark = "<!-- files -->"
	page, pageErr := renderPage(ctx, h, assets, shell{
		icon:  "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(assets.Icon),
		files: filesMark, scripts: policyHash(assets.Charts), connect: "'none'",
	})
	if err := errors.Join(sealErr, wasmErr, chartsErr, pageErr); err != nil {
		return err
	}
	at := bytes.LastIndex(page, []byte(filesMark))
	if _, err := w.Write(page[:at]); err != nil {
		return err
	}
	for _, file := range append(stored.Files,
		store.File{Name: history.ManifestName, Data: stored.Manifest},
		store.File{Name: viewer.WASMFile, Data: wasm},
		store.File{Name: viewer.ChartsFile + ".gz", Data: charts},
	) {
		tag := fmt.Sprintf(`<script type="text/plain" data-file=%q>`, file.Name)
		if err := writeEncoded(w, tag, file, "</script>\n"); err != nil {
			return err
		}
	}
	_, err = w.Write(page[at+len(filesMark):])
	return err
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
