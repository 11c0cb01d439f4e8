package cli

import (
	"encoding/json"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/testlore/testlore/app/table"
)

// object is a JSON object that keeps its keys in order.
type object []byte

func (o object) with(key string, value []byte) object {
	if len(o) == 0 {
		o = append(o, '{')
	} else {
		o[len(o)-1] = ','
	}
	return append(append(append(quote(o, key), ':'), value...), '}')
}

// encode marshals plain data, which cannot fail.
func encode[V any](value V) []byte {
	data, _ := json.Marshal(value)
	return data
}

func textOrNull(text string) []byte {
	if text == "" {
		return []byte("null")
	}
	return quote(nil, text)
}

func quote(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // invalid UTF-8 is replaced
	return out
}

func array(items [][]byte) []byte {
	out := []byte{'['}
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, item...)
	}
	return append(out, ']')
}

func (r *reading) appendRow(out []byte, t *table.Table, row int) []byte {
	separator := byte('{')
	for _, column := range t.On(table.InData) {
		out, separator = append(quote(append(out, separator), column.Key), ':'), ','
		switch datum, quoted := column.Datum(row, r.filter.Zone); {
		case datum == "":
			out = append(out, "null"...)
		case quoted:
			out = quote(out, datum)
		default:
			out = append(out, datum...)
		}
	}
	return append(out, '}')
}

// jsonRow is the one row of a table as an object.
func (r *reading) jsonRow(t *table.Table) object { return r.appendRow(nil, t, 0) }

// jsonList is the rows that the flags choose, one to a line, so that grep works too.
func (r *reading) jsonList(t *table.Table) ([]byte, error) {
	rows, _, err := r.rows(t)
	if err != nil {
		return nil, err
	}
	return r.jsonRows(t, rows), nil
}

// jsonAll is a whole table, to which the flags for rows do not apply.
func (r *reading) jsonAll(t *table.Table) []byte {
	return r.jsonRows(t, t.Arrange(table.Arrangement{}))
}

func (r *reading) jsonRows(t *table.Table, rows []int32) []byte {
	if len(rows) == 0 {
		return []byte("[]")
	}
	out := []byte{'['}
	for i, row := range rows {
		if out = append(r.appendRow(append(out, '\n'), t, int(row)), ','); i == 0 {
			out = slices.Grow(out, len(out)*len(rows))
		}
	}
	return append(out[:len(out)-1], "\n]"...)
}

func (r *reading) printJSON(data []byte) error {
	if data == nil {
		return nil
	}
	if _, err := r.out.Write(data); err != nil {
		return err
	}
	return r.out.WriteByte('\n')
}
