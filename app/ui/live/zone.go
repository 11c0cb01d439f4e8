//go:build js && wasm

package live

import (
	"strconv"
	"strings"
	"syscall/js"

	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui"
)

// intlZone takes its rules from the browser. Go's own time.Local has only today's offset here.
type intlZone struct {
	name   string
	format js.Value // undefined for the reader's own zone, which Date knows sooner
	byDay  map[int64]int
}

func zones() ui.Zones {
	formatIn := func(name string) js.Value {
		options := window.Get("Object").New()
		options.Set("timeZoneName", "longOffset")
		options.Set("timeZone", name)
		return window.Get("Intl").Get("DateTimeFormat").New("en-US", options)
	}
	known := map[string]table.Zone{}
	return func(name string) (table.Zone, bool) {
		if known[name] == nil {
			zone := &intlZone{name: name, byDay: map[int64]int{}}
			if name == "" {
				zone.name = loader.Get("zone").String()
			} else if !attempt(func() { zone.format = formatIn(name) }) {
				return nil, false
			}
			known[name] = zone
		}
		return known[name], true
	}
}

func (z *intlZone) Name() string { return z.name }

// Offset asks the browser twice a day, and for the very moment only on a day when the clocks change.
func (z *intlZone) Offset(unixMs int64) int {
	const dayMs = 24 * 60 * 60 * 1000
	at := func(day int64) int {
		offset, ok := z.byDay[day]
		if !ok {
			offset = z.ask(day * dayMs)
			z.byDay[day] = offset
		}
		return offset
	}
	offset := at(unixMs / dayMs)
	if offset == at(unixMs/dayMs+1) && unixMs >= 0 {
		return offset
	}
	return z.ask(unixMs)
}

func (z *intlZone) ask(unixMs int64) (seconds int) {
	if z.format.IsUndefined() {
		return int(-60 * window.Get("Date").New(unixMs).Call("getTimezoneOffset").Float())
	}
	formatted := z.format.Call("format", unixMs).String() // as in "3/29/2026, GMT+02:00"
	_, offset, _ := strings.Cut(formatted, "GMT")
	unit := 3600
	for field := range strings.SplitSeq(strings.TrimLeft(offset, "+-−"), ":") {
		n, _ := strconv.Atoi(field) // empty at GMT itself
		seconds += n * unit
		unit /= 60
	}
	if !strings.HasPrefix(offset, "+") {
		return -seconds
	}
	return seconds
}
