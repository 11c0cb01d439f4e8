package ingest

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/redact"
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
	plain, root := c.names(raw, exported)
	if plain.FixedID == "" {
		plain = c.stable(plain)
	}
	// The id comes from the names before masking, which no variable changes and no two tests share.
	identified, test, stored := c.spellingsOf(plain)
	if test.Identity() != identified.Identity() {
		test.FixedID = identified.ID()
	}
	if former != nil {
		plain, _ = c.names(former, exported)
		_, _, stored = c.spellingsOf(plain)
	}
	if stored.Identity() != identified.Identity() {
		test.Former = new(stored)
	}
	return test, root
}

// stable is testname.Stable, and spares the work on a project and suite that the last test had too.
func (c *cleaner) stable(test model.Test) model.Test {
	if test.Project != c.unstable.Project || test.Suite != c.unstable.Suite {
		c.unstable = model.Test{Project: test.Project, Suite: test.Suite}
		c.stabilised = testname.Stable(c.unstable)
	}
	test.Project = c.stabilised.Project
	test.Suite = c.stabilised.Suite
	test.Title = testname.Stable(model.Test{Title: test.Title}).Title
	return test
}

// names gives what identifies a test, with any secret still in it. It also gives the workspace of the test's file.
func (c *cleaner) names(raw *model.Test, exported bool) (model.Test, string) {
	at := location{file: raw.File}
	if !exported {
		at = c.workspace.locate(raw.File)
	}
	test := model.Test{
		Project: c.cleanLevel(raw.Project).plain,
		File:    c.cleanLevel(at.file).plain,
		Suite:   c.withoutVolatile(c.cleanLevel(raw.Suite).plain),
		Title:   cmp.Or(c.withoutVolatile(c.plainName(raw.Title)), "(unnamed)"),
		Path:    c.level(raw.Path),
	}
	project := c.cleanLevel(c.options.Project).plain
	if project != "" && project != test.Project {
		test.Project = strings.TrimSuffix(project+"/"+test.Project, "/")
	}
	isRenamed := test.Project != raw.Project || test.Suite != raw.Suite || test.Title != raw.Title
	if !isRenamed {
		test.FixedID = raw.FixedID
	}
	return test, at.root
}

// spellingsOf gives a test's names as its id takes them, as they are shown, and as release 1 stored them.
func (c *cleaner) spellingsOf(plain model.Test) (identified, shown, former model.Test) {
	project := c.cleanLevel(plain.Project)
	file := c.cleanLevel(plain.File)
	suite := c.cleanLevel(plain.Suite)
	title := c.spell(plain.Title)
	named := func(project, file, suite, title string) model.Test {
		test := plain
		test.Project = project
		test.File = file
		test.Suite = suite
		test.Title = title
		return test
	}
	return named(project.identified, file.identified, suite.identified, title.identified),
		named(project.shown, file.shown, suite.shown, title.shown),
		named(project.former, file.former, suite.former, title.former)
}

// cleanedName is a name in each of its spellings. All but plain fit into maxName.
type cleanedName struct {
	plain      string
	identified string
	shown      string // with its secrets masked
	former     string // as release 1 masked it
}

func (c *cleaner) spell(plain string) cleanedName {
	shown, former := c.secrets.MaskName(plain)
	return cleanedName{plain: plain, identified: fitName(plain), shown: fitName(shown), former: fitName(former)}
}

// cleanLevel cleans a name that many tests share.
func (c *cleaner) cleanLevel(text string) cleanedName {
	cleaned, ok := c.levels[text]
	if !ok {
		cleaned = c.spell(c.plainName(text))
		c.levels[text] = cleaned
	}
	return cleaned
}

// level is name, for one that many tests share.
func (c *cleaner) level(text string) string { return c.cleanLevel(text).shown }

// name cleans a label that is no part of a test's id.
func (c *cleaner) name(text string) string { return fitName(c.secrets.Mask(c.plainName(text))) }

// plainName drops what differs between the machines that write a name.
func (c *cleaner) plainName(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		// Systems differ in how they compose accents, and in the spaces that they format dates with.
		text = oddSpaces.Replace(norm.NFC.String(text))
	}
	return strings.TrimSpace(c.namePaths.Relative(redact.Plain(text)))
}

var oddSpaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ")

// fitName cuts a long name. It keeps a hash of the whole, and so stays distinct.
func fitName(name string) string {
	if len(name) <= maxName {
		return name
	}
	hash := " " + model.HashID(name)
	return redact.Cut(name, maxName-len(hash)) + hash
}

// volatileMark replaces what a --mask matches.
const volatileMark = "…"

func (c *cleaner) withoutVolatile(name string) string {
	for _, mask := range c.options.Masks {
		name = mask.ReplaceAllStringFunc(name, func(match string) string {
			if match == "" {
				return ""
			}
			return volatileMark
		})
	}
	return name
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
