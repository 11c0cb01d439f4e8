package history

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/testlore/testlore/app/model"

	"golang.org/x/sync/errgroup"
)

// Source fetches whole files. The entry of a missing file is nil.
type Source interface {
	Read(ctx context.Context, names []string) ([][]byte, error)
}

// Loader fetches, checks and decodes files, and keeps the decoded ones. Files
// are immutable, so one Loader can serve one revision after another.
type Loader struct {
	Source Source
	// Pause, if set, is called between pieces of work, so that a browser can draw.
	Pause func()
	// FileByFile decodes each file while the others are still on their way. It is for a source that gains
	// nothing from being asked for many at once.
	FileByFile bool

	mutex   sync.Mutex
	decoded map[cacheKey]*cached
	weight  int
	clock   int
}

// cacheBytes bounds the decoded files that a Loader keeps.
const cacheBytes = 400 << 20

type cacheKey struct {
	name string
	form uint8 // one file can be decoded in two ways
}

type cached struct {
	value  any // the type follows from the key
	weight int
	used   int
}

// request asks for one file in decoded form.
type request struct {
	key      cacheKey
	file     File
	rowBytes int
	decode   func([]byte) (any, int, error)
	deliver  func(any)
}

// want builds a request whose decoder also reports the number of rows.
func want[V any](file File, rowBytes int, into *V, decode func([]byte) (V, int, error)) request {
	return request{
		key: cacheKey{name: file.Name}, file: file, rowBytes: rowBytes,
		decode:  func(data []byte) (any, int, error) { return decode(data) },
		deliver: func(value any) { *into, _ = value.(V) },
	}
}

func wantRows[Row any](file File, rowBytes int, into *[]Row, decode func([]byte) ([]Row, error)) request {
	return want(file, rowBytes, into, func(data []byte) ([]Row, int, error) {
		rows, err := decode(data)
		return rows, len(rows), err
	})
}

// About how much memory a decoded row takes.
const (
	runBytes    = 700
	jobBytes    = 500
	entryBytes  = 250
	joinBytes   = 64
	detailBytes = 500
)

// wantList asks for files of one schema. Their rows are there once the requests are loaded.
func wantList[Row any](files []File, rowBytes int, decode func([]byte) ([]Row, error)) ([][]Row, []request) {
	rows := make([][]Row, len(files))
	requests := make([]request, len(files))
	for i, file := range files {
		requests[i] = wantRows(file, rowBytes, &rows[i], decode)
	}
	return rows, requests
}

func loadRows[Row any](
	ctx context.Context, l *Loader, files []File, rowBytes int, decode func([]byte) ([]Row, error),
) ([][]Row, error) {
	rows, requests := wantList(files, rowBytes, decode)
	return rows, l.load(ctx, requests)
}

func (l *Loader) load(ctx context.Context, requests []request) error {
	if !l.FileByFile {
		return l.loadTogether(ctx, requests)
	}
	var group errgroup.Group
	for len(requests) > 0 {
		end := 1
		for end < len(requests) && requests[end].file.Name == requests[0].file.Name {
			end++
		}
		ofFile := requests[:end]
		requests = requests[end:]
		group.Go(func() error { return l.loadTogether(ctx, ofFile) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func (l *Loader) loadTogether(ctx context.Context, requests []request) error {
	var missing []request
	var names []string
	position := map[string]int{}
	for _, r := range requests {
		if value, ok := l.recall(r.key); ok {
			r.deliver(value)
			continue
		}
		missing = append(missing, r)
		_, asked := position[r.file.Name]
		if !asked {
			position[r.file.Name] = len(names)
			names = append(names, r.file.Name)
		}
	}
	if len(missing) == 0 {
		return ctx.Err()
	}
	contents, err := l.Source.Read(ctx, names)
	if err != nil {
		return err
	}
	return l.inParallel(ctx, len(missing), func(i int) error {
		return l.decode(missing[i], contents[position[missing[i].file.Name]])
	})
}

// inParallel does n pieces of work on all cores.
func (l *Loader) inParallel(ctx context.Context, n int, work func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		l.pause()
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error { return work(i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (l *Loader) pause() {
	if l.Pause != nil {
		l.Pause()
	}
}

func (l *Loader) decode(r request, data []byte) error {
	if err := r.file.Check(data); err != nil {
		return err
	}
	value, rows, err := r.decode(data)
	if err == nil && rows != r.file.Rows {
		err = fmt.Errorf("it has %d rows and should have %d", rows, r.file.Rows)
	}
	if err != nil {
		return &DamageError{File: r.file.Name, Cause: err.Error()}
	}
	l.remember(r.key, value, rows*r.rowBytes)
	r.deliver(value)
	return nil
}

// Check compares content with the size and hash that the manifest gives for it.
func (f File) Check(data []byte) error {
	switch {
	case data == nil:
		return &DamageError{File: f.Name, Missing: true}
	case len(data) != f.Bytes:
		return &DamageError{File: f.Name, Cause: fmt.Sprintf("it has %d bytes and should have %d", len(data), f.Bytes)}
	case !strings.Contains(f.Name, "-"+model.ContentHash(data)+"."):
		return &DamageError{File: f.Name, Cause: "its content does not match the hash in its name"}
	}
	return nil
}

func (l *Loader) recall(key cacheKey) (any, bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	entry, ok := l.decoded[key]
	if !ok {
		return nil, false
	}
	l.clock++
	entry.used = l.clock
	return entry.value, true
}

func (l *Loader) remember(key cacheKey, value any, weight int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.decoded == nil {
		l.decoded = map[cacheKey]*cached{}
	}
	if l.decoded[key] != nil {
		return
	}
	for l.weight+weight > cacheBytes && len(l.decoded) > 0 {
		var oldest cacheKey
		for k, entry := range l.decoded {
			if oldest.name == "" || entry.used < l.decoded[oldest].used {
				oldest = k
			}
		}
		l.weight -= l.decoded[oldest].weight
		delete(l.decoded, oldest)
	}
	l.clock++
	l.decoded[key] = &cached{value: value, weight: weight, used: l.clock}
	l.weight += weight
}

// Forget frees the decoded forms of files that will not be asked for again.
func (l *Loader) Forget(files []File) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, file := range files {
		for _, key := range [...]cacheKey{{file.Name, 0}, {file.Name, attemptsForm}, {file.Name, messagesForm}} {
			entry := l.decoded[key]
			if entry != nil {
				l.weight -= entry.weight
				delete(l.decoded, key)
			}
		}
	}
}

// The forms of a file beside its first.
const (
	attemptsForm = iota + 1
	messagesForm
)

// wantDetails leaves out the stacks if it may, unless it has them already.
func (l *Loader) wantDetails(file File, columns Columns, into *[]DetailRow) request {
	_, hasWhole := l.recall(cacheKey{name: file.Name})
	if columns&WithDetails != 0 || hasWhole {
		return wantRows(file, detailBytes, into, DetailSchema().Decode)
	}
	r := wantRows(file, detailBytes, into, decodeMessages)
	r.key.form = messagesForm
	return r
}

// Blocks loads slices of a segment.
func (l *Loader) Blocks(ctx context.Context, wanted []SliceRef, columns Columns) ([]*Block, error) {
	type pieces struct {
		outcomes, attempts *Block
		durations          []int32
		details            []DetailRow
	}
	loaded := make([]pieces, len(wanted))
	var requests []request
	for i, ref := range wanted {
		into, slice := &loaded[i], ref.Slice
		requests = append(requests, want(slice.Outcomes, 3, &into.outcomes, func(data []byte) (*Block, int, error) {
			return withRows(decodeOutcomes(data, ref.Segment, slice))
		}))
		if columns&WithAttempts != 0 {
			r := want(
				slice.Outcomes,
				3,
				&into.attempts,
				func(data []byte) (*Block, int, error) { return withRows(decodeAttempts(data)) },
			)
			r.key.form = attemptsForm
			requests = append(requests, r)
		}
		if columns&WithDurations != 0 {
			if slice.Durations.Rows != slice.Outcomes.Rows {
				return nil, &DamageError{File: ManifestName, Cause: "it pairs files of different lengths"}
			}
			requests = append(requests, wantRows(slice.Durations, 4, &into.durations, decodeDurations))
		}
		if columns&anyDetails != 0 && slice.Details.Name != "" {
			requests = append(requests, l.wantDetails(slice.Details, columns, &into.details))
		}
	}
	if err := l.load(ctx, requests); err != nil {
		return nil, err
	}
	blocks := make([]*Block, len(wanted))
	for i, p := range loaded {
		block := *p.outcomes
		block.Duration, block.Details = p.durations, p.details
		if p.attempts != nil {
			block.Attempts = p.attempts.Attempts
			block.Job = p.attempts.Job
		}
		blocks[i] = &block
	}
	return blocks, nil
}

func withRows(b *Block, err error) (*Block, int, error) {
	if err != nil {
		return nil, 0, err
	}
	return b, max(len(b.Run), len(b.Attempts)), nil
}

// RunRows reads runs files. The runs lack their jobs.
func (l *Loader) RunRows(ctx context.Context, files []File) ([][]model.Run, error) {
	return loadRows(ctx, l, files, runBytes, RunSchema().Decode)
}

// JobRows reads jobs files.
func (l *Loader) JobRows(ctx context.Context, files []File) ([][]JobRow, error) {
	return loadRows(ctx, l, files, jobBytes, JobSchema().Decode)
}

// JoinRows reads joins files.
func (l *Loader) JoinRows(ctx context.Context, files []File) ([][]Alias, error) {
	return loadRows(ctx, l, files, joinBytes, JoinSchema().Decode)
}

func wantEntryFiles(files []File) ([]*entryFile, []request) {
	decoded := make([]*entryFile, len(files))
	requests := make([]request, len(files))
	for i, file := range files {
		requests[i] = want(file, entryBytes, &decoded[i], decodeEntryFile)
	}
	return decoded, requests
}

// EntryIndex reads tests files into an index in which every id is a test of its own.
func (l *Loader) EntryIndex(ctx context.Context, files []File) (*TestIndex, error) {
	decoded, requests := wantEntryFiles(files)
	if err := l.load(ctx, requests); err != nil {
		return nil, err
	}
	return newTestIndex(decoded, nil), nil
}

// EntryRows reads tests files.
func (l *Loader) EntryRows(ctx context.Context, files []File) ([][]Entry, error) {
	decoded, requests := wantEntryFiles(files)
	if err := l.load(ctx, requests); err != nil {
		return nil, err
	}
	rows := make([][]Entry, len(files))
	return rows, l.inParallel(ctx, len(files), func(i int) (err error) {
		if rows[i], err = decoded[i].rows(); err != nil {
			return &DamageError{File: files[i].Name, Cause: err.Error()}
		}
		return nil
	})
}

// TotalRows reads totals files.
func (l *Loader) TotalRows(ctx context.Context, files []File) ([][]TotalRow, error) {
	return loadRows(ctx, l, files, 56, TotalSchema().Decode)
}

// Tombstones reads removed files.
func (l *Loader) Tombstones(ctx context.Context, files []File) ([][]string, error) {
	return loadRows(ctx, l, files, 32, TombstoneSchema().Decode)
}
