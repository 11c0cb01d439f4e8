package ingest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/redact"
)

func (c *cleaner) errorText(e errorText) string {
	if e.text == "" {
		return ""
	}
	cleaned, ok := c.texts[e]
	if ok {
		return cleaned
	}
	// Cutting comes last, so that it cannot leave half a secret unrecognised.
	cleaned = redact.Cut(strings.TrimSpace(c.wholeText(e.text, e.testRoot, e.runRoot)), e.limit)
	if len(cleaned) < len(e.text)/2 {
		cleaned = strings.Clone(cleaned) // lets the long original go
	}
	const remembered = 1000
	if len(c.texts) >= remembered {
		clear(c.texts)
	}
	c.texts[e] = cleaned
	return cleaned
}

// wholeText masks a text that was written in the given workspaces, and keeps its length and layout.
func (c *cleaner) wholeText(text string, roots ...string) string {
	paths := c.workspace.paths(roots...)
	paths.AnyHome = true
	return paths.Relative(c.secrets.Mask(redact.Plain(text)))
}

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
	result.RewriteText(c.rewrite(root, runRoot))
}

// rewrite cleans any text that was written in the given workspaces.
func (c *cleaner) rewrite(testRoot, runRoot string) model.Rewrite {
	return func(kind model.TextKind, text string) string {
		within := func(limit int) string { return c.errorText(errorText{text, testRoot, runRoot, limit}) }
		switch kind {
		case model.TextName:
			return c.name(text)
		case model.TextSubject:
			return c.name(c.secrets.Likely(firstLine(text)))
		case model.TextAddress:
			return c.link(text)
		case model.TextPlace:
			return c.level(c.workspace.locate(within(maxName)).file)
		case model.TextStack:
			return within(maxStack)
		case model.TextOutput: // its reader has bounded it
			return c.wholeText(text, testRoot, runRoot)
		case model.TextSource:
			return redact.Cut(c.wholeText(text, testRoot, runRoot), maxMessage)
		case model.TextStep:
			return within(maxName)
		case model.TextCell:
			return within(maxCell)
		default:
			return within(maxMessage)
		}
	}
}

// maskSecretCells masks a cell that follows one naming a secret, or that lies below such a heading.
func maskSecretCells(table model.Table) {
	const headings, longestLabel = 2, 40 // the fixture's name comes before the headings
	names := func(cell model.Cell) bool { return len(cell.Text) <= longestLabel && redact.SecretName(cell.Text) }
	var columns []int
	width := 0
	for y, row := range table {
		isHeading := y < headings && len(row) > 1 && y+1 < len(table) && len(table[y+1]) == len(row) &&
			(len(table[0]) == 0 || !strings.Contains(strings.ToLower(table[0][0].Text), "script"))
		for x := range slices.Backward(row) {
			switch {
			case len(row) == width && slices.Contains(columns, x) && y >= headings, !isHeading && x > 0 && names(row[x-1]):
				row[x].Text = redact.Mask
			case isHeading && names(row[x]):
				columns, width = append(columns, x), len(row)
			}
		}
	}
}

// cleanRun cleans what a record says of its run, wherever that came from.
func (c *cleaner) cleanRun(record *model.Record) {
	record.Repository = webAddress(record.Repository)
	record.Spec = c.workspace.locate(record.Spec).file
	rewrite := c.rewrite("", "")
	record.Label.RewriteText(rewrite)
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
	return c.secrets.Likely(redact.Plain(address))
}
