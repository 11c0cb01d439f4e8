package history

import (
	"math"

	"github.com/testlore/testlore/app/model"

	"github.com/testlore/testlore/app/history/column"
)

// Durations are most of a history's bytes. Each is stored as near_ms + offset_ms:
// the first is nearly always the test's median, and costs next to nothing; the
// second fits a byte and clusters around zero, so zstd can code it at its entropy.

// EncodeDurations writes the durations file of Tests[first:end].
func (b *Block) EncodeDurations(first, end int) ([]byte, error) {
	rows := int(b.Start[end] - b.Start[first])
	near, offsets := make([]int32, 0, rows), make([]int8, 0, rows)
	var sample []int32
	for i := first; i < end; i++ {
		durations := b.Duration[b.Start[i]:b.Start[i+1]]
		sample = sample[:0]
		for row := 0; row < len(durations); row += 1 + len(durations)/32 {
			sample = append(sample, durations[row])
		}
		median := max(model.Percentile(sample, 0.5), 0)
		for _, ms := range durations {
			base := median
			switch {
			case ms == model.Unknown || ms > math.MaxInt32-128:
				base = ms
			case ms < median-128 || ms > median+127:
				base = max(median+(ms-median+128)&^255, 0) // a few values for each test
			}
			near = append(near, base)
			offsets = append(offsets, int8(ms-base))
		}
	}
	w := column.NewWriter(rows)
	w.Dictionary("near_ms", near)
	w.Int8("offset_ms", offsets)
	return w.Bytes()
}

func decodeDurations(data []byte) ([]int32, error) {
	file, err := column.Open(data)
	if err != nil {
		return nil, err
	}
	durations := file.Int32("near_ms", nil)
	for row, offset := range file.Int8("offset_ms") {
		durations[row] += int32(offset)
	}
	return durations, file.Err
}
