package repo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/gen/internal/spool"
	"github.com/testlore/testlore/gen/store"
)

// EvidenceAdded says what became of the evidence in an input.
type EvidenceAdded struct {
	Stored  int   // attempts
	Bytes   int64 // of the files that were new
	LeftOut int   // attempts whose evidence was not read
	NoRoom  int   // attempts whose evidence did not fit the site's limit
	Absent  int   // attachments that are only named
	Damaged int   // files that another site lists and could not give
	// FromEncrypted is set if some of what was left out is an encrypted site's, and this site is plain.
	FromEncrypted bool
	// Old is set if a run is past the site's days already, so that the next change drops its evidence.
	Old bool
}

// evidenceDraft is a draft's changes to the evidence. Attachments stay where they are until the commit.
type evidenceDraft struct {
	spool   spool.Spool // holds descriptions, and files from other sites
	unused  bool        // the draft is never committed, so nothing need be looked up
	copying bool        // the records are another site's
	recount bool        // the index must be gone through, even if nothing is new or due

	// These are nil until the index is loaded.
	listed   history.EvidenceIndex // what is stored or linked
	names    map[string]string     // of the stored and the new files, by contentKey
	taken    history.EvidenceIndex // for the input's attempts; the rows have no run
	files    map[string]store.File // new, by name
	fresh    map[int32]bool        // the runs to which the input gave evidence
	missing  map[string]bool       // listed files that the store lacks; nil until an input is added again
	replaced map[string]bool       // the attempts whose stored rows give way to linked ones

	linked []history.EvidenceRow // to add to the index
	added  EvidenceAdded
	purge  bool // the branch's old commits are to go after this one
}

// loadEvidence reads the index, the first time that a change needs it.
func (d *draft) loadEvidence(ctx context.Context) error {
	e := &d.evidence
	if e.listed != nil {
		return nil
	}
	chunks, err := d.loader.EvidenceRows(ctx, d.manifest.Evidence.Index)
	if err != nil {
		return err
	}
	e.listed = history.NewEvidenceIndex(chunks)
	e.names = map[string]string{}
	e.taken = history.EvidenceIndex{}
	e.fresh = map[int32]bool{}
	e.replaced = map[string]bool{}
	e.files = map[string]store.File{}
	for _, file := range filesOf(chunks) {
		e.names[contentKey(file.Name)] = file.Name
	}
	return nil
}

// contentKey is the end of a file's name: its hash and its form.
func contentKey(name string) string { return name[strings.LastIndexByte(name, '-')+1:] }

// takeEvidence gives a copy of a record whose attempts refer to their evidence and no longer carry it.
// An id depends on where its attempt is in the input alone, so that adding the input again finds it.
func (d *draft) takeEvidence(ctx context.Context, record *model.Record) (*model.Record, error) {
	carries := func(a model.Attempt) bool { return a.Evidence != nil }
	var taken []model.Attempt
	own := record
	for i := range record.Results {
		if !slices.ContainsFunc(record.Results[i].Attempts, carries) {
			continue
		}
		if own == record {
			own = new(*record)
			own.Results = slices.Clone(record.Results)
		}
		result := &own.Results[i]
		result.Attempts = slices.Clone(result.Attempts)
		for j := range result.Attempts {
			attempt := &result.Attempts[j]
			if attempt.Evidence == nil {
				continue
			}
			attempt.EvidenceID = evidenceID(record, i, j)
			if attempt.Evidence.Empty() {
				attempt.EvidenceID = history.LeftOutMark + attempt.EvidenceID
				d.evidence.added.LeftOut++
			} else {
				taken = append(taken, *attempt)
			}
			attempt.Evidence = nil
		}
	}
	return own, d.describeEvidence(ctx, taken)
}

func evidenceID(record *model.Record, result, attempt int) string {
	job := &record.Jobs[record.Results[result].Job]
	place := fmt.Sprint(job.Shard, job.Attempt, result, attempt)
	return model.HashID(record.Stream, record.Key, job.Name, job.Digest, record.Results[result].Test.ID(), place)
}

// describeEvidence works out the files of attempts, unless the site has them all.
func (d *draft) describeEvidence(ctx context.Context, attempts []model.Attempt) error {
	if len(attempts) == 0 || d.evidence.unused {
		return nil
	}
	if err := d.loadEvidence(ctx); err != nil {
		return err
	}
	e := &d.evidence
	if slices.ContainsFunc(attempts, func(a model.Attempt) bool { return len(e.listed[a.EvidenceID]) > 0 }) {
		if err := d.findMissingEvidence(ctx); err != nil {
			return err
		}
	}
	attempts = slices.DeleteFunc(attempts, e.hasAllOf)
	var attachments []*model.Attachment
	for i := range attempts {
		evidence := *attempts[i].Evidence
		evidence.Attachments = slices.Clone(evidence.Attachments)
		attempts[i].Evidence = &evidence
		for j := range evidence.Attachments {
			attachments = append(attachments, &evidence.Attachments[j])
		}
	}
	if err := hashAttachments(ctx, attachments); err != nil {
		return err
	}
	room := d.manifest.EvidenceBytes()
	for _, attempt := range attempts {
		room -= d.descriptionRoom(attempt.Evidence)
	}
	// If the descriptions alone take too much, some attempts will have no room at all, and the others keep their files.
	d.fitAttachments(attachments, max(room, d.manifest.EvidenceBytes()/2))
	for _, attempt := range attempts {
		if err := d.describe(attempt.EvidenceID, attempt.Evidence); err != nil {
			return err
		}
	}
	return nil
}

// hasAllOf reports whether the site has as many files of an attempt as the input can give.
func (e *evidenceDraft) hasAllOf(attempt model.Attempt) bool {
	offered := 1 // the description
	for _, attachment := range attempt.Evidence.Attachments {
		if attachment.Absent == "" {
			offered++
		}
	}
	rows := e.listed[attempt.EvidenceID]
	isMissing := func(row history.EvidenceRow) bool { return e.missing[row.Name] }
	return countFiles(rows) >= offered && !slices.ContainsFunc(rows, isMissing)
}

// countFiles counts an attempt's rows that name a file.
func countFiles(rows []history.EvidenceRow) int {
	if len(rows) > 0 && rows[0].Role == history.RoleLost {
		return 0
	}
	return len(rows)
}

// hashAttachments reads each attachment once. One that cannot be read is only named.
func hashAttachments(ctx context.Context, attachments []*model.Attachment) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, attachment := range attachments {
		if attachment.Absent != "" {
			continue
		}
		group.Go(func() error {
			if ctx.Err() == nil && !hashAttachment(attachment) {
				attachment.Absent = "the file could not be read"
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

func hashAttachment(attachment *model.Attachment) bool {
	if attachment.Open == nil {
		return false
	}
	content, err := attachment.Open()
	if err != nil {
		return false
	}
	defer content.Close()
	hash, size, err := hashOf(content)
	attachment.Hash = hash
	return err == nil && size == attachment.Bytes
}

// hashOf is model.ContentHash for a stream.
func hashOf(content io.Reader) (hash string, size int64, err error) {
	digest := xxhash.New()
	size, err = io.Copy(digest, content)
	return fmt.Sprintf("%016x", digest.Sum64()), size, err
}

// descriptionRoom is at least what a description counts toward the site's limit.
func (d *draft) descriptionRoom(evidence *model.Evidence) int64 {
	const perAttachment = 100                // for a reason to leave it out
	description, _ := json.Marshal(evidence) // plain data cannot fail
	size := len(description) + perAttachment*len(evidence.Attachments)
	return d.weightOf(history.EvidenceRow{Role: history.RoleDescription, Bytes: size})
}

// fitAttachments leaves out what one input has beyond the site's whole limit. Pictures stay
// before other files, and small files before large ones, so that one trace cannot push out the rest.
func (d *draft) fitAttachments(attachments []*model.Attachment, room int64) {
	rank := func(a *model.Attachment) int {
		if a.Form.IsPicture() {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(attachments, func(a, b *model.Attachment) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Bytes, b.Bytes))
	})
	counted := map[string]bool{}
	for _, attachment := range attachments {
		weight := d.weightOf(history.EvidenceRow{Name: "." + string(attachment.Form), Bytes: int(attachment.Bytes)})
		switch {
		case attachment.Absent != "" || counted[attachment.Hash]:
		case weight > room:
			attachment.Absent = "it did not fit in the site's evidence-size"
		default:
			counted[attachment.Hash] = true
			room -= weight
		}
	}
}

// nameEvidence gives the name of the file with some content, which is new only if the site lists none.
// A listed file that went missing is written again under its name, since other attempts may share it.
func (d *draft) nameEvidence(kind, key string, file store.File) string {
	e := &d.evidence
	file.Name = e.names[key]
	switch {
	case file.Name == "":
		file.Name = fmt.Sprintf("%s/%s-%d-%s", history.EvidenceFolder, kind, d.manifest.Revision, key)
		e.names[key] = file.Name
		e.files[file.Name] = file
	case e.missing[file.Name]:
		e.files[file.Name] = file
		e.recount = true
		d.changed = true
	}
	return file.Name
}

// describe notes the files of one attempt.
func (d *draft) describe(id string, evidence *model.Evidence) error {
	e := &d.evidence
	var rows []history.EvidenceRow
	add := func(role history.EvidenceRole, kind, key string, file store.File) {
		name := d.nameEvidence(kind, key, file)
		rows = append(rows, history.EvidenceRow{ID: id, Role: role, Name: name, Bytes: int(file.Size)})
	}
	thumbnail := evidence.Thumbnail()
	for i := range evidence.Attachments {
		attachment := &evidence.Attachments[i]
		file := store.File{Open: attachment.Open, Size: attachment.Bytes}
		kind := table.Either(attachment.IsTrace(), "trace", "e")
		key := attachment.Hash + "." + string(attachment.Form)
		switch {
		case attachment.Absent != "":
			attachment.Hash = ""
			e.added.Absent++
		case attachment == thumbnail:
			add(history.RoleThumbnail, kind, key, file)
		default:
			add(history.RoleAttachment, kind, key, file)
		}
	}
	description, err := json.Marshal(evidence)
	if err != nil {
		return err
	}
	piece, err := e.spool.Add(bytes.NewReader(description))
	file := store.File{Open: piece.Open, Size: piece.Size}
	add(history.RoleDescription, "e", model.ContentHash(description)+".json", file)
	e.taken[id] = rows
	return err
}

// linkEvidence lists the evidence of results under their run. A run that is stored
// again has a new number, and takes the evidence of its earlier attempts along.
func (d *draft) linkEvidence(ctx context.Context, run *model.Run, results []model.Result) error {
	e := &d.evidence
	hasNone := len(d.manifest.Evidence.Index) == 0 && len(e.taken) == 0
	if hasNone || e.unused {
		return nil
	}
	for i := range results {
		for _, attempt := range results[i].Attempts {
			if attempt.EvidenceID == "" {
				continue
			}
			if err := d.loadEvidence(ctx); err != nil {
				return err
			}
			d.linkAttempt(run, strings.TrimPrefix(attempt.EvidenceID, history.LeftOutMark))
		}
	}
	return nil
}

func (d *draft) linkAttempt(run *model.Run, id string) {
	e := &d.evidence
	rows := e.listed[id]
	switch {
	case len(rows) == 0:
		rows = e.taken[id]
	case countFiles(e.taken[id]) > countFiles(rows): // the input has what was lost, or never found
		rows = e.taken[id]
		e.replaced[id] = true
		e.linked = slices.DeleteFunc(e.linked, func(row history.EvidenceRow) bool { return row.ID == id })
	case rows[0].Run == run.Number:
		return
	}
	if len(rows) == 0 {
		return
	}
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i].Run = run.Number
	}
	e.fresh[run.Number] = e.fresh[run.Number] || !e.copying
	e.listed[id] = rows
	e.linked = append(e.linked, rows...)
}
