package repo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/store"
)

// Verified is what Verify found.
type Verified struct {
	Files, Runs, Results int
	Bytes                int64
	Damage               []error
	// Unconverted counts the files of an encrypted site that are plain or have another key.
	Unconverted int
}

// Verify checks every live file against its hash, and the references and totals between them. It changes nothing.
func (s *Site) Verify(ctx context.Context) (Verified, error) {
	state, err := s.open(ctx, store.ForReading)
	if err != nil {
		return Verified{}, err
	}
	defer state.Close()
	manifest, err := s.manifestToRead(ctx, state)
	if err != nil {
		return Verified{}, err
	}
	v := &verifier{site: s, state: state, manifest: manifest}
	v.Files = len(manifest.Files())
	v.Bytes = manifest.Bytes()
	err = v.check(ctx)
	return v.Verified, err
}

type verifier struct {
	Verified
	site     *Site
	state    *seal.State
	manifest *history.Manifest
}

func (v *verifier) check(ctx context.Context) error {
	damaged, err := findDamaged(ctx, v.state, v.manifest.Files())
	if err != nil {
		return err
	}
	for _, file := range damaged {
		v.Damage = append(v.Damage, file.fault)
	}
	if err := v.checkDerived(ctx); err != nil {
		return err
	}
	if err := v.countUnconverted(ctx); err != nil || len(damaged) > 0 {
		return err
	}
	if err := v.checkEvidence(ctx); err != nil {
		return err
	}
	err = v.checkContent(ctx)
	if isDamage(err) {
		v.Damage = append(v.Damage, err)
		return nil
	}
	return err
}

// damagedFile is a live file that is missing or not as it was written.
type damagedFile struct {
	history.File
	fault error
}

func findDamaged(ctx context.Context, state *seal.State, all []history.File) (damaged []damagedFile, err error) {
	key := state.Key()
	seen := map[string]bool{} // two slices can share a file
	for files := range slices.Chunk(all, 64) {
		contents, err := state.Stored().Read(ctx, key.StoredNames(namesOf(files)))
		if err != nil {
			return nil, err
		}
		for i, file := range files {
			_, fault := key.Check(file, contents[i])
			if fault != nil && !seen[file.Name] {
				damaged = append(damaged, damagedFile{file, fault})
			}
			seen[file.Name] = true
		}
	}
	return damaged, nil
}

func isDamage(err error) bool {
	_, ok := errors.AsType[*history.DamageError](err)
	return ok
}

func (v *verifier) checkDerived(ctx context.Context) error {
	if v.site.Publisher == nil {
		return nil
	}
	damage, err := v.site.Publisher.Verify(ctx, v.state, v.manifest)
	for _, fault := range damage {
		v.Damage = append(v.Damage, fault)
	}
	return err
}

func (v *verifier) countUnconverted(ctx context.Context) error {
	if !v.manifest.Encrypted() {
		return nil
	}
	names, err := StoredNames(ctx, v.state)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	for _, name := range names {
		isData := Owns(name) && !strings.HasPrefix(name, viewerFolder+"/")
		if isData && seal.IDOfName(name) != v.manifest.KeyID {
			v.Unconverted++
		}
	}
	return err
}

func (v *verifier) report(file, format string, arguments ...any) {
	v.Damage = append(v.Damage, &history.DamageError{File: file, Cause: fmt.Sprintf(format, arguments...)})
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
	content := &contentCheck{verifier: v, history: h, catalogue: catalogue, byRun: make([]model.Histogram, v.Runs)}
	content.testOf, _ = catalogue.Groups(func(e *history.Entry) string { return e.ID })
	content.fileOf, _ = catalogue.Files()
	for _, span := range h.Spans(h.AllRuns) {
		if err := content.checkSegment(ctx, span); err != nil {
			return err
		}
		h.Forget(span.Segment.Files())
	}
	content.checkRuns()
	return nil
}

// contentCheck compares the results of a history with all that refers to them or sums them.
type contentCheck struct {
	*verifier
	history        *history.History
	catalogue      *history.Catalogue
	testOf, fileOf []int32
	byRun          []model.Histogram // in the order of AllRuns
}

func (c *contentCheck) checkSegment(ctx context.Context, whole *history.Span) error {
	h := c.history
	segment := whole.Segment
	var files []history.File
	for _, totals := range segment.Totals {
		files = append(files, totals.File)
	}
	stored, err := h.TotalRows(ctx, files)
	if err != nil {
		return err
	}
	_, covered := whole.Totals(h.AllRuns)
	totalsFit := covered || len(files) == 0
	if whole.Runs != segment.Runs || !totalsFit {
		c.report(history.ManifestName, "it miscounts the runs numbered %d to %d", segment.FirstRun, segment.LastRun)
	}
	return h.Scan(ctx, []*history.Span{whole}, nil, history.WithAll, func(span *history.Span) {
		c.checkRows(span)
		for class, file := range files {
			summed := totalsOf(segment, class, span, h.AllRuns, c.testOf, c.fileOf)
			if !slices.Equal(stored[class], summed) {
				c.report(file.Name, "its totals are not those of the segment's results")
			}
		}
	})
}

func (c *contentCheck) checkRows(span *history.Span) {
	isUnlisted := func(entry int32) bool { return c.catalogue.Entries[entry] == nil }
	for i, b := range span.Blocks {
		name := span.Segment.Slices[i].Outcomes.Name
		if slices.ContainsFunc(b.Tests, isUnlisted) {
			c.report(name, "it refers to a test that is not in the catalogue")
		}
		for row, run := range b.Run {
			place := span.Index[run]
			if place == model.Unknown {
				c.report(name, "it refers to run number %d, which is not listed", b.FirstRun+int32(run))
				break
			}
			c.byRun[place][b.Outcome[row]]++
		}
		c.Results += len(b.Run)
	}
}

func (c *contentCheck) checkRuns() {
	// The counts of such a job are not those of its stored results.
	countsApart := func(job model.Job) bool {
		return job.Counts != nil || job.CountsState == model.Unavailable || job.CountsState == model.Partial
	}
	ids := map[string]bool{}
	for i, run := range c.history.AllRuns {
		counts := c.byRun[i].Counts()
		countsFit := counts == run.Counts || slices.ContainsFunc(run.Jobs, countsApart)
		switch {
		case ids[run.ID]:
			c.report(history.ManifestName, "two runs have the id %s", run.ID)
		case counts.Total != run.Results || !countsFit:
			c.report(history.ManifestName, "the summary of run %s does not match its %d stored results",
				run.ID, counts.Total)
		}
		ids[run.ID] = true
	}
}
