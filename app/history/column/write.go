package column

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

var compressors [zstd.SpeedBestCompression]sync.Pool

// compress tries harder where a quick try finds much to gain. Durations are noise, and gain nothing.
func compress(data []byte) ([]byte, error) {
	quick, err := compressAt(zstd.SpeedFastest, data)
	if err != nil || len(data) < 8<<10 || len(quick) < 500 || 3*len(quick) > 2*len(data) {
		return quick, err
	}
	better, err := compressAt(zstd.SpeedBetterCompression, data)
	if len(better) < len(quick) {
		return better, err
	}
	return quick, err
}

func compressAt(level zstd.EncoderLevel, data []byte) ([]byte, error) {
	encoder, ok := compressors[level].Get().(*zstd.Encoder)
	if !ok {
		var err error
		encoder, err = zstd.NewWriter(
			nil,
			zstd.WithEncoderLevel(level),
			zstd.WithEncoderConcurrency(1),
			zstd.WithEncoderCRC(false),
			zstd.WithZeroFrames(true),
			zstd.WithWindowSize(1<<20),
			zstd.WithAllLitEntropyCompression(true),
		)
		if err != nil {
			return nil, err
		}
	}
	defer compressors[level].Put(encoder)
	return encoder.EncodeAll(data, nil), nil
}

// Writer builds a file column by column. Every column has the same number of rows.
type Writer struct {
	rows    int
	out     []byte
	schema  []format.SchemaElement
	columns []format.ColumnChunk
	err     error
}

// NewWriter starts a file.
func NewWriter(rows int) *Writer { return &Writer{rows: rows, out: []byte(magic)} }

// encoded is a column that is ready to be compressed.
type encoded struct {
	element    format.SchemaElement
	encoding   format.Encoding
	values     []byte
	present    []uint8 // nil when no row is null
	nulls      int
	dictionary []byte
	words      int // in the dictionary
}

func element(name string, physical format.Type) format.SchemaElement {
	return format.SchemaElement{Name: name, Type: thrift.New(physical), RepetitionType: thrift.New(format.Optional)}
}

func textElement(name string) format.SchemaElement {
	e := element(name, format.ByteArray)
	e.ConvertedType = thrift.New(deprecated.UTF8)
	return e
}

// dropNulls notes the rows that are null and returns the other values.
func dropNulls[V comparable](c *encoded, values []V, null V) []V {
	if !slices.Contains(values, null) {
		return values
	}
	c.present = make([]uint8, len(values))
	kept := make([]V, 0, len(values))
	for i, v := range values {
		if v != null {
			c.present[i] = 1
			kept = append(kept, v)
		}
	}
	c.nulls = len(values) - len(kept)
	return kept
}

func (w *Writer) check(data []byte, err error) []byte {
	w.err = errors.Join(w.err, err)
	return data
}

// Int32 adds a delta-coded column.
func (w *Writer) Int32(name string, values []int32) {
	c := encoded{element: element(name, format.Int32), encoding: format.DeltaBinaryPacked}
	c.values = w.check(new(delta.BinaryPackedEncoding).EncodeInt32(nil, dropNulls(&c, values, Null)))
	w.add(c)
}

// Dictionary adds a column of numbers that mostly repeat the one before.
func (w *Writer) Dictionary(name string, values []int32) {
	c := encoded{element: element(name, format.Int32), encoding: format.RLEDictionary, dictionary: []byte{}}
	values = dropNulls(&c, values, Null)
	known, codes := map[int32]int32{}, make([]int32, len(values))
	for i, v := range values {
		if i > 0 && v == values[i-1] {
			codes[i] = codes[i-1]
			continue
		}
		code, ok := known[v]
		if !ok {
			code = int32(len(known))
			known[v] = code
			c.dictionary = binary.LittleEndian.AppendUint32(c.dictionary, uint32(v))
		}
		codes[i] = code
	}
	width := bits.Len(uint(max(len(known)-1, 1)))
	if width > 8 {
		width = (width + 7) / 8 * 8 // zstd finds repeats only among whole bytes
	}
	c.words = len(known)
	c.values = append([]byte{byte(width)}, w.check((&rle.Encoding{BitWidth: width}).EncodeInt32(nil, codes))...)
	w.add(c)
}

// Sorted adds a rising column with some number of distinct values.
// A dictionary is quicker to read, but larger unless they repeat a lot.
func (w *Writer) Sorted(name string, values []int32, distinct int) {
	if len(values) >= 100*distinct {
		w.Dictionary(name, values)
	} else {
		w.Int32(name, values)
	}
}

// Int8 adds a column of numbers without nulls, at one whole byte each: only then can zstd see how often each occurs.
func (w *Writer) Int8(name string, values []int8) {
	c := encoded{element: element(name, format.Int32), encoding: format.RLEDictionary, words: 256}
	for code := range c.words {
		c.dictionary = binary.LittleEndian.AppendUint32(c.dictionary, uint32(int8(code)))
	}
	c.values = append([]byte{8}, w.check((&rle.Encoding{BitWidth: 8}).EncodeLevels(nil, asBytes[uint8](values)))...)
	w.add(c)
}

// Int64 adds a delta-coded column.
func (w *Writer) Int64(name string, values []int64) { w.int64(element(name, format.Int64), values) }

// Time adds a column of Unix milliseconds.
func (w *Writer) Time(name string, values []int64) {
	e := element(name, format.Int64)
	e.ConvertedType = thrift.New(deprecated.TimestampMillis)
	unit := format.TimeUnit{Value: new(format.MilliSeconds)}
	e.LogicalType.Value = &format.TimestampType{IsAdjustedToUTC: true, Unit: unit}
	w.int64(e, values)
}

func (w *Writer) int64(e format.SchemaElement, values []int64) {
	c := encoded{element: e, encoding: format.DeltaBinaryPacked}
	c.values = w.check(new(delta.BinaryPackedEncoding).EncodeInt64(nil, dropNulls(&c, values, Null)))
	w.add(c)
}

// Bool adds a column of 0, 1 and Null.
func (w *Writer) Bool(name string, values []int64) {
	c := encoded{element: element(name, format.Boolean), encoding: format.Plain}
	values = dropNulls(&c, values, Null)
	c.values = make([]byte, (len(values)+7)/8)
	for i, v := range values {
		if v != 0 {
			c.values[i/8] |= 1 << (i % 8)
		}
	}
	w.add(c)
}

// Text adds a column of strings, with null for "". Repetitive text gets a dictionary.
func (w *Writer) Text(name string, values []string) {
	c := encoded{element: textElement(name), encoding: format.Plain}
	values = dropNulls(&c, values, "")
	words, codes := dictionaryOf(values)
	if words != nil {
		c.dictionary = plainPage(words)
		c.words = len(words)
		c.encoding = format.RLEDictionary
		c.values = w.check(new(rle.DictionaryEncoding).EncodeInt32(nil, codes))
	} else {
		c.values = plainPage(values)
	}
	w.add(c)
}

// dictionaryOf gives nil unless a dictionary pays: most values repeat, and the
// plain page would be so large that inflating it costs the reader time.
func dictionaryOf(values []string) (words []string, codes []int32) {
	const worthwhileBytes = 2 << 20
	size := 0
	for _, v := range values {
		size += len(v)
	}
	if size < worthwhileBytes {
		return nil, nil
	}
	known := map[string]int32{}
	codes = make([]int32, len(values))
	for i, v := range values {
		code, ok := known[v]
		if !ok {
			if len(words) > len(values)/4 {
				return nil, nil
			}
			code = int32(len(words))
			known[v], words = code, append(words, v)
		}
		codes[i] = code
	}
	return words, codes
}

// WriteEnum adds a text column whose values are indices into names.
func WriteEnum[E ~uint8](w *Writer, name string, names []string, values []E) {
	width := bits.Len(uint(len(names) - 1))
	packed := w.check((&rle.Encoding{BitWidth: width}).EncodeLevels(nil, asBytes[uint8](values)))
	w.add(encoded{
		element: textElement(name), encoding: format.RLEDictionary,
		dictionary: plainPage(names), words: len(names), values: append([]byte{byte(width)}, packed...),
	})
}

func plainPage(values []string) []byte {
	size := 0
	for _, v := range values {
		size += 4 + len(v)
	}
	page := make([]byte, 0, size)
	for _, v := range values {
		v = strings.ToValidUTF8(v, "\uFFFD") // other readers refuse a file with invalid text
		page = append(binary.LittleEndian.AppendUint32(page, uint32(len(v))), v...)
	}
	return page
}

func (w *Writer) add(c encoded) {
	physical, _ := c.element.Type.Get()
	meta := format.ColumnMetaData{
		Type: physical, Encoding: []format.Encoding{format.RLE, c.encoding}, PathInSchema: []string{c.element.Name},
		Codec: format.Zstd, NumValues: int64(w.rows), Statistics: format.Statistics{NullCount: int64(c.nulls)},
	}
	if c.dictionary != nil {
		meta.DictionaryPageOffset = int64(len(w.out))
		meta.Encoding = append(meta.Encoding, format.Plain)
		w.page(&meta, c.dictionary, format.PageHeader{
			Type:                 format.DictionaryPage,
			DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(c.words), Encoding: format.Plain}),
		})
	}
	levels := append(binary.AppendUvarint(nil, uint64(w.rows)<<1), 1) // one run of "present"
	if c.present != nil {
		levels = w.check((&rle.Encoding{BitWidth: 1}).EncodeLevels(nil, c.present))
	}
	meta.DataPageOffset = int64(len(w.out))
	body := slices.Concat(binary.LittleEndian.AppendUint32(nil, uint32(len(levels))), levels, c.values)
	w.page(&meta, body, format.PageHeader{
		Type: format.DataPage,
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(w.rows), Encoding: c.encoding,
			DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		}),
	})
	w.schema = append(w.schema, c.element)
	w.columns = append(w.columns, format.ColumnChunk{MetaData: meta})
}

func (w *Writer) page(meta *format.ColumnMetaData, body []byte, header format.PageHeader) {
	packed := w.check(compress(body))
	header.UncompressedPageSize = int32(len(body))
	header.CompressedPageSize = int32(len(packed))
	head := w.check(thrift.Marshal(new(thrift.CompactProtocol), &header))
	w.out = append(append(w.out, head...), packed...)
	meta.TotalUncompressedSize += int64(len(head) + len(body))
	meta.TotalCompressedSize += int64(len(head) + len(packed))
}

// Bytes ends the file.
func (w *Writer) Bytes() ([]byte, error) {
	group := format.RowGroup{Columns: w.columns, NumRows: int64(w.rows)}
	for i := range w.columns {
		group.TotalByteSize += w.columns[i].MetaData.TotalUncompressedSize
	}
	root := format.SchemaElement{Name: "testlore", NumChildren: thrift.New(int32(len(w.schema)))}
	footer := w.check(thrift.Marshal(new(thrift.CompactProtocol), &format.FileMetaData{
		Version: 2, Schema: append([]format.SchemaElement{root}, w.schema...), NumRows: int64(w.rows),
		RowGroups: []format.RowGroup{group}, CreatedBy: "testlore",
	}))
	out := binary.LittleEndian.AppendUint32(append(w.out, footer...), uint32(len(footer)))
	return append(out, magic...), w.err
}
