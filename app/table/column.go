package table

// Kind is how a column's values are shown, sorted and exported.
type Kind uint8

// Kinds from KindCount on are numbers.
const (
	KindText   Kind = iota
	KindStatus      // an outcome, verdict or label, shown with its mark
	KindCode        // an id or commit
	KindCount
	KindDuration // ms
	KindRate     // 0 to 1
	KindNumber
	KindTime // Unix ms
	KindBool // 0 or 1
)

// Surface is a place where a table is shown.
type Surface uint8

// Data is JSON and CSV. Markdown has the terminal's columns, except those with RoleHandle.
const (
	OnPage Surface = 1 << iota
	InTerminal
	InData
	Everywhere = OnPage | InTerminal | InData
)

// Role is what a column is to its row. Renderers lay a table out by roles, and never by keys.
type Role uint8

// The roles.
const (
	RoleValue Role = iota
	// RoleName says what the row is. It gets the spare room, and the first one's link opens the row.
	RoleName
	// RoleHandle is an id to type into the next command. Markdown has links instead.
	RoleHandle
	// RolePlace says where a test is. A page may set it under the name instead.
	RolePlace
	// RoleError is the start of an error. A page may set it under the name instead.
	RoleError
)

// Cut is where a text is shortened when it lacks room.
type Cut uint8

// A path loses its start, and a command stays whole.
const (
	CutEnd Cut = iota
	CutStart
	CutNever
)

// Need is how much a reader needs a column. A narrow terminal drops the least needed first.
type Need uint8

// From the most needed to the least.
const (
	Essential Need = iota
	Useful
	Minor
	Extra
)

// Column declares one column of a table. Its functions take a row's index.
type Column struct {
	Key, Title string
	Kind       Kind
	In         Surface
	// Optional names the surfaces that leave the column out when no row has a value for it.
	Optional Surface

	Text   func(row int) string  // "" is unknown
	Number func(row int) float64 // NaN is unknown; a text column may have it to sort by
	Show   func(row int) string  // for people, in place of the kind's format
	Hint   func(row int) string
	Link   func(row int) string // a route of the viewer, or a web address
	Tone   func(row int) string // good, bad, warn, quiet or ""
	// Find gives the text that a search looks at. It is nil for a column that is not searched.
	Find func(row int) string

	Role Role
	Cut  Cut
	Need Need
	// Trailing puts the column after all others in data. Scripts that read CSV by position need that of a new one.
	Trailing bool
	// MarkOnly shows a status without its word.
	MarkOnly bool
	// Sparse is set if few rows have a value. A page then shows no dash in the others.
	Sparse bool
	// Zoned shows a time on a page with its offset from UTC.
	Zoned bool
	// LowFirst is set if the lowest numbers matter most, so that the first sort is a rising one.
	LowFirst bool
}

// TextColumn declares a column of text.
func TextColumn(key, title string, text func(int) string) Column {
	return Column{Key: key, Title: title, In: Everywhere, Text: text}
}

// NumberColumn declares a column of numbers.
func NumberColumn(key, title string, kind Kind, number func(int) float64) Column {
	return Column{Key: key, Title: title, Kind: kind, In: Everywhere, Number: number}
}

// CountColumn declares a column of counts, which may be model.Unknown.
func CountColumn(key, title string, count func(int) int) Column {
	return NumberColumn(key, title, KindCount, func(row int) float64 { return Known(count(row)) })
}

// DurationColumn declares a column of milliseconds, which may be model.Unknown.
func DurationColumn[N Integer](key, title string, ms func(int) N) Column {
	return NumberColumn(key, title, KindDuration, func(row int) float64 { return Known(ms(row)) })
}

// TimeColumn declares a column of moments in Unix ms, which may be model.Unknown.
func TimeColumn(key, title string, unixMs func(int) int64) Column {
	return NumberColumn(key, title, KindTime, func(row int) float64 { return Known(unixMs(row)) })
}

// As sets the kind.
func (c Column) As(kind Kind) Column { c.Kind = kind; return c }

// Only sets the surfaces.
func (c Column) Only(in Surface) Column { c.In = in; return c }

// IfAny makes the column optional on the page and in the terminal.
func (c Column) IfAny() Column { c.Optional = OnPage | InTerminal; return c }

// Search lets a search look at a column of text. Times are always searched, as they are shown.
func (c Column) Search() Column { return c.Finding(c.Text) }

// Finding sets Find.
func (c Column) Finding(find func(int) string) Column { c.Find = find; return c }

// Showing sets Show.
func (c Column) Showing(show func(int) string) Column { c.Show = show; return c }

// Hinting sets Hint.
func (c Column) Hinting(hint func(int) string) Column { c.Hint = hint; return c }

// Linking sets Link.
func (c Column) Linking(link func(int) string) Column { c.Link = link; return c }

// Toning sets Tone.
func (c Column) Toning(tone func(int) string) Column { c.Tone = tone; return c }

// SortingBy orders a column of text by a number.
func (c Column) SortingBy(number func(int) float64) Column { c.Number = number; return c }

// InRole sets the role.
func (c Column) InRole(role Role) Column { c.Role = role; return c }

// Trail sets Trailing.
func (c Column) Trail() Column { c.Trailing = true; return c }

// Cutting sets Cut.
func (c Column) Cutting(cut Cut) Column { c.Cut = cut; return c }

// Needed sets Need.
func (c Column) Needed(need Need) Column { c.Need = need; return c }

// Numeric reports whether the values are numbers.
func (c *Column) Numeric() bool { return c.Kind >= KindCount }

// RightAligned reports whether the column is a quantity.
func (c *Column) RightAligned() bool { return c.Numeric() && c.Kind < KindTime }
