package column

import "slices"

// Schema maps the columns of a file to the fields of a struct, for both directions.
type Schema[Row any] []Field[Row]

type kind uint8

const (
	kindText kind = iota
	kindInt
	kindTime
	kindBool
)

// Field is one column of a Schema.
type Field[Row any] struct {
	name    string
	kind    kind
	sparse  bool
	getText func(*Row) string
	setText func(*Row, string)
	get     func(*Row) int64
	set     func(*Row, int64)
}

// TextField is a string; "" is stored as null.
func TextField[Row any, S ~string](name string, at func(*Row) *S) Field[Row] {
	return ComputedText(name, func(r *Row) string { return string(*at(r)) }, func(r *Row, v string) { *at(r) = S(v) })
}

// ComputedText is text that the struct holds in another form. Set is not called for null.
func ComputedText[Row any](name string, get func(*Row) string, set func(*Row, string)) Field[Row] {
	return Field[Row]{name: name, kind: kindText, getText: get, setText: set}
}

// PositiveField is a number for which the struct's zero means null.
func PositiveField[Row any, N ~int | ~int64](name string, at func(*Row) *N) Field[Row] {
	get := func(r *Row) int64 {
		if *at(r) <= 0 {
			return Null
		}
		return int64(*at(r))
	}
	return ComputedField(name, get, func(r *Row, v int64) { *at(r) = N(max(v, 0)) })
}

// FlagField is stored as true or null.
func FlagField[Row any](name string, at func(*Row) *bool) Field[Row] {
	get := func(r *Row) int64 {
		if *at(r) {
			return 1
		}
		return Null
	}
	return ComputedField(name, get, func(r *Row, v int64) { *at(r) = v == 1 }).AsBool()
}

// Sparse marks columns that are left out of a file in which they are all null.
func Sparse[Row any](fields ...Field[Row]) Schema[Row] {
	for i := range fields {
		fields[i].sparse = true
	}
	return fields
}

// IntField is a number that may be Null.
func IntField[Row any, N ~int | ~int32 | ~int64](name string, at func(*Row) *N) Field[Row] {
	return ComputedField(name, func(r *Row) int64 { return int64(*at(r)) }, func(r *Row, v int64) { *at(r) = N(v) })
}

// ComputedField is a number that the struct holds in another form.
func ComputedField[Row any](name string, get func(*Row) int64, set func(*Row, int64)) Field[Row] {
	return Field[Row]{name: name, kind: kindInt, get: get, set: set}
}

// AsTime marks a number as Unix milliseconds.
func (f Field[Row]) AsTime() Field[Row] { f.kind = kindTime; return f }

// AsBool marks a number as 0, 1 or Null.
func (f Field[Row]) AsBool() Field[Row] { f.kind = kindBool; return f }

// Without gives the schema less some columns.
func (s Schema[Row]) Without(names ...string) Schema[Row] {
	return slices.DeleteFunc(slices.Clone(s), func(f Field[Row]) bool { return slices.Contains(names, f.name) })
}

// Decode reads a whole file. A column that it lacks reads as null, and one that the schema lacks is ignored.
func (s Schema[Row]) Decode(data []byte) ([]Row, error) {
	file, err := Open(data)
	if err != nil {
		return nil, err
	}
	rows := make([]Row, file.Rows)
	for _, field := range s {
		field.decode(file, rows)
	}
	return rows, file.Err
}

func (f *Field[Row]) decode(file *File, rows []Row) {
	var numbers []int64
	switch {
	case !file.Has(f.name) && f.kind == kindText:
	case !file.Has(f.name):
		for i := range rows {
			f.set(&rows[i], Null)
		}
	case f.kind == kindText:
		for i, text := range file.Text(f.name) {
			if text != "" {
				f.setText(&rows[i], text)
			}
		}
	case f.kind == kindBool:
		numbers = file.Bool(f.name)
	default:
		numbers = file.Int64(f.name)
	}
	for i, number := range numbers {
		f.set(&rows[i], number)
	}
}

// Encode writes a whole file.
func (s Schema[Row]) Encode(rows []Row) ([]byte, error) {
	w := NewWriter(len(rows))
	texts := make([]string, len(rows))
	numbers := make([]int64, len(rows))
	for _, field := range s {
		if field.kind == kindText {
			field.encodeText(w, rows, texts)
		} else {
			field.encodeNumbers(w, rows, numbers)
		}
	}
	return w.Bytes()
}

func (f *Field[Row]) encodeText(w *Writer, rows []Row, texts []string) {
	for i := range rows {
		texts[i] = f.getText(&rows[i])
	}
	if !f.sparse || hasValue(texts, "") {
		w.Text(f.name, texts)
	}
}

func (f *Field[Row]) encodeNumbers(w *Writer, rows []Row, numbers []int64) {
	for i := range rows {
		numbers[i] = f.get(&rows[i])
	}
	switch {
	case f.sparse && !hasValue(numbers, Null):
	case f.kind == kindTime:
		w.Time(f.name, numbers)
	case f.kind == kindBool:
		w.Bool(f.name, numbers)
	default:
		w.Int64(f.name, numbers)
	}
}

func hasValue[V comparable](values []V, null V) bool {
	return slices.ContainsFunc(values, func(v V) bool { return v != null })
}
