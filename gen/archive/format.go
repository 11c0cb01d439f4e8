// Package archive reads test result files, one reader per format.
//
// A [Reader] recognises a file by its content and turns it into [Report]s, which
// say what the file says: CI context and redaction are left to ingest, and grouping to assemble.
// To add a format, write its file and list it in formats.
package archive

// Format is a kind of result file.
type Format struct {
	Name string
	// Detail ranks formats by how much they keep, for a run that comes in two of them.
	Detail int
	// WritesCopies says that its runner also writes the same results as JUnit XML, in and below the same folder.
	WritesCopies bool
	// FilePerAttempt says that each file is one attempt, which package assemble joins by folder.
	FilePerAttempt bool
	// Join is set where a run is spread over files that refer to each other.
	// It turns the reports of those files into reports of runs.
	Join func([]*Report) []*Report

	roots  []string               // XML root elements, in lower case
	keys   [][]string             // JSON keys, as "outer.inner"; all those of any one set must be present
	claims func(head []byte) bool // for what neither describes
	suffix string                 // of names that only this format uses

	// Exactly one is set: read for a file that is one report, stream for a file of many runs.
	read   func(*input) (*Report, error)
	stream func(in *input, emit func(*Report) error) error
}

// formats are asked in this order whether they claim a file. A FitNesse history has thousands, so it comes early.
var formats = []*Format{
	&junitFormat, &fitnesseFormat, &ctrfFormat, &playwrightFormat, &playwrightBlobFormat, &jestFormat, &goTestFormat,
	&trxFormat, &nunitFormat, &nunit2Format, &xunitFormat, &testNGFormat, &mochaFormat, &mochawesomeFormat,
	&rspecFormat, &robotFormat, &dartFormat, &tapFormat, &cucumberFormat, &allureFormat, &allureHistoryFormat,
	&allureSiteFormat, &zenFormat, &checkmateFormat, &sqliteFormat,
}

// FormatNames lists what can be read.
func FormatNames() []string {
	names := make([]string, len(formats))
	for i, format := range formats {
		names[i] = format.Name
	}
	return names
}

// HoldsRuns reports whether the format's files are histories that name their own runs.
func (f *Format) HoldsRuns() bool { return f.stream != nil }
