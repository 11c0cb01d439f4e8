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
	paths := c.workspace.paths(e.testRoot, e.runRoot)
	paths.AnyHome = true
	// Cutting comes last, so that it cannot leave half a secret unrecognised.
	cleaned = redact.Cut(strings.TrimSpace(paths.Relative(c.secrets.Likely(redact.Plain(e.text)))), e.limit)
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

func (c *cleaner) detail(raw *model.Detail, of *knownTest, runRoot string) *model.Detail {
	root := cmp.Or(of.root, rootIn(raw.File+":", of.test.File), rootIn(raw.Stack, of.test.File))
	for _, attempt := range raw.Earlier {
		root = cmp.Or(root, rootIn(attempt.Stack, of.test.File))
	}
	text := func(text string, limit int) string { return c.errorText(errorText{text, root, runRoot, limit}) }
	detail := &model.Detail{Message: text(raw.Message, maxMessage), Stack: text(raw.Stack, maxStack), Line: max(raw.Line, 0), Page: raw.Page}
	if raw.File != "" {
		detail.File = c.level(c.workspace.locate(text(raw.File, maxName)).file)
	}
	for _, attempt := range raw.Earlier {
		attempt.Message, attempt.Stack = text(attempt.Message, maxMessage), text(attempt.Stack, maxStack)
		detail.Earlier = append(detail.Earlier, attempt)
	}
	if raw.Page != nil {
		for _, table := range raw.Page.Tables {
			maskSecretCells(table)
			for _, row := range table {
				for i := range row {
					row[i].Text = text(row[i].Text, maxCell)
				}
			}
		}
	}
	return detail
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
	record.Message, record.Repository = c.secrets.Likely(firstLine(record.Message)), webAddress(record.Repository)
	record.Spec = c.workspace.locate(record.Spec).file
	for _, field := range []*string{
		&record.Key, &record.Stream, &record.Name, &record.Spec, &record.Commit, &record.Branch, &record.Message,
		&record.PullRequest, &record.Repository, &record.Tool, &record.ToolVersion,
	} {
		*field = c.name(*field)
	}
	record.Key, record.Stream = cmp.Or(record.Key, model.HashID(record.Parts[0].Digest)[:derivedKeyLength]), cmp.Or(record.Stream, DefaultStream)
	recipe := &record.Recipe
	for _, field := range []*string{&recipe.Command, &recipe.Script, &recipe.Mode, &recipe.Options} {
		*field = c.errorText(errorText{text: *field, limit: maxMessage})
	}
	var links []model.Link
	for _, link := range record.Links {
		if link.URL = c.link(link.URL); link.URL != "" {
			links = append(links, model.Link{Name: c.name(link.Name), URL: link.URL})
		}
	}
	record.Links = links
	for i := range record.Parts {
		part := &record.Parts[i]
		part.Job, part.Format, part.URL = c.name(part.Job), c.name(part.Format), c.link(part.URL)
		for i := range part.Broken {
			part.Broken[i].Name = c.name(part.Broken[i].Name)
		}
	}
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
