package publish

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
	"github.com/testlore/testlore/gen/viewer"
)

const copyEnd = "\");\n"

func copyStart(name string) string { return fmt.Sprintf("// %s\ntestloreFile(%q,\"", pageMark, name) }

// scriptCopy wraps a file in a classic script, the only thing that a page on file:// can load.
func scriptCopy(name string, data []byte) store.File {
	script := append(make([]byte, 0, len(data)*4/3+200), copyStart(name)...)
	script = base64.StdEncoding.AppendEncode(script, data)
	return store.File{Name: name + repo.CopySuffix, Data: append(script, copyEnd...)}
}

// streamedCopy is scriptCopy for a file that is not in memory.
func streamedCopy(file store.File) store.File {
	start := copyStart(file.Name)
	size := len(start) + base64.StdEncoding.EncodedLen(int(file.Size)) + len(copyEnd)
	return store.File{Name: file.Name + repo.CopySuffix, Size: int64(size), Open: func() (io.ReadCloser, error) {
		script, w := io.Pipe()
		go func() { w.CloseWithError(writeEncoded(w, start, file, copyEnd)) }()
		return script, nil
	}}
}

// writeEncoded writes a file in base64, between two texts.
func writeEncoded(w io.Writer, before string, file store.File, after string) error {
	content, err := file.Content()
	if err != nil {
		return err
	}
	defer content.Close()
	buffered := bufio.NewWriterSize(w, 64<<10) // it keeps its first error for Flush
	fmt.Fprint(buffered, before)
	encoder := base64.NewEncoder(base64.StdEncoding, buffered)
	_, err = io.CopyN(encoder, content, file.Len())
	err = errors.Join(err, encoder.Close())
	fmt.Fprint(buffered, after)
	return errors.Join(err, buffered.Flush())
}

// fetchedFiles lists the files of a history that its page reads. It loads the index of evidence only if asked to.
func fetchedFiles(ctx context.Context, h *history.History, withEvidence bool) ([]history.File, error) {
	files := h.Files()
	if !withEvidence {
		return files, nil
	}
	index, err := h.EvidenceIndex(ctx)
	for _, rows := range index {
		for _, row := range rows {
			if row.NeedsCopy(h.Manifest) {
				files = append(files, history.File{Name: row.Name, Bytes: row.Bytes})
			}
		}
	}
	return files, err
}

// scriptCopies wraps those of some files that the page fetches. They are given as stored.
func (e *edition) scriptCopies(ctx context.Context, h *history.History, files []store.File) ([]store.File, error) {
	wanted, err := fetchedFiles(ctx, h, slices.ContainsFunc(files, isEvidence))
	fetched := map[string]bool{}
	for _, file := range wanted {
		fetched[e.key.StoredName(file.Name)] = true
	}
	var copies []store.File
	for _, file := range files {
		switch {
		case !fetched[file.Name] && path.Base(file.Name) != viewer.WASMFile:
		case file.Open != nil:
			copies = append(copies, streamedCopy(file))
		default:
			copies = append(copies, scriptCopy(file.Name, file.Data))
		}
	}
	return copies, err
}

func isEvidence(file store.File) bool { return path.Dir(file.Name) == history.EvidenceFolder }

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
	wanted, err := fetchedFiles(ctx, h, true)
	if err != nil {
		return nil, err
	}
	var files []store.File
	seen := map[string]bool{}
	for _, file := range wanted {
		name := e.key.StoredName(file.Name)
		isLostEvidence := isEvidence(store.File{Name: name}) && !present[name] // verify reports it
		if present[name+repo.CopySuffix] || isLostEvidence || seen[name] {
			continue
		}
		seen[name] = true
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
