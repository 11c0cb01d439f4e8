package publish

import (
	"bytes"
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

// scriptCopies wraps those of some files that the page fetches. They are given as stored.
func (e *edition) scriptCopies(h *history.History, files []store.File) (copies []store.File) {
	fetched := map[string]bool{}
	for _, file := range h.Files() {
		fetched[e.key.StoredName(file.Name)] = true
	}
	for _, file := range files {
		if fetched[file.Name] || path.Base(file.Name) == viewer.WASMFile {
			copies = append(copies, scriptCopy(file.Name, file.Data))
		}
	}
	return copies
}

// ReadCopy implements [repo.Publisher].
func (*Publisher) ReadCopy(script []byte) []byte {
	_, rest, _ := bytes.Cut(script, []byte(`","`))
	encoded, whole := bytes.CutSuffix(bytes.TrimSpace(rest), []byte(`");`))
	data, err := base64.StdEncoding.AppendDecode([]byte{}, encoded)
	if !whole || err != nil {
		return nil
	}
	return data
}

// readUncopied reads, as stored, the history's files whose script copies are not among the present names.
func (e *edition) readUncopied(ctx context.Context, h *history.History, present map[string]bool) ([]store.File, error) {
	var files []store.File
	for _, file := range h.Files() {
		name := e.key.StoredName(file.Name)
		if present[name+repo.CopySuffix] {
			continue
		}
		contents, err := e.state.Read(ctx, []string{name})
		if err != nil {
			return nil, err
		}
		if _, err := e.key.Check(file, contents[0]); err != nil {
			return nil, err
		}
		files = append(files, store.File{Name: name, Data: contents[0]})
	}
	return files, nil
}
