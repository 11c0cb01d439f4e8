package ingest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/redact"
)

// textCleaner cleans the texts of one result or job.
type textCleaner struct {
	*cleaner
	testRoot, runRoot string // the workspaces that they were written in
	// own, if set, also knows the values that the texts name. Its work is not cached.
	own *redact.Secrets
	// found collects those values.
	found []string
}

// textKey is all that a cleaned text follows from.
type textKey struct {
	text, testRoot, runRoot string
	limit                   int
}

type cleanedText struct {
	text  string
	found []string
}

// whole masks a text, and keeps its length and layout.
func (t *textCleaner) whole(text string) string {
	masked, found := cmp.Or(t.own, t.secrets).Find(redact.Plain(text))
	t.found = append(t.found, found...)
	paths := t.workspace.paths(t.testRoot, t.runRoot)
	paths.AnyHome = true
	return paths.Relative(masked)
}

// within also trims the text, and cuts it to a limit.
func (t *textCleaner) within(text string, limit int) string {
	key := textKey{text, t.testRoot, t.runRoot, limit}
	if cached, ok := t.texts[key]; ok && t.own == nil {
		t.found = append(t.found, cached.found...)
		return cached.text
	}
	foundBefore := len(t.found)
	// Cutting comes last, so that it cannot leave half a secret unrecognised.
	cleaned := redact.Cut(strings.TrimSpace(t.whole(text)), limit)
	if len(cleaned) < len(text)/2 {
		cleaned = strings.Clone(cleaned) // lets the long original go
	}
	const mostCached = 1000
	if len(t.texts) >= mostCached {
		clear(t.texts)
	}
	if t.own == nil {
		t.texts[key] = cleanedText{cleaned, slices.Clone(t.found[foundBefore:])}
	}
	return cleaned
}

// rewrite is the [model.Rewrite] that cleans any text.
func (t *textCleaner) rewrite(kind model.TextKind, text string) string {
	switch kind {
	case model.TextName:
		return t.name(text)
	case model.TextSubject:
		return t.name(firstLine(text))
	case model.TextAddress:
		return t.link(text)
	case model.TextPlace:
		return t.level(t.workspace.locate(t.within(text, maxName)).file)
	case model.TextStack:
		return t.within(text, maxStack)
	case model.TextOutput: // its reader has bounded it
		return t.whole(text)
	case model.TextSource:
		return redact.Cut(t.whole(text), maxMessage)
	case model.TextStep:
		return t.within(text, maxName)
	case model.TextCell:
		return t.within(text, maxCell)
	default:
		return t.within(text, maxMessage)
	}
}

// learnFrom finds the secrets that a result names anywhere, so that they are masked in all its
// texts. If there are none, it gives the result cleaned, and else leaves that to a second pass.
func (t *textCleaner) learnFrom(result model.Result) (cleaned model.Result, done bool) {
	_, t.found = t.secrets.Find(result.Test.Title)
	result.RewriteText(t.rewrite)
	if len(t.found) == 0 {
		return result, true
	}
	t.own = t.secrets.With(t.found)
	return model.Result{}, false
}

// cleanAttempts takes a result whose test is still as it was read.
func (c *cleaner) cleanAttempts(result *model.Result, of *knownTest, runRoot string) {
	root := of.root
	for _, attempt := range slices.Backward(result.Attempts) {
		root = cmp.Or(root, rootIn(attempt.File+":", of.test.File), rootIn(attempt.Stack, of.test.File))
		if attempt.Page != nil {
			for _, table := range attempt.Page.Tables {
				maskSecretCells(table)
			}
		}
	}
	texts := &textCleaner{cleaner: c, testRoot: root, runRoot: runRoot}
	cleaned, done := texts.learnFrom(*result)
	if done {
		*result = cleaned
		return
	}
	result.RewriteText(texts.rewrite)
}

// headingRows are the rows of a FitNesse table that may hold its headings. The fixture's name comes first.
const headingRows = 2

// maskSecretCells masks a cell that follows one naming a secret, or that lies below such a heading.
func maskSecretCells(table model.Table) {
	var columns []int
	width := 0
	for y, row := range table {
		isHeading := isHeadingRow(table, y)
		isData := y >= headingRows && len(row) == width
		for x := range slices.Backward(row) {
			followsName := !isHeading && x > 0 && namesSecret(row[x-1])
			switch {
			case followsName || isData && slices.Contains(columns, x):
				row[x].Text = redact.Mask
			case isHeading && namesSecret(row[x]):
				columns = append(columns, x)
				width = len(row)
			}
		}
	}
}

func namesSecret(cell model.Cell) bool {
	const longestLabel = 40
	return len(cell.Text) <= longestLabel && redact.SecretName(cell.Text)
}

// isHeadingRow is false in a script table, whose rows are steps.
func isHeadingRow(table model.Table, y int) bool {
	if y >= headingRows || y+1 == len(table) {
		return false
	}
	isScript := len(table[0]) > 0 && strings.Contains(strings.ToLower(table[0][0].Text), "script")
	headsColumns := len(table[y]) > 1 && len(table[y+1]) == len(table[y])
	return headsColumns && !isScript
}

// cleanRun cleans what a record says of its run, wherever that came from.
func (c *cleaner) cleanRun(record *model.Record) {
	record.Repository = webAddress(record.Repository)
	record.Spec = c.workspace.locate(record.Spec).file
	rewrite := (&textCleaner{cleaner: c}).rewrite
	record.RewriteText(rewrite)
	for i := range record.Jobs {
		record.Jobs[i].RewriteText(rewrite)
	}
	record.Key = cmp.Or(record.Key, model.HashID(record.Jobs[0].Digest)[:derivedKeyLength])
	record.Stream = cmp.Or(record.Stream, DefaultStream)
}

// link is empty for an address that is not safe to publish.
func (c *cleaner) link(address string) string {
	if !strings.Contains(address, "://") {
		address = c.namePaths.Relative(address)
	}
	if CheckLink(address) != nil || len(address) > maxMessage || redact.HomeLength(address) > 0 {
		return ""
	}
	return c.secrets.Mask(redact.Plain(address))
}
