package main

import (
	"strings"
	"testing"
)

func TestRowsJudgeTheirTargets(t *testing.T) {
	for want, figure := range map[string]row{
		"40.0 ms |  |  |  |  |":                                      {},
		"40.0 ms |  |  | at most 30.0 ms | **no** |":                 {atMost: 30},
		"40.0 ms |  |  | at least 30.0 ms | yes |":                   {atLeast: 30},
		"40.0 ms | DuckDB: 100 ms | 2.50x | 2.00x ahead | yes |":     {peer: "DuckDB", peerValue: 100, ahead: 2},
		"40.0 ms | DuckDB: 60.0 ms | 1.50x | 2.00x ahead | **no** |": {peer: "DuckDB", peerValue: 60, ahead: 2},
		"40.0 ms |  |  | 2.00x ahead | peer not run |":               {peer: "DuckDB", ahead: 2},
	} {
		var out strings.Builder
		figure.work, figure.size.name, figure.value, figure.unit = "Work", "M", 40, ms
		(&report{out: &out}).print(figure)
		if got := out.String(); got != "| Work | M | "+want+"\n" {
			t.Errorf("got %q, want it to end in %q", got, want)
		}
	}
}

func TestQuantileTakesTheNearestRank(t *testing.T) {
	values := []float64{5, 1, 4, 2, 3}
	if middle, top := median(values), quantile(values, 0.95); middle != 3 || top != 5 {
		t.Errorf("median %v, p95 %v", middle, top)
	}
}
