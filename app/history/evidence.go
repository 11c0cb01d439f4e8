package history

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history/column"
	"github.com/testlore/testlore/app/model"
)

// FeatureEvidence is a writer feature: a program without it would leave evidence behind when it removes a run.
const FeatureEvidence Feature = "evidence"

// EvidenceSummary is the manifest's account of the evidence. With it, a change can tell that none is due to expire.
type EvidenceSummary struct {
	Index []File `json:"index,omitempty"`
	// Bytes is what the listed files count toward the site's limit.
	Bytes int64 `json:"bytes,omitzero"`
	// OldestAt is the start of the oldest run that has evidence, in Unix ms.
	OldestAt int64 `json:"oldest_at,omitzero"`
	// Retired is the size of the files that a git branch still holds only in old commits, as far as it is known.
	Retired int64 `json:"retired,omitzero"`
}

// EvidenceFolder holds the files that the evidence index lists.
const EvidenceFolder = "evidence"

// MaxShownText is the size of the largest text attachment that a page shows in place.
const MaxShownText = 256 << 10

// LeftOutMark starts the EvidenceID of an attempt whose evidence was not stored with it.
// A later add may still store it.
const LeftOutMark = "-"

// EvidenceRole is what a file is to an attempt.
type EvidenceRole string

// An attempt has one description, which is its model.Evidence as JSON, and at most one thumbnail.
const (
	RoleDescription EvidenceRole = "description"
	RoleThumbnail   EvidenceRole = "thumbnail"
	RoleAttachment  EvidenceRole = "attachment"
	// RoleLost is an attempt's only row once a repair has given up its description. It names no file.
	RoleLost EvidenceRole = "lost"
)

// EvidenceRow says that an attempt in a run needs a file. A file stays while any row names it.
type EvidenceRow struct {
	Run   int32
	ID    string // the attempt's EvidenceID, without any LeftOutMark
	Role  EvidenceRole
	Name  string
	Bytes int
}

// EvidenceSchema is the layout of a file of the evidence index.
func EvidenceSchema() column.Schema[EvidenceRow] {
	return column.Schema[EvidenceRow]{
		column.IntField("run", func(r *EvidenceRow) *int32 { return &r.Run }),
		column.TextField("evidence", func(r *EvidenceRow) *string { return &r.ID }),
		column.TextField("role", func(r *EvidenceRow) *string { return (*string)(&r.Role) }),
		column.TextField("name", func(r *EvidenceRow) *string { return &r.Name }),
		column.IntField("bytes", func(r *EvidenceRow) *int { return &r.Bytes }),
	}
}

// Hash is that of the file's content, with which its name ends.
func (r *EvidenceRow) Hash() string {
	stem := strings.TrimSuffix(r.Name, path.Ext(r.Name))
	return stem[strings.LastIndexByte(stem, '-')+1:]
}

// ReadByPage reports whether a page needs the file's bytes. It hands the others to the browser by their address.
func (r *EvidenceRow) ReadByPage() bool {
	isShownText := path.Ext(r.Name) == "."+string(model.FormText) && r.Bytes <= MaxShownText
	return isShownText || r.Role == RoleDescription
}

// NeedsCopy reports whether the file has a script copy in a folder. A page must read all that is encrypted.
func (r *EvidenceRow) NeedsCopy(m *Manifest) bool {
	return r.Role != RoleLost && (m.Encrypted() || r.ReadByPage())
}

// EvidenceRows reads files of the evidence index.
func (l *Loader) EvidenceRows(ctx context.Context, files []File) ([][]EvidenceRow, error) {
	return loadRows(ctx, l, files, 130, EvidenceSchema().Decode)
}

// EvidenceIndex is the rows of each attempt that has stored evidence.
type EvidenceIndex map[string][]EvidenceRow

// NewEvidenceIndex groups rows by attempt.
func NewEvidenceIndex(files [][]EvidenceRow) EvidenceIndex {
	index := EvidenceIndex{}
	for _, rows := range files {
		for _, row := range rows {
			index[row.ID] = append(index[row.ID], row)
		}
	}
	return index
}

// EvidenceIndex loads the index.
func (h *History) EvidenceIndex(ctx context.Context) (EvidenceIndex, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.evidence == nil {
		files, err := h.EvidenceRows(ctx, h.Evidence.Index)
		if err != nil {
			return nil, err
		}
		h.evidence = NewEvidenceIndex(files)
	}
	return h.evidence, nil
}

// Of gives the rows for an attempt's EvidenceID.
func (index EvidenceIndex) Of(id string) []EvidenceRow {
	return index[strings.TrimPrefix(id, LeftOutMark)]
}

// Find gives an attempt's first file in a role, or nil.
func (index EvidenceIndex) Find(id string, role EvidenceRole) *EvidenceRow {
	rows := index.Of(id)
	for i := range rows {
		if rows[i].Role == role {
			return &rows[i]
		}
	}
	return nil
}

// EvidenceState says whether an attempt's evidence can be shown.
type EvidenceState string

// The states of evidence. That of an attempt that left none is empty.
const (
	EvidenceStored  EvidenceState = "stored"
	EvidenceLeftOut EvidenceState = "left_out"
	EvidenceExpired EvidenceState = "expired"
	EvidenceDamaged EvidenceState = "damaged"
)

// StoredEvidence is an attempt's evidence as read back. It is empty unless its state is EvidenceStored.
type StoredEvidence struct {
	model.Evidence
	State EvidenceState

	rows []EvidenceRow
}

// FileOf gives the file with an attachment's content, or nil.
func (e *StoredEvidence) FileOf(attachment *model.Attachment) *EvidenceRow {
	for i := range e.rows {
		if e.rows[i].Role != RoleDescription && e.rows[i].Hash() == attachment.Hash {
			return &e.rows[i]
		}
	}
	return nil
}

// ReadEvidence loads the evidence for some EvidenceIDs, without the attachments. Empty ids cost no request.
func (h *History) ReadEvidence(ctx context.Context, ids []string) ([]StoredEvidence, error) {
	list := make([]StoredEvidence, len(ids))
	var wanted []*StoredEvidence
	var files []*EvidenceRow
	for i, id := range ids {
		if id == "" {
			continue
		}
		index, err := h.EvidenceIndex(ctx)
		if err != nil {
			return nil, err
		}
		description := index.Find(id, RoleDescription)
		switch {
		case description != nil:
			list[i].rows = index.Of(id)
			wanted = append(wanted, &list[i])
			files = append(files, description)
		case index.Find(id, RoleLost) != nil:
			list[i].State = EvidenceDamaged
		case strings.HasPrefix(id, LeftOutMark):
			list[i].State = EvidenceLeftOut
		default:
			list[i].State = EvidenceExpired
		}
	}
	contents, err := h.ReadEvidenceFiles(ctx, files)
	for i, content := range contents {
		wanted[i].parse(content)
	}
	return list, err
}

func (e *StoredEvidence) parse(description []byte) {
	if json.Unmarshal(description, &e.Evidence) != nil {
		*e = StoredEvidence{State: EvidenceDamaged}
		return
	}
	e.State = EvidenceStored
	for i := range e.Attachments {
		attachment := &e.Attachments[i]
		if attachment.Absent == "" && e.FileOf(attachment) == nil {
			attachment.Absent = "the stored file was lost"
		}
	}
}

// ReadEvidenceFiles fetches small files whole. The entry of one that is missing or damaged is nil:
// that must not keep a page from showing the error.
func (l *Loader) ReadEvidenceFiles(ctx context.Context, files []*EvidenceRow) ([][]byte, error) {
	if len(files) == 0 {
		return nil, nil
	}
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Name
	}
	contents, err := l.Source.Read(ctx, names)
	if _, ok := errors.AsType[*DamageError](err); ok { // an encrypted one that does not open
		return make([][]byte, len(files)), nil
	}
	for i, content := range contents {
		if (File{Name: names[i], Bytes: files[i].Bytes}).Check(content) != nil {
			contents[i] = nil
		}
	}
	return contents, err
}

// EvidenceID refers to the evidence of the result's latest attempt that has any. It needs WithDetails.
func (s *Stored) EvidenceID() string {
	for i := range slices.Backward(s.details) {
		if s.details[i].EvidenceID != "" {
			return s.details[i].EvidenceID
		}
	}
	return ""
}
