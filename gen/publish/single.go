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
	"github.com/testlore/testlore/gen/viewer"
)

// SinglePage gives one page that holds the viewer and a whole history, whose manifest is given as stored.
func SinglePage(ctx context.Context, h *history.History, manifest []byte, assets viewer.Assets) ([]byte, error) {
	var names []string
	for _, file := range h.Files() {
		names = append(names, file.Name)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	contents, readErr := h.Source.Read(ctx, names)
	wasm, wasmErr := assets.WASM()
	charts, chartsErr := gzipped(assets.Charts)
	if err := errors.Join(readErr, wasmErr, chartsErr); err != nil {
		return nil, err
	}
	names = append(names, history.ManifestName, viewer.WASMFile, viewer.ChartsFile+".gz")
	contents = append(contents, manifest, wasm, charts)
	var files strings.Builder
	for i, content := range contents {
		encoded := base64.StdEncoding.EncodeToString(content)
		fmt.Fprintf(&files, "<script type=\"text/plain\" data-file=%q>%s</script>\n", names[i], encoded)
	}
	return renderPage(ctx, h, assets, shell{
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
