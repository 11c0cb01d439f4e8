package column

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

type sample struct {
	Text           string
	Big, At, Truth int64
}

var sampleSchema = Schema[sample]{
	TextField("text", func(s *sample) *string { return &s.Text }),
	IntField("big", func(s *sample) *int64 { return &s.Big }),
	IntField("at", func(s *sample) *int64 { return &s.At }).AsTime(),
	IntField("truth", func(s *sample) *int64 { return &s.Truth }).AsBool(),
}

func randomRows(dice *rand.Rand) []sample {
	nulls, words := []float64{0, 0.01, 0.5, 1}[dice.IntN(4)], 1+dice.IntN(1<<dice.IntN(12))
	maybe := func(n int64) int64 {
		if dice.Float64() < nulls {
			return Null
		}
		return n
	}
	rows := make([]sample, 1+dice.IntN(1<<dice.IntN(13)))
	for i := range rows {
		rows[i] = sample{Big: maybe(dice.Int64N(1 << dice.IntN(62))), At: maybe(dice.Int64N(2e12)), Truth: maybe(dice.Int64N(2))}
		if maybe(0) == 0 {
			rows[i].Text = strings.Repeat("é\x00😀", 20) + string(rune('a'+dice.IntN(words)))
		}
	}
	return rows
}

func TestRowsComeBackHereAndInParquetGo(t *testing.T) {
	type theirs struct {
		Text  *string `parquet:"text,optional"`
		Big   *int64  `parquet:"big,optional"`
		Truth *bool   `parquet:"truth,optional"`
	}
	for seed := range uint64(150) {
		rows := randomRows(rand.New(rand.NewPCG(seed, 1)))
		data, err := sampleSchema.Encode(rows)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := sampleSchema.Decode(data); err != nil || !slices.Equal(got, rows) {
			t.Fatalf("seed %d: rows changed (%v)", seed, err)
		}
		read, err := parquet.Read[theirs](bytes.NewReader(data), int64(len(data)))
		if err != nil || len(read) != len(rows) {
			t.Fatalf("seed %d: parquet-go read %d of %d rows: %v", seed, len(read), len(rows), err)
		}
		for i, r := range read {
			want := rows[i]
			if (r.Text == nil) != (want.Text == "") || r.Text != nil && *r.Text != want.Text ||
				(r.Big == nil) != (want.Big == Null) || r.Big != nil && *r.Big != want.Big ||
				(r.Truth == nil) != (want.Truth == Null) || r.Truth != nil && *r.Truth != (want.Truth == 1) {
				t.Fatalf("seed %d: parquet-go reads row %d differently from %+v", seed, i, want)
			}
		}
	}
}

func TestSmallColumnsComeBack(t *testing.T) {
	names := []string{"a", "b", "c", "d", "e", "f", "g"}
	for seed := range uint64(300) {
		dice := rand.New(rand.NewPCG(seed, 2))
		rows, rare, most := 1+dice.IntN(1<<dice.IntN(12)), dice.Float64()*dice.Float64(), 1+dice.Int32N(1<<dice.IntN(16))
		codes, small, wide := make([]uint8, rows), make([]int32, rows), make([]int32, rows)
		for i := range rows {
			if dice.Float64() < rare {
				codes[i], small[i], wide[i] = uint8(dice.IntN(len(names))), dice.Int32N(most), dice.Int32()>>dice.IntN(31)-1
			}
		}
		w := NewWriter(rows)
		WriteEnum(w, "code", names, codes)
		w.Dictionary("small", small)
		w.Int32("wide", wide)
		data, err := w.Bytes()
		if err != nil {
			t.Fatal(err)
		}
		file, err := Open(data)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(Enum[uint8](file, "code", names), codes) || !slices.Equal(file.Int32("small", nil), small) ||
			Small[uint16](file, "small")[rows-1] != uint16(small[rows-1]) || !slices.Equal(file.Int32("wide", nil), wide) || file.Err != nil {
			t.Fatalf("seed %d: values changed (%v)", seed, file.Err)
		}
	}
}

func TestSortedColumnsComeBack(t *testing.T) {
	for _, most := range []int{1, 9, 1000} {
		dice := rand.New(rand.NewPCG(uint64(most), 3))
		var rows, values, starts []int32
		for value := int32(5); value < 900; value += 1 + dice.Int32N(3) {
			values, starts = append(values, value), append(starts, int32(len(rows)))
			rows = append(rows, slices.Repeat([]int32{value}, 1+dice.IntN(most))...)
		}
		w := NewWriter(len(rows))
		w.Sorted("n", rows, len(values))
		data, _ := w.Bytes()
		file, err := Open(data)
		if err != nil {
			t.Fatal(err)
		}
		if gotValues, gotStarts := file.Sorted("n"); !slices.Equal(gotValues, values) || !slices.Equal(gotStarts, append(starts, int32(len(rows)))) || file.Err != nil {
			t.Errorf("repeats of up to %d changed (%v)", most, file.Err)
		}
	}
}

func TestAMissingColumnIsUnknownAndACutFileIsAnError(t *testing.T) {
	data, _ := sampleSchema[:1].Encode([]sample{{Text: "x"}})
	rows, err := sampleSchema.Decode(data)
	if err != nil || rows[0].Text != "x" || rows[0].Big != Null {
		t.Errorf("got %+v, %v", rows, err)
	}
	for size := range data {
		if _, err := sampleSchema[:1].Decode(data[:size]); err == nil {
			t.Errorf("the first %d bytes were read as a file", size)
		}
	}
}
