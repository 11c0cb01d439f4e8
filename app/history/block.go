package history

import (
	"errors"
	"slices"
	"sort"
	"sync"

	"github.com/testlore/testlore/app/model"

	"github.com/testlore/testlore/app/history/column"
)

// Columns chooses what to load of results, beyond their test, run and outcome.
type Columns uint8

// The optional columns.
const (
	WithDurations Columns = 1 << iota
	WithDetails
	WithAttempts // and jobs
	// WithMessages is WithDetails, except that it may leave out FitNesse tables, and the stacks beside messages.
	WithMessages

	WithAll    = WithDurations | WithDetails | WithAttempts
	anyDetails = WithDetails | WithMessages
)

// Block is results in columns, sorted by catalogue entry and then by run.
// Rows Start[i] to Start[i+1] are those of entry Tests[i]. It is never changed once built.
type Block struct {
	FirstRun int32
	Tests    []int32
	Start    []int32
	Run      []uint16 // less FirstRun
	Outcome  []model.Outcome
	Duration []int32
	Attempts []uint8
	Job      []uint16
	Marks    []model.Marks // nil if no result has any
	Details  []DetailRow   // in the order of the results
}

// Rows gives the rows of Tests[i] whose Run lies between low and high.
func (b *Block) Rows(i int, low, high uint16) (from, to int) {
	from, to = int(b.Start[i]), int(b.Start[i+1])
	if b.Run[from] < low {
		from += sort.Search(to-from, func(k int) bool { return b.Run[from+k] >= low })
	}
	if from < to && b.Run[to-1] > high {
		to = from + sort.Search(to-from, func(k int) bool { return b.Run[from+k] > high })
	}
	return from, to
}

var scratch = sync.Pool{New: func() any { return new([]int32) }}

// decodeRuns reads run numbers, less the segment's first.
func decodeRuns(file *column.File, segment *Segment) []uint16 {
	base := segment.FirstRun
	limit := segment.LastRun - segment.FirstRun
	buffer, _ := scratch.Get().(*[]int32)
	defer scratch.Put(buffer)
	*buffer = file.Int32("run", *buffer)
	values := make([]uint16, len(*buffer))
	for i, v := range *buffer {
		if uint32(v-base) > uint32(limit) {
			file.Err = errors.Join(file.Err, errors.New("column run is out of range"))
			break
		}
		values[i] = uint16(v - base)
	}
	return values
}

func decodeOutcomes(data []byte, segment *Segment, slice *Slice) (*Block, error) {
	file, err := column.Open(data)
	if err != nil {
		return nil, err
	}
	b := &Block{
		FirstRun: segment.FirstRun,
		Run:      decodeRuns(file, segment),
		Outcome:  column.Enum[model.Outcome](file, "outcome", model.OutcomeNames[:]),
	}
	b.Tests, b.Start = file.Sorted("test")
	b.Marks = decodeMarks(file)
	if slices.ContainsFunc(b.Tests, func(test int32) bool { return test < slice.FirstTest || test > slice.LastTest }) {
		return nil, errors.New("column test is out of range")
	}
	return b, file.Err
}

func decodeAttempts(data []byte) (*Block, error) {
	file, err := column.Open(data)
	if err != nil {
		return nil, err
	}
	b := &Block{Attempts: column.Small[uint8](file, "attempts"), Job: column.Small[uint16](file, "part")}
	return b, file.Err
}

// EncodeOutcomes writes the outcomes file of Tests[first:end].
func (b *Block) EncodeOutcomes(first, end int) ([]byte, error) {
	from, to := b.Start[first], b.Start[end]
	wide := make([]int32, to-from)
	for i := first; i < end; i++ {
		for row := b.Start[i]; row < b.Start[i+1]; row++ {
			wide[row-from] = b.Tests[i]
		}
	}
	w := column.NewWriter(len(wide))
	w.Sorted("test", wide, end-first)
	w.Int32("run", widen(wide, b.Run[from:to], b.FirstRun))
	column.WriteEnum(w, "outcome", model.OutcomeNames[:], b.Outcome[from:to])
	w.Dictionary("attempts", widen(wide, b.Attempts[from:to], 0))
	w.Dictionary("part", widen(wide, b.Job[from:to], 0))
	if b.Marks != nil {
		encodeMarks(w, b.Marks[from:to], wide)
	}
	return w.Bytes()
}

func widen[N uint8 | uint16](into []int32, values []N, base int32) []int32 {
	for i, v := range values {
		into[i] = base + int32(v)
	}
	return into
}
