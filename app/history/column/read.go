// Package column reads and writes the small subset of Parquet that a site
// uses: flat columns, one row group, one zstd page a column.
//
// It builds on parquet-go's format and encodings. The root package would
// double the viewer's download and make a value of every cell.
package column

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// Null is a missing number. No stored number is negative.
const Null = -1

const magic = "PAR1"

var (
	errShort      = errors.New("a page ends early")
	errNoSuchWord = errors.New("a value is not in the dictionary")
)

var decompressor = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.IgnoreChecksum(true))
})

// File is a Parquet file in memory. A failed read gives zero values and sets Err.
type File struct {
	Rows int
	Err  error

	data []byte
	meta format.FileMetaData
}

// Open reads a file's footer.
func Open(data []byte) (*File, error) {
	const tail = 4 + len(magic)
	if len(data) < len(magic)+tail || string(data[len(data)-len(magic):]) != magic {
		return nil, errors.New("not a Parquet file")
	}
	size := int(binary.LittleEndian.Uint32(data[len(data)-tail:]))
	if size > len(data)-tail {
		return nil, errors.New("the footer is longer than the file")
	}
	f := &File{data: data}
	footer := data[len(data)-tail-size : len(data)-tail]
	if err := thrift.Unmarshal(new(thrift.CompactProtocol), footer, &f.meta); err != nil {
		return nil, fmt.Errorf("footer: %w", err)
	}
	if len(f.meta.RowGroups) != 1 || len(f.meta.Schema) != len(f.meta.RowGroups[0].Columns)+1 {
		return nil, errors.New("not laid out as one row group of flat columns")
	}
	f.Rows = int(f.meta.NumRows)
	return f, nil
}

// chunk is a column's decompressed pages.
type chunk struct {
	dictionary []byte
	values     []byte
	present    []uint8 // by row; nil when every row has a value
	count      int     // rows with a value
}

// Has reports whether the file has a column.
func (f *File) Has(name string) bool { return f.index(name) >= 0 }

func (f *File) index(name string) int {
	return slices.IndexFunc(f.meta.Schema[1:], func(e format.SchemaElement) bool { return e.Name == name })
}

func (f *File) chunk(name string) (chunk, error) {
	i := f.index(name)
	if i < 0 {
		return chunk{}, errors.New("missing")
	}
	meta := &f.meta.RowGroups[0].Columns[i].MetaData
	c := chunk{count: f.Rows - int(meta.Statistics.NullCount)}
	var err error
	if meta.DictionaryPageOffset > 0 {
		if c.dictionary, err = f.page(meta.DictionaryPageOffset); err != nil {
			return c, err
		}
	}
	if c.values, err = f.page(meta.DataPageOffset); err != nil {
		return c, err
	}
	repetition, _ := f.meta.Schema[i+1].RepetitionType.Get()
	if repetition != format.Optional {
		return c, nil
	}
	levels, values, err := cutPrefixed(c.values)
	c.values = values
	if err != nil || c.count == f.Rows {
		return c, err
	}
	c.present, err = (&rle.Encoding{BitWidth: 1}).DecodeLevels(make([]uint8, 0, f.Rows+8), levels)
	if err == nil && len(c.present) < f.Rows {
		err = errShort
	}
	return c, err
}

func (f *File) page(offset int64) ([]byte, error) {
	if offset < 0 || offset >= int64(len(f.data)) {
		return nil, errShort
	}
	reader := new(thrift.CompactProtocol).NewReaderFromBytes(f.data[offset:])
	var header format.PageHeader
	if err := thrift.NewDecoder(reader).Decode(&header); err != nil {
		return nil, err
	}
	body := f.data[int(offset)+reader.BytesRead():]
	if header.CompressedPageSize < 0 || header.UncompressedPageSize < 0 || int(header.CompressedPageSize) > len(body) {
		return nil, errShort
	}
	decoder, err := decompressor()
	if err != nil {
		return nil, err
	}
	// The spare capacity lets the bit unpackers read past the end without a copy.
	return decoder.DecodeAll(body[:header.CompressedPageSize], make([]byte, 0, header.UncompressedPageSize+64))
}

func cutPrefixed(data []byte) (value, rest []byte, err error) {
	if len(data) < 4 {
		return nil, nil, errShort
	}
	size := int(binary.LittleEndian.Uint32(data))
	if size > len(data)-4 {
		return nil, nil, errShort
	}
	return data[4 : 4+size], data[4+size:], nil
}

// read decodes a column and puts null where a row has no value.
func read[V any](f *File, name string, null V, decode func(chunk) ([]V, error)) []V {
	c, err := f.chunk(name)
	var values []V
	if err == nil && c.count > 0 {
		values, err = decode(c)
	}
	if err == nil && (c.count < 0 || len(values) < c.count) {
		err = errShort
	}
	if err != nil {
		f.fail(name, err)
		return make([]V, f.Rows)
	}
	values = slices.Grow(values[:c.count], f.Rows-c.count)[:f.Rows]
	for row, next := f.Rows-1, c.count; row >= next; row-- {
		if c.present[row] == 0 || next == 0 {
			values[row] = null
		} else {
			next--
			values[row] = values[next]
		}
	}
	return values
}

// Int32 reads a column into buffer, which may be nil.
func (f *File) Int32(name string, buffer []int32) []int32 {
	return read(f, name, Null, func(c chunk) ([]int32, error) {
		buffer = slices.Grow(buffer[:0], f.Rows+8)
		if c.dictionary == nil {
			return new(delta.BinaryPackedEncoding).DecodeInt32(buffer, c.values)
		}
		return expand(c, buffer)
	})
}

// Small reads a column that Writer.Dictionary wrote, of numbers that fit N.
func Small[N uint8 | uint16](f *File, name string) []N {
	return read(f, name, 0, func(c chunk) ([]N, error) { return expand(c, make([]N, 0, c.count)) })
}

// Sorted reads a column that Writer.Sorted wrote, as its distinct values and
// the row at which each begins, with the number of rows at the end.
func (f *File) Sorted(name string) (values, starts []int32) {
	row := int32(0)
	note := func(value int32, count int) {
		if len(values) == 0 || value != values[len(values)-1] {
			values, starts = append(values, value), append(starts, row)
		}
		row += int32(count)
	}
	c, err := f.chunk(name)
	if err == nil && c.dictionary != nil {
		err = eachRepeat(c, note)
	} else if err == nil {
		for _, value := range f.Int32(name, nil) {
			note(value, 1)
		}
	}
	if err == nil && int(row) != f.Rows {
		err = errShort
	}
	f.fail(name, err)
	return values, append(starts, row)
}

func (f *File) fail(name string, err error) {
	if err != nil {
		f.Err = errors.Join(f.Err, fmt.Errorf("column %s: %w", name, err))
	}
}

// Int8 reads a column that Writer.Int8 wrote, in which a value is its own code.
func (f *File) Int8(name string) []int8 {
	return read(f, name, 0, func(c chunk) ([]int8, error) { return byteCodes[int8](c) })
}

func byteCodes[E ~uint8 | ~int8](c chunk) ([]E, error) {
	if len(c.values) == 0 {
		return nil, errShort
	}
	codes, err := (&rle.Encoding{BitWidth: int(c.values[0])}).DecodeLevels(make([]uint8, 0, c.count+8), c.values[1:])
	return asBytes[E](codes), err
}

// asBytes views bytes as another type of byte, without a copy.
func asBytes[To, From ~uint8 | ~int8](values []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}

// Int64 reads a column of large numbers or times.
func (f *File) Int64(name string) []int64 {
	return read(f, name, Null, func(c chunk) ([]int64, error) {
		return new(delta.BinaryPackedEncoding).DecodeInt64(make([]int64, 0, f.Rows), c.values)
	})
}

// Bool reads a column as 0, 1 and Null.
func (f *File) Bool(name string) []int64 {
	return read(f, name, Null, func(c chunk) ([]int64, error) {
		values := make([]int64, min(c.count, 8*len(c.values)))
		for i := range values {
			values[i] = int64(c.values[i/8] >> (i % 8) & 1)
		}
		return values, nil
	})
}

// Text reads a column of strings, with "" for null. They share one allocation.
func (f *File) Text(name string) []string {
	return read(f, name, "", func(c chunk) ([]string, error) {
		if c.dictionary == nil {
			return plainStrings(c.values, f.Rows)
		}
		words, err := plainStrings(c.dictionary, 0)
		if err != nil {
			return nil, err
		}
		codes, err := new(rle.DictionaryEncoding).DecodeInt32(make([]int32, 0, c.count+8), c.values)
		values := make([]string, min(len(codes), c.count), f.Rows)
		for i := range values {
			if uint(codes[i]) >= uint(len(words)) {
				return nil, errNoSuchWord
			}
			values[i] = words[codes[i]]
		}
		return values, err
	})
}

// Enum reads a column that Writer.Enum wrote with the same names.
func Enum[E ~uint8](f *File, name string, names []string) []E {
	return read(f, name, 0, func(c chunk) ([]E, error) {
		words, err := plainStrings(c.dictionary, len(names))
		if err != nil || !slices.Equal(words, names) {
			return nil, errors.Join(err, errors.New("unexpected dictionary"))
		}
		return byteCodes[E](c)
	})
}

func plainStrings(page []byte, capacity int) ([]string, error) {
	values := make([]string, 0, capacity)
	for len(page) > 0 {
		value, rest, err := cutPrefixed(page)
		if err != nil {
			return nil, err
		}
		values = append(values, unsafe.String(unsafe.SliceData(value), len(value)))
		page = rest // the page is never written again
	}
	return values, nil
}
