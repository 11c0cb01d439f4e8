package repo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/store"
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
	v := &verifier{site: s, state: state, manifest: manifest, Verified: Verified{Files: len(manifest.Files()), Bytes: manifest.Bytes()}}
	if err := v.checkFiles(ctx); err != nil {
		return v.Verified, err
	}
	unreadable := len(v.Damage) > 0
	if s.Publisher != nil {
		derived, err := s.Publisher.Verify(ctx, state, manifest)
		if err != nil {
			return v.Verified, err
		}
		v.Damage = append(v.Damage, derived...)
	}
	if unreadable {
		return v.Verified, nil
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
	state    store.State
	manifest *history.Manifest
	site     *Site
}

func (v *verifier) report(file, format string, arguments ...any) {
	v.Damage = append(v.Damage, &history.DamageError{File: file, Cause: fmt.Sprintf(format, arguments...)})
}

func (v *verifier) checkFiles(ctx context.Context) error {
	for files := range slices.Chunk(v.manifest.Files(), 64) {
		var names []string
		for _, file := range files {
			names = append(names, file.Name)
		}
		contents, err := v.state.Read(ctx, names)
		if err != nil {
			return err
		}
		for i, file := range files {
			if err := file.Check(contents[i]); err != nil {
				v.Damage = append(v.Damage, err)
			}
		}
	}
	return nil
}

func (v *verifier) checkContent(ctx context.Context) error {
	h, err := v.site.historyOf(ctx, v.state)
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
		ownCounts := slices.ContainsFunc(run.Jobs, func(job model.Job) bool {
			return job.Counts != nil || job.CountsState == model.Unavailable
		})
		switch {
		case ids[run.ID]:
			v.report(history.ManifestName, "two runs have the id %s", run.ID)
		case counts.Total != run.Results || !ownCounts && counts != run.Counts:
			v.report(history.ManifestName, "the summary of run %s does not match its %d stored results", run.ID, counts.Total)
		}
		ids[run.ID] = true
	}
}
