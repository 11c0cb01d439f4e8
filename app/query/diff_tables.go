package query

import (
	"math"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// TablePair is a table of a FitNesse page beside its match. One side is nil for a table that was inserted or deleted.
type TablePair struct {
	A, B  model.Table
	Rows  []RowPair
	Score float64 // 0 to 1; 0 if unmatched
}

// RowPair is a row beside its match. One side is nil for a row that was inserted or deleted.
type RowPair struct{ A, B []model.Cell }

// Differs reports whether a column's cells differ in text or status, or only one side has one.
func (r RowPair) Differs(column int) bool {
	return column >= min(len(r.A), len(r.B)) || r.A[column] != r.B[column]
}

// Same reports whether every cell has the same text and status.
func (p *TablePair) Same() bool { return p.Change() == "same" }

// Change is same, changed, inserted or deleted.
func (p *TablePair) Change() string {
	switch {
	case p.A == nil:
		return "inserted"
	case p.B == nil:
		return "deleted"
	case slices.EqualFunc(p.A, p.B, slices.Equal[[]model.Cell]):
		return "same"
	}
	return "changed"
}

// AlignTables pairs tables that resemble each other, in their order and then wherever they have moved.
// It pairs the rest by their position between those.
func AlignTables(a, b []model.Table) []TablePair {
	weight := func(i, j int) float64 { return tableWeight(a[i], b[j]) }
	matches := pairMoved(align(len(a), len(b), weight), weight)
	var pairs []TablePair
	for _, m := range pairByPosition(matches) {
		pair := TablePair{A: itemAt(a, m.a), B: itemAt(b, m.b)}
		pair.Rows = alignRows(pair.A, pair.B)
		if pair.A != nil && pair.B != nil {
			pair.Score = matchScore(pair.Rows)
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// tableWeight is zero unless two tables have most cells, or their first row, in common.
func tableWeight(a, b model.Table) float64 {
	const leastScore, leastLikeness = 0.666, 0.5
	if len(a) == 0 || len(b) == 0 {
		return 0
	}
	rows := make([]RowPair, max(len(a), len(b)))
	for i, row := range a {
		rows[i].A = row
	}
	for i, row := range b {
		rows[i].B = row
	}
	score := matchScore(rows)
	if score < leastScore && rowLikeness(a[0], b[0]) < leastLikeness {
		return 0
	}
	// The power lets one equal pair outweigh several loose ones.
	return math.Pow(score, 8) + anyPair
}

// anyPair is the least weight: items that have nothing in common still stand side by side.
const anyPair = 1.0 / 1024

// pairMoved gives each lone item of A the best lone item of B that it resembles.
func pairMoved(matches []match, weight func(a, b int) float64) []match {
	for i := range matches {
		m := &matches[i]
		if m.a == alone || m.b != alone {
			continue
		}
		var best *match
		var bestWeight float64
		for j, other := range matches {
			free := other.a == alone && other.b != alone
			if free && weight(m.a, other.b) > bestWeight {
				best = &matches[j]
				bestWeight = weight(m.a, other.b)
			}
		}
		if best != nil {
			m.b = best.b
			best.b = alone
		}
	}
	return slices.DeleteFunc(matches, func(m match) bool { return m == match{alone, alone} })
}

// pairByPosition joins lone items of A with the lone items of B that follow them.
func pairByPosition(matches []match) []match {
	var joined []match
	var waiting []int // indexes into joined
	for _, m := range matches {
		switch {
		case m.a == alone && len(waiting) > 0:
			joined[waiting[0]].b = m.b
			waiting = waiting[1:]
			continue
		case m.b == alone:
			waiting = append(waiting, len(joined))
		default:
			waiting = nil
		}
		joined = append(joined, m)
	}
	return joined
}

func alignRows(a, b model.Table) []RowPair {
	var rows []RowPair
	for _, m := range align(len(a), len(b), func(i, j int) float64 { return rowLikeness(a[i], b[j]) + anyPair }) {
		rows = append(rows, RowPair{itemAt(a, m.a), itemAt(b, m.b)})
	}
	return rows
}

// rowLikeness is from 0 to 1. FitNesse writes an exception or a wrong value after a cell's own text.
func rowLikeness(a, b []model.Cell) float64 {
	var alike float64
	for column := range min(len(a), len(b)) {
		left, right := a[column].Text, b[column].Text
		extended := strings.HasPrefix(left, right) || strings.HasPrefix(right, left)
		switch {
		case left == right:
			alike++
		case extended && min(len(left), len(right)) > 0:
			alike += 0.75
		}
	}
	return alike / float64(max(len(a), len(b), 1))
}

// matchScore weighs the cells that agree ten parts in twelve, and the tables' shapes two.
func matchScore(rows []RowPair) float64 {
	var content float64
	var compared, sameWidth, cellBalance int
	for _, row := range rows {
		widthA := scoredWidth(row.A)
		widthB := scoredWidth(row.B)
		cellBalance += widthA - widthB
		if widthA == widthB {
			sameWidth++
		}
		if widthA+widthB > 0 {
			content += row.agreement()
			compared++
		}
	}
	agreement := 1.0
	if compared > 0 {
		agreement = content / float64(compared)
	}
	shape := float64(sameWidth)/float64(max(len(rows), 1)) + table.BoolNumber(cellBalance == 0)
	return min((10*agreement+shape)/12, 1)
}

// scoredWidth is zero for the row that holds a scenario's own steps.
func scoredWidth(row []model.Cell) int {
	if len(row) == 1 && row[0].Nested {
		return 0
	}
	return len(row)
}

// agreement is the share of equal cells. Two cells that both hold a table count half.
func (r RowPair) agreement() float64 {
	points := 0
	for column := range min(len(r.A), len(r.B)) {
		if !r.Differs(column) {
			points += 2
		} else if r.A[column].Nested && r.B[column].Nested {
			points++
		}
	}
	return float64(points) / float64(len(r.A)+len(r.B))
}

// TablesTable lists the lined-up tables of two FitNesse results.
func (d *ResultDiff) TablesTable() *table.Table {
	firstRow := func(t model.Table) string {
		var cells []string
		for _, row := range t[:min(len(t), 1)] {
			for _, cell := range row {
				cells = append(cells, cell.Text)
			}
		}
		return table.FirstLine(strings.Join(cells, " | "))
	}
	return &table.Table{Noun: "table", Rows: len(d.Tables), Columns: []table.Column{
		table.TextColumn("change", "Change", func(row int) string { return d.Tables[row].Change() }),
		table.NumberColumn("score", "Match", table.KindRate, func(row int) float64 { return d.Tables[row].Score }),
		table.TextColumn("a", "In A", func(row int) string { return firstRow(d.Tables[row].A) }),
		table.TextColumn("b", "In B", func(row int) string { return firstRow(d.Tables[row].B) }),
	}}
}
