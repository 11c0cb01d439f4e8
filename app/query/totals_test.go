package query_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

func TestAJobsTotalsHoldOnlyItsOwnResults(t *testing.T) {
	const runs = 70
	retagged := *pays
	retagged.Tags = []string{"Nightly"}
	for name, c := range map[string]struct {
		unit, other  []model.Result
		tests, files string
	}{
		"its own files": {
			[]model.Result{passed(pays, 1), passed(refunds, 2)}, []model.Result{passed(finds, 10)},
			"pays 70 70 70, refunds 70 70 140", "shop/pay.js 70 140",
		},
		"a shared file": {
			[]model.Result{passed(refunds, 2)}, []model.Result{passed(pays, 10)}, "refunds 70 70 140", "shop/pay.js 70 70",
		},
		"a shared test": {
			[]model.Result{passed(pays, 1)}, []model.Result{passed(pays, 10)}, "pays 70 70 70", "shop/pay.js 70 70",
		},
		"a test with other tags": {
			[]model.Result{passed(&retagged, 1)}, []model.Result{passed(pays, 10)}, "pays 70 70 70", "shop/pay.js 70 70",
		},
	} {
		for i := range c.unit {
			c.unit[i].Job = 1
		}
		var records []*model.Record
		for i := range runs {
			r := record(fmt.Sprint("run-", i, " web main aaaa1111"), 1, slices.Concat(c.other, c.unit)...)
			unit := r.Jobs[0]
			unit.Name = "unit"
			unit.Digest = model.HashID(r.Key, "unit")
			r.Jobs = append(r.Jobs, unit)
			records = append(records, r)
		}
		h := stored(t, records...)
		if len(h.Segments[0].Totals) == 0 {
			t.Fatal("the history has no stored totals")
		}
		s := selected(h, query.Filter{Job: "unit"})
		tests := must(s.TestsTable(t.Context())).Table
		expect(t, name, text(tests, table.Arrangement{}, "title runs total total_duration_ms"), c.tests)
		expect(t, name, text(must(s.FilesTable(t.Context())), table.Arrangement{}, "file runs total"), c.files)
	}
}
