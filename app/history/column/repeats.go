package column

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/encoding/rle"
)

// eachRepeat visits a dictionary column of numbers as values with their repeat
// counts. parquet-go would spell every repeat out, and most columns are little else.
func eachRepeat(c chunk, visit func(value int32, count int)) error {
	if len(c.values) == 0 {
		return errShort
	}
	width, data := int(c.values[0]), c.values[1:]
	packed := rle.Encoding{BitWidth: width}
	var codes []int32
	for left := c.count; left > 0; {
		header, n := binary.Uvarint(data)
		count, size := int(header>>1), (width+7)/8
		if header&1 == 1 {
			size = count * width
		}
		if n <= 0 || count <= 0 || size < 0 || n+size > len(data) {
			return errShort
		}
		if header&1 == 1 {
			var err error
			if codes, err = packed.DecodeInt32(codes, data[:n+size]); err != nil {
				return err
			}
			count = 1
		} else {
			var code [4]byte
			copy(code[:], data[n:n+size])
			codes = append(codes[:0], int32(binary.LittleEndian.Uint32(code[:])))
		}
		for _, code := range codes[:min(len(codes), left)] {
			if code < 0 || int(code) >= len(c.dictionary)/4 {
				return errNoSuchWord
			}
			visit(int32(binary.LittleEndian.Uint32(c.dictionary[4*code:])), min(count, left))
			left -= count
		}
		data = data[n+size:]
	}
	return nil
}

// expand spells a dictionary column out into a buffer that has room for it.
func expand[N uint8 | uint16 | int32](c chunk, buffer []N) ([]N, error) {
	values, next := buffer[:c.count], 0
	return values, eachRepeat(c, func(value int32, count int) {
		fill(values[next:next+count], N(value))
		next += count
	})
}

// fill doubles what it has written, since a loop over a long run is slow in WASM.
func fill[N uint8 | uint16 | int32](run []N, value N) {
	const looped = 16
	written := min(len(run), looped)
	for i := range written {
		run[i] = value
	}
	for written < len(run) {
		written += copy(run[written:], run[:written])
	}
}
