package table

import "time"

// Zone is a time zone. It is an interface because a browser knows the rules that Go's WASM runtime lacks.
type Zone interface {
	// Name is an IANA name, such as Europe/Berlin.
	Name() string
	// Offset is the seconds east of UTC at a moment in Unix ms.
	Offset(unixMs int64) int
}

// GoZone is a Zone from Go's own rules.
type GoZone struct{ Location *time.Location }

// UTC is the zone of whatever is rendered for readers anywhere.
var UTC Zone = GoZone{time.UTC}

// Name implements Zone.
func (z GoZone) Name() string { return z.Location.String() }

// Offset implements Zone.
func (z GoZone) Offset(unixMs int64) int {
	_, offset := time.UnixMilli(unixMs).In(z.Location).Zone()
	return offset
}

// Local gives a moment with the clock that the zone had then.
func Local(unixMs int64, zone Zone) time.Time {
	return time.UnixMilli(unixMs).In(time.FixedZone("", zone.Offset(unixMs)))
}
