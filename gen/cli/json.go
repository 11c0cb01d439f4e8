package cli

import (
	"bufio"
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/testlore/testlore/app/table"
)

// jsonValue is a piece of a command's JSON.
type jsonValue interface{ writeTo(*jsonWriter) }

// jsonWriter keeps its first error.
type jsonWriter struct {
	encoder *jsontext.Encoder
	lines   *lineBreaker
	err     error
}

// lineBreaker begins a new line at chosen offsets of what passes through it, which an encoder cannot be told to do.
type lineBreaker struct {
	out     *bufio.Writer
	written int64
	breaks  []int64 // rising, and none below written
}

func (l *lineBreaker) Write(data []byte) (int, error) {
	start := l.written
	l.written += int64(len(data))
	var from int64
	for len(l.breaks) > 0 && l.breaks[0] < l.written {
		to := l.breaks[0] - start
		_, _ = l.out.Write(data[from:to]) // an error stays for the last write
		_ = l.out.WriteByte('\n')
		from = to
		l.breaks = l.breaks[1:]
	}
	_, err := l.out.Write(data[from:])
	return len(data), err
}

func (w *jsonWriter) token(token jsontext.Token) {
	if w.err == nil {
		w.err = w.encoder.WriteToken(token)
	}
}

// breakLine begins a new line before the next token, and after the comma that goes before it, if any.
func (w *jsonWriter) breakLine(afterComma bool) {
	offset := w.encoder.OutputOffset()
	if afterComma {
		offset++
	}
	w.lines.breaks = append(w.lines.breaks, offset)
}

// encoded is a value that is JSON already.
type encoded []byte

func (e encoded) writeTo(w *jsonWriter) {
	if w.err == nil {
		w.err = w.encoder.WriteValue(jsontext.Value(e))
	}
}

// encode marshals plain data, which cannot fail.
func encode[V any](value V) jsonValue {
	data, _ := json.Marshal(value)
	return encoded(data)
}

// datum is a table's value. It is null if empty.
type datum struct {
	text   string
	quoted bool
}

func (d datum) writeTo(w *jsonWriter) {
	switch {
	case d.text == "":
		w.token(jsontext.Null)
	case d.quoted:
		w.token(jsontext.String(d.text))
	default:
		encoded(append(w.encoder.AvailableBuffer(), d.text...)).writeTo(w)
	}
}

func textOrNull(text string) jsonValue { return datum{text, true} }

// object keeps its keys in order.
type object []member

type member struct {
	key   string
	value jsonValue
}

func (o object) with(key string, value jsonValue) object { return append(o, member{key, value}) }

func (o object) writeTo(w *jsonWriter) {
	w.token(jsontext.BeginObject)
	o.writeMembers(w)
	w.token(jsontext.EndObject)
}

func (o object) writeMembers(w *jsonWriter) {
	for _, m := range o {
		w.token(jsontext.String(m.key))
		m.value.writeTo(w)
	}
}

type array []jsonValue

func (a array) writeTo(w *jsonWriter) {
	w.token(jsontext.BeginArray)
	for _, item := range a {
		item.writeTo(w)
	}
	w.token(jsontext.EndArray)
}

// rowList is rows of a table, one to a line, so that grep works too.
type rowList struct {
	table *table.Table
	rows  []int32
	zone  table.Zone
	// more, if set, gives a row's keys besides those of its columns.
	more func(row int) object
}

func (l rowList) writeTo(w *jsonWriter) {
	columns := l.table.On(table.InData)
	w.token(jsontext.BeginArray)
	for i, row := range l.rows {
		w.breakLine(i > 0)
		w.token(jsontext.BeginObject)
		for _, column := range columns {
			w.token(jsontext.String(column.Key))
			datumOf(column, int(row), l.zone).writeTo(w)
		}
		if l.more != nil {
			l.more(int(row)).writeMembers(w)
		}
		w.token(jsontext.EndObject)
	}
	if len(l.rows) > 0 {
		w.breakLine(false)
	}
	w.token(jsontext.EndArray)
}

func datumOf(column *table.Column, row int, zone table.Zone) datum {
	text, quoted := column.Datum(row, zone)
	return datum{text, quoted}
}

// jsonRow is the one row of a table as an object.
func (r *reading) jsonRow(t *table.Table) object {
	var row object
	for _, column := range t.On(table.InData) {
		row = row.with(column.Key, datumOf(column, 0, r.filter.Zone))
	}
	return row
}

// jsonList is the rows that the flags choose.
func (r *reading) jsonList(t *table.Table) (rowList, error) {
	rows, _, err := r.rows(t)
	return rowList{table: t, rows: rows, zone: r.filter.Zone}, err
}

// jsonAll is a whole table, to which the flags for rows do not apply.
func (r *reading) jsonAll(t *table.Table) rowList {
	return rowList{table: t, rows: t.Arrange(table.Arrangement{}), zone: r.filter.Zone}
}

// printJSON prints a value and a line break. It replaces invalid UTF-8.
func (r *reading) printJSON(value jsonValue) error {
	w := &jsonWriter{lines: &lineBreaker{out: r.out}}
	// Keys come from the code and are distinct, so the encoder need not spend time on checking them.
	w.encoder = jsontext.NewEncoder(w.lines, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	value.writeTo(w)
	return w.err
}
