package publish

import (
	"context"
	"encoding/base64"
	"fmt"
	"path"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
	"github.com/testlore/testlore/gen/viewer"
)

// scriptCopy wraps a file in a classic script, the only thing that a page on file:// can load.
func scriptCopy(name string, data []byte) store.File {
	script := fmt.Appendf(make([]byte, 0, len(data)*4/3+200), "// %s\ntestloreFile(%q,\"", pageMark, name)
	script = base64.StdEncoding.AppendEncode(script, data)
	return store.File{Name: name + repo.CopySuffix, Data: append(script, "\");\n"...)}
}

// scriptCopies wraps those of some files that the page fetches.
func scriptCopies(files []store.File) (copies []store.File) {
	for _, file := range files {
		if path.Ext(file.Name) == ".parquet" || path.Base(file.Name) == viewer.WASMFile {
			copies = append(copies, scriptCopy(file.Name, file.Data))
		}
	}
	return copies
}

// readUncopied reads the history's files whose script copies are not among the present names.
func readUncopied(ctx context.Context, h *history.History, present map[string]bool) (files []store.File, err error) {
	for _, file := range h.Files() {
		if present[file.Name+repo.CopySuffix] {
			continue
		}
		contents, err := h.Source.Read(ctx, []string{file.Name})
		if err != nil {
			return nil, err
		}
		if err := file.Check(contents[0]); err != nil {
			return nil, err
		}
		files = append(files, store.File{Name: file.Name, Data: contents[0]})
	}
	return files, nil
}
