package table

import (
	"math"
	"slices"
	"strconv"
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

func TestNumbersInTextSortByTheirValue(t *testing.T) {
	want := []string{"#1", "#2", "#010", "#100", "build 9 of 10", "Build 10", "build a", "v1.9", "v1.10"}
	names := slices.Clone(want)
	slices.Reverse(names)
	var got []string
	for _, row := range tableOf(names, nil).Arrange(Arrangement{Sort: "name"}) {
		got = append(got, names[row])
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestSearchSeesTimesAsTheyAreShown(t *testing.T) {
	lateInUTC := time.Date(2026, 3, 1, 23, 30, 0, 0, time.UTC).UnixMilli()
	berlin := GoZone{time.FixedZone("", 3600)}
	for _, c := range []struct {
		surface Surface
		asked   Arrangement
		rows    int
	}{
		{Everywhere, Arrangement{Search: "2026-03-01"}, 1},
		{Everywhere, Arrangement{Search: "2026-03-01", Zone: berlin}, 0},
		{Everywhere, Arrangement{Search: "03-02 00:30", Zone: berlin}, 1},
		{InData, Arrangement{Search: "2026"}, 0},
	} {
		column := TimeColumn("at", "At", func(int) int64 { return lateInUTC }).Only(c.surface)
		times := &Table{Rows: 1, Columns: []Column{column}}
		if len(times.Arrange(c.asked)) != c.rows {
			t.Errorf("%+v does not give %d rows", c.asked, c.rows)
		}
	}
}

func TestSurfacesAndStatuses(t *testing.T) {
	counts := []int{0, model.Unknown, 0}
	list := &Table{
		Rows: 3, Statuses: []string{"odd"}, HasStatus: func(row int, _ string) bool { return row%2 == 1 },
		Columns: []Column{
			TextColumn("id", "ID", strconv.Itoa).InRole(RoleName).Only(InTerminal | InData),
			TextColumn("name", "Name", strconv.Itoa).InRole(RoleName).IfAny().Trail(),
			CountColumn("rare", "Rare", func(row int) int { return counts[row] }).IfAny(),
		},
	}
	for surface, want := range map[Surface]string{OnPage: "name", InTerminal: "id name", InData: "id rare name"} {
		var keys []string
		for _, column := range list.On(surface) {
			keys = append(keys, column.Key)
		}
		if strings.Join(keys, " ") != want || list.NameColumn(surface).Key != keys[0] {
			t.Errorf("surface %d has %q, named by %s", surface, keys, list.NameColumn(surface).Key)
		}
	}
	for status, want := range map[string][]int32{"odd": {1}, "unheard-of": {0, 1, 2}} {
		if !slices.Equal(list.Arrange(Arrangement{Status: status}), want) {
			t.Errorf("status %s does not give %v", status, want)
		}
	}
}

func TestValuesForPeopleAndPrograms(t *testing.T) {
	for _, c := range []struct {
		kind           Kind
		n              float64
		display, datum string
	}{
		{KindCount, 12345, "12,345", "12345"},
		{KindDuration, 2500.126, "2.5s", "2500.13"},
		{KindRate, 0.25, "25.0%", "0.25"},
		{KindNumber, 1.005, "1.00", "1.005"},
		{KindTime, 1500, "1970-01-01 00:00", "1970-01-01T00:00:01.500Z"},
		{KindBool, 0, "no", "false"},
		{KindBool, 1, "yes", "true"},
		{KindCount, math.NaN(), Dash, ""},
	} {
		column := NumberColumn("n", "N", c.kind, func(int) float64 { return c.n })
		datum, _ := column.Datum(0, UTC)
		if column.Display(0, UTC) != c.display || datum != c.datum {
			t.Errorf("%v of kind %d: got %s and %s", c.n, c.kind, column.Display(0, UTC), datum)
		}
	}
}
