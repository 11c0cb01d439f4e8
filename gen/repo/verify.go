package repo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/store"
	"github.com/testlore/testlore/gen/viewer"
)

// Verified is what Verify found.
type Verified struct {
	Files, Runs, Results int
	Bytes                int64
	Damage               []error
}

// Verify checks every live file against its hash, and the references and totals between them. It changes nothing.
func (s *Site) Verify(ctx context.Context) (Verified, error) {
	state, err := s.Store.Open(ctx, store.ForReading)
	if err != nil {
		return Verified{}, err
	}
	defer state.Close()
	manifest, err := s.manifestOf(state)
	if err != nil {
		return Verified{}, err
	}
	v := &verifier{state: state, manifest: manifest, Verified: Verified{Files: len(manifest.Files()), Bytes: manifest.Bytes()}}
	if err := v.checkFiles(ctx, s.Store.Kind() == store.KindFolder); err != nil || v.unreadable {
		return v.Verified, err
	}
	var damage *history.DamageError
	if err := v.checkContent(ctx); errors.As(err, &damage) {
		v.Damage = append(v.Damage, err)
	} else if err != nil {
		return v.Verified, err
	}
	return v.Verified, nil
}

type verifier struct {
	Verified
	state      store.State
	manifest   *history.Manifest
	unreadable bool
}

func (v *verifier) report(file, format string, arguments ...any) {
	v.Damage = append(v.Damage, &history.DamageError{File: file, Cause: fmt.Sprintf(format, arguments...)})
}

func (v *verifier) checkFiles(ctx context.Context, local bool) error {
	twins := local && v.manifest.Viewer != nil
	var derived []error
	const remedy = "delete it if it is there, and `testlore prune` writes it again"
	for files := range slices.Chunk(v.manifest.Files(), 64) {
		var names []string
		for _, file := range files {
			if names = append(names, file.Name); twins {
				names = append(names, file.Name+twinSuffix)
			}
		}
		contents, err := v.state.Read(ctx, names)
		if err != nil {
			return err
		}
		stride := len(names) / len(files)
		for i, file := range files {
			if err := file.Check(contents[i*stride]); err != nil {
				v.Damage, v.unreadable = append(v.Damage, err), true
			} else if twins && !bytes.Equal(bytes.ReplaceAll(contents[i*stride+1], []byte("\r"), nil), twin(file.Name, contents[i*stride]).Data) {
				derived = append(derived, fmt.Errorf("%s%s, the copy for file://, is missing or damaged; %s", file.Name, twinSuffix, remedy))
			}
		}
	}
	v.Damage = append(v.Damage, derived...)
	if v.manifest.Viewer == nil {
		return nil
	}
	var names []string
	for _, name := range []string{viewer.WASMFile, viewer.StyleFile, viewer.ChartsFile} {
		names = append(names, path.Join(v.manifest.Viewer.Folder, name))
	}
	contents, err := v.state.Read(ctx, names)
	for i, content := range contents {
		if content == nil {
			v.Damage = append(v.Damage, fmt.Errorf("%s, a file of the viewer, is missing; `testlore prune` writes it again", names[i]))
		}
	}
	return err
}

func (v *verifier) checkContent(ctx context.Context) error {
	h, err := history.Open(ctx, &history.Loader{Source: v.state}, v.manifest)
	if err != nil {
		return err
	}
	catalogue, err := h.Catalogue(ctx)
	if err != nil {
		return err
	}
	if _, err := h.Tombstones(ctx, h.Removed); err != nil {
		return err
	}
	v.Runs = len(h.AllRuns)
	testOf, _ := catalogue.Groups(func(e *history.Entry) string { return e.ID })
	fileOf, _ := catalogue.Files()
	byRun := make([]model.Histogram, len(h.AllRuns))
	for _, wanted := range h.Spans(h.AllRuns) {
		segment := wanted.Segment
		var files []history.File
		for _, totals := range segment.Totals {
			files = append(files, totals.File)
		}
		stored, err := h.TotalRows(ctx, files)
		if err != nil {
			return err
		}
		if _, covered := wanted.Totals(h.AllRuns); wanted.Runs != segment.Runs || !covered && len(files) > 0 {
			v.report(history.ManifestName, "it miscounts the runs numbered %d to %d", segment.FirstRun, segment.LastRun)
		}
		err = h.Scan(ctx, []*history.Span{wanted}, nil, history.WithAll, func(span *history.Span) {
			v.checkRows(span, catalogue, byRun)
			for class, file := range files {
				if !slices.Equal(stored[class], totalsOf(segment, class, span, h.AllRuns, testOf, fileOf)) {
					v.report(file.Name, "its totals are not those of the segment's results")
				}
			}
		})
		if err != nil {
			return err
		}
		h.Forget(wanted.Segment.Files())
	}
	v.checkRuns(h.AllRuns, byRun)
	return nil
}

func (v *verifier) checkRows(span *history.Span, catalogue *history.Catalogue, byRun []model.Histogram) {
	for i, b := range span.Blocks {
		name := span.Segment.Slices[i].Outcomes.Name
		if slices.ContainsFunc(b.Tests, func(entry int32) bool { return catalogue.Entries[entry] == nil }) {
			v.report(name, "it refers to a test that is not in the catalogue")
		}
		for row, run := range b.Run {
			if span.Index[run] == model.Unknown {
				v.report(name, "it refers to run number %d, which is not listed", b.FirstRun+int32(run))
				break
			}
			byRun[span.Index[run]][b.Outcome[row]]++
		}
		v.Results += len(b.Run)
	}
}

func (v *verifier) checkRuns(runs []*model.Run, byRun []model.Histogram) {
	ids := map[string]bool{}
	for i, run := range runs {
		counts := byRun[i].Counts()
		ownCounts := slices.ContainsFunc(run.Origin().Parts, func(p model.Part) bool { return p.Counts != nil || p.CountsState == model.Unavailable })
		switch {
		case ids[run.ID]:
			v.report(history.ManifestName, "two runs have the id %s", run.ID)
		case counts.Total != run.Results || !ownCounts && counts != run.Counts:
			v.report(history.ManifestName, "the summary of run %s does not match its %d stored results", run.ID, counts.Total)
		}
		ids[run.ID] = true
	}
}
