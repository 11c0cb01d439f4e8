package table

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/testlore/testlore/app/model"
)

func tableOf(names []string, numbers []float64) *Table {
	return &Table{Rows: len(names), Columns: []Column{
		TextColumn("name", "Name", func(row int) string { return names[row] }).Search(),
		NumberColumn("ms", "Time", KindDuration, func(row int) float64 { return numbers[row] }),
	}}
}

func TestArrange(t *testing.T) {
	sample := tableOf([]string{"b Zoo", "", "A zoo é", "c"}, []float64{2, 1, math.NaN(), 2})
	for arrangement, want := range map[Arrangement][]int32{
		{}: {0, 1, 2, 3}, {Sort: "name"}: {2, 0, 3, 1}, {Sort: "-name"}: {3, 0, 2, 1},
		{Sort: "ms"}: {1, 0, 3, 2}, {Sort: "-ms"}: {0, 3, 1, 2},
		{Search: "ZOO", Sort: "name"}: {2, 0}, {Search: " É  zoo"}: {2}, {Search: "nothing"}: nil,
	} {
		if got := sample.Arrange(arrangement); !slices.Equal(got, want) {
			t.Errorf("%+v: got %v, want %v", arrangement, got, want)
		}
	}
}

func TestCSVIsInertAndMachineReadable(t *testing.T) {
	sample := tableOf([]string{"=cmd()", " @x", "a,\"b\"\nc", "-1", "😀"}, []float64{1234.5678, -3, math.NaN(), 0, 1e9})
	var out strings.Builder
	if err := sample.WriteCSV(&out, sample.Arrange(Arrangement{}), UTC); err != nil {
		t.Fatal(err)
	}
	want := "name,ms\r\n'=cmd(),1234.57\r\n' @x,-3\r\n\"a,\"\"b\"\"\r\nc\",\r\n'-1,0\r\n😀,1000000000\r\n"
	if out.String() != want {
		t.Errorf("got %q", out.String())
	}
}

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{FormatRate(54.0 / 70), "77.1%"}, {FormatRate(0.99999), "99.9%"}, {FormatRate(1), "100%"}, {FormatRate(1e-6), "<0.1%"},
		{FormatRate(0), "0%"}, {FormatRate(Ratio(0, 0)), Dash},
		{FormatDuration(366), "366ms"}, {FormatDuration(999.7), "1s"}, {FormatDuration(31229), "31s"}, {FormatDuration(59_700), "1m 0s"},
		{FormatDuration(191729), "3m 12s"}, {FormatDuration(7_190_000), "2h 0m"}, {FormatDuration(Known(model.Unknown)), Dash},
		{FormatCount(1234567), "1,234,567"}, {FormatCount(model.Unknown), Dash},
		{FormatOffset(0, GoZone{time.FixedZone("", 19800)}), "UTC+5:30"}, {FormatOffset(0, GoZone{time.FixedZone("", -18000)}), "UTC-5"},
		{Gist("Error: x\n\nExpected: 1\n    at f (a.js:1)"), "Error: x Expected: 1"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
