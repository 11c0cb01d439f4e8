package ingest

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/testname"
)

// lastingNames gives a test as it is stored, and the workspace that its file was in.
func (c *cleaner) lastingNames(raw *model.Test, exported bool) (test model.Test, root string) {
	former := raw.Former
	if !isUTF8(raw) {
		c.sawBadText = true
		if former == nil {
			former = raw
		}
		spelled := *raw
		spelled.RewriteText(spellBytes)
		raw = &spelled
	}
	test, root = c.names(raw, exported)
	if test.FixedID == "" {
		test = testname.Stable(test)
	}
	if former != nil {
		names, _ := c.names(former, exported)
		if names.Identity() != test.Identity() {
			test.Former = &names
		}
	}
	return test, root
}

func isUTF8(test *model.Test) bool {
	for _, name := range [...]string{test.Project, test.File, test.Suite, test.Title} {
		if !utf8.ValidString(name) {
			return false
		}
	}
	return true
}

// spellBytes writes each byte that is not UTF-8 as \xNN, so that names which differ in them stay apart.
func spellBytes(_ model.TextKind, name string) string {
	var spelled strings.Builder
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&spelled, `\x%02X`, name[0])
		} else {
			spelled.WriteString(name[:size])
		}
		name = name[size:]
	}
	return spelled.String()
}
