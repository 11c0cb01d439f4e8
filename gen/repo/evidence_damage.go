package repo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/store"
)

// checkStream is File.Check for content that may be large, or nil. It copies the content to w on the way.
func checkStream(file history.File, content io.Reader, w io.Writer) error {
	if content == nil {
		return &history.DamageError{File: file.Name, Missing: true}
	}
	hash, size, err := hashOf(io.TeeReader(io.LimitReader(content, int64(file.Bytes)+1), w))
	isAsWritten := size == int64(file.Bytes) && strings.Contains(file.Name, "-"+hash+".")
	if err == nil && !isAsWritten {
		return &history.DamageError{File: file.Name, Cause: "its content does not match the hash in its name"}
	}
	return err
}

// damagedEvidence reads files of the evidence, and lists those that are missing or not as they were written.
func damagedEvidence(ctx context.Context, state *seal.State, files []history.File) ([]damagedFile, error) {
	stored := state.Key().StoredNames(namesOf(files))
	faults := make([]error, len(files))
	err := state.Stored().Stream(ctx, stored, func(i int, content io.Reader) error {
		plain, err := state.Key().Decrypting(stored[i], content)
		if err == nil {
			err = checkStream(files[i], plain, io.Discard)
		}
		if damage, ok := errors.AsType[*history.DamageError](err); ok {
			damage.File = stored[i]
			faults[i] = damage
			return nil
		}
		return err
	})
	var damaged []damagedFile
	for i, fault := range faults {
		if fault != nil {
			damaged = append(damaged, damagedFile{files[i], fault})
		}
	}
	return damaged, err
}

// findMissingEvidence notes, once, the listed files that the store lacks.
func (d *draft) findMissingEvidence(ctx context.Context) error {
	e := &d.evidence
	if e.missing != nil {
		return nil
	}
	names, err := d.state.Stored().List(ctx, evidenceFolder)
	stored := setOf(names)
	e.missing = map[string]bool{}
	for _, name := range e.names {
		_, isNew := e.files[name]
		e.missing[name] = !isNew && !stored[d.state.Key().StoredName(name)]
	}
	return err
}

func (v *verifier) checkEvidence(ctx context.Context) error {
	files, err := evidenceFiles(ctx, &history.Loader{Source: v.state}, v.manifest)
	if err != nil {
		return err
	}
	v.Files += len(files)
	for _, file := range files {
		v.Bytes += int64(file.Bytes)
	}
	damaged, err := damagedEvidence(ctx, v.state, files)
	for _, file := range damaged {
		v.Damage = append(v.Damage, file.fault)
	}
	return err
}

// mendEvidence restores each damaged file of the evidence from a copy, or takes it out of the index.
func (r *repairer) mendEvidence(ctx context.Context) error {
	d := r.draft
	d.evidence.recount = true
	if err := d.loadEvidence(ctx); err != nil {
		return err
	}
	index := d.evidence.listed
	damaged, err := damagedEvidence(ctx, d.state, filesOf(slices.Collect(maps.Values(index))))
	if err != nil {
		return err
	}
	lost := map[string]bool{}
	for _, file := range damaged {
		restored, err := r.restoreEvidence(ctx, file.File)
		if err != nil {
			return err
		}
		if !restored {
			lost[file.Name] = true
			delete(d.evidence.names, contentKey(file.Name))
		}
	}
	if len(lost) == 0 {
		return nil
	}
	var rows []history.EvidenceRow
	for _, id := range slices.Sorted(maps.Keys(index)) {
		index[id] = intactRows(index[id], func(name string) string { return table.Either(lost[name], "", name) })
		rows = append(rows, index[id]...)
	}
	d.manifest.Evidence.Index, err = evidenceList(d).update(ctx, nil, rows, nil)
	return err
}

func (r *repairer) restoreEvidence(ctx context.Context, file history.File) (bool, error) {
	stored := r.site.Key.StoredName(file.Name)
	data, where, err := r.findGoodCopy(ctx, file)
	if err != nil {
		return false, err
	}
	if data == nil {
		r.Lost = append(r.Lost, "some of the evidence, with "+stored+". The result's page says so.")
		return false, nil
	}
	piece, err := r.draft.evidence.spool.Add(bytes.NewReader(data))
	r.draft.evidence.files[file.Name] = store.File{Name: file.Name, Open: piece.Open, Size: piece.Size}
	r.Mended = append(r.Mended, fmt.Sprintf("%s from %s.", stored, where))
	return true, err
}
