package repo

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/internal/spool"
	"github.com/testlore/testlore/gen/store"
)

// takesEvidenceOf reports whether a copy brings a site's evidence along. It does by default, but
// only the caller's own choice takes it out of encryption: a setting may have come from another site.
func (a *adder) takesEvidenceOf(source *history.History, choice *bool) bool {
	if choice != nil {
		return *choice
	}
	setting := a.manifest.Settings.Evidence
	return !a.wouldDecrypt(source) && (setting == nil || *setting)
}

func (a *adder) wouldDecrypt(source *history.History) bool {
	return source.Encrypted() && !a.manifest.Encrypted()
}

// withoutEvidenceOf marks the attempts whose evidence stays behind, so that it is not taken to have expired.
func (a *adder) withoutEvidenceOf(
	ctx context.Context, source *history.History, records iter.Seq2[*model.Record, error],
) iter.Seq2[*model.Record, error] {
	return func(yield func(*model.Record, error) bool) {
		index, indexErr := source.EvidenceIndex(ctx)
		for record, err := range records {
			err = cmp.Or(err, indexErr)
			if err == nil && len(index) > 0 {
				a.evidence.added.LeftOut += markLeftOut(record, index)
				a.evidence.added.FromEncrypted = a.evidence.added.FromEncrypted || a.wouldDecrypt(source)
			}
			if !yield(record, err) {
				return
			}
		}
	}
}

func markLeftOut(record *model.Record, index history.EvidenceIndex) (marked int) {
	for _, result := range record.Results {
		for i := range result.Attempts {
			id := &result.Attempts[i].EvidenceID
			if len(index.Of(*id)) > 0 {
				*id = history.LeftOutMark + strings.TrimPrefix(*id, history.LeftOutMark)
				marked++
			}
		}
	}
	return marked
}

// fetchEvidence takes the evidence of some runs of another site, for when their records are added. It
// spools, in one batch, the files that this site lacks, and passes over damaged ones.
func (a *adder) fetchEvidence(ctx context.Context, source *history.History, runs []*model.Run) error {
	index, err := source.EvidenceIndex(ctx)
	if err != nil || len(index) == 0 {
		return err
	}
	if err := a.loadEvidence(ctx); err != nil {
		return err
	}
	e := &a.evidence
	wanted := map[int32]bool{}
	for _, run := range runs {
		wanted[run.Number] = true
	}
	index = maps.Clone(index)
	maps.DeleteFunc(index, func(_ string, rows []history.EvidenceRow) bool { return !wanted[rows[0].Run] })
	files := slices.DeleteFunc(filesOf(slices.Collect(maps.Values(index))), func(file history.File) bool {
		return e.names[contentKey(file.Name)] != "" || !Owns(file.Name)
	})
	pieces := make([]*spool.Piece, len(files))
	err = streamFiles(ctx, source, namesOf(files), func(i int, content io.Reader) error {
		piece, err := e.spool.Write(func(w io.Writer) error { return checkStream(files[i], content, w) })
		if err == nil {
			pieces[i] = &piece
		}
		if isDamage(err) {
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	for i, piece := range pieces {
		if piece == nil {
			e.added.Damaged++
			continue
		}
		file := store.File{Open: piece.Open, Size: piece.Size}
		a.nameEvidence(kindOf(files[i]), contentKey(files[i].Name), file)
	}
	for id, rows := range index {
		e.taken[id] = intactRows(rows, func(name string) string { return e.names[contentKey(name)] })
	}
	return nil
}

// intactRows renames an attempt's files, and drops those that get no name. Without its description, all is lost.
func intactRows(rows []history.EvidenceRow, rename func(string) string) (intact []history.EvidenceRow) {
	for _, row := range rows {
		row.Name = rename(row.Name)
		switch {
		case row.Name != "":
			intact = append(intact, row)
		case row.Role == history.RoleDescription || row.Role == history.RoleLost:
			return []history.EvidenceRow{{Run: row.Run, ID: row.ID, Role: history.RoleLost}}
		}
	}
	return intact
}

// streamFiles passes stored files of a history that this package opened to visit, by plain name and content.
func streamFiles(ctx context.Context, h *history.History, names []string, visit store.Visit) error {
	written, ok := h.Source.(*overlay)
	if !ok {
		return errors.New("the history is not that of a stored site")
	}
	return written.under.Stream(ctx, names, visit)
}
