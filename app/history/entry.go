package history

import (
	"slices"
	"strings"
	"sync"

	"github.com/testlore/testlore/app/history/column"
	"github.com/testlore/testlore/app/model"
)

// Entry is a row of the catalogue: a test with one set of tags. A test whose
// tags changed, or that has an alias, has several entries.
type Entry struct {
	Number                      int32 // results refer to it
	ID                          string
	Project, File, Suite, Title string
	Path                        string // in the repository, if known
	Repository                  string // the one that Path is in
	TagLines                    string // one tag a line
	Owners                      string // separated by spaces; worked out when reading, and not stored
}

// Tags splits TagLines.
func (e *Entry) Tags() []string {
	if e.TagLines == "" {
		return nil
	}
	return strings.Split(e.TagLines, "\n")
}

// HasTag ignores letter case.
func (e *Entry) HasTag(tag string) bool {
	for line := range strings.SplitSeq(e.TagLines, "\n") {
		if strings.EqualFold(line, tag) {
			return true
		}
	}
	return false
}

// Test gives the entry as a Test.
func (e *Entry) Test() *model.Test {
	return &model.Test{
		Project: e.Project, File: e.File, Suite: e.Suite, Title: e.Title, Tags: e.Tags(), Path: e.Path, FixedID: e.ID,
	}
}

// FullName is the file, suite and title on one line.
func (e *Entry) FullName() string {
	levels := []string{e.File, e.Suite, e.Title}
	if strings.HasSuffix(e.File, e.Suite) {
		levels[1] = ""
	}
	name := strings.Join(slices.DeleteFunc(levels, func(s string) bool { return s == "" }), model.SuiteSeparator)
	if e.Project != "" {
		name += " [" + e.Project + "]"
	}
	return name
}

// EntrySet chooses entries by number. Nil chooses all.
type EntrySet []bool

// Has reports whether the entry is chosen.
func (s EntrySet) Has(entry int32) bool { return s == nil || s[entry] }

// entryFile is a tests file whose names are decoded at their first use. Where titles keep changing,
// most files hold only tests that a view never names.
type entryFile struct {
	// By row:
	numbers   []int64
	keys      []uint64 // of the ids
	notLoaded []int64  // 1 for a test titled model.NotLoaded; nil if there is none

	rows     func() ([]Entry, error)
	variants func() (paths, tagLines []string)
}

func decodeEntryFile(data []byte) (*entryFile, int, error) {
	file, err := column.Open(data)
	if err != nil {
		return nil, 0, err
	}
	f := &entryFile{numbers: file.Int64("test"), keys: make([]uint64, file.Rows)}
	for row, id := range file.Text("id") {
		f.keys[row] = keyOf(id)
	}
	if file.Has("not_loaded") {
		f.notLoaded = file.Bool("not_loaded")
	}
	f.rows = sync.OnceValues(func() ([]Entry, error) { return EntrySchema().Decode(data) })
	f.variants = sync.OnceValues(func() (paths, tagLines []string) {
		return optionalText(file, "path"), optionalText(file, "tags")
	})
	return f, file.Rows, file.Err
}

// optionalText reads a column that the file may lack.
func optionalText(file *column.File, name string) []string {
	if !file.Has(name) {
		return make([]string, file.Rows)
	}
	return file.Text(name)
}
