package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

// markdownEscapes also break up what GitHub would turn into a mention, a reference, an emoji or a link.
var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@&#8203;", "#", "#&#8203;", "://", ":&#8203;//", "www.", "www&#8203;.",
)

func markdownText(text string) string { return markdownEscapes.Replace(oneLine(text)) }

var addressEscapes = strings.NewReplacer(
	"(", "%28", ")", "%29", " ", "%20", "<", "%3C", ">", "%3E", "|", "%7C", `\`, "%5C", "`", "%60", `"`, "%22",
)

// markdownLink links escaped text to a web address, or to a route if the report's address is known.
func (r *reading) markdownLink(text, link string) string {
	address := r.addressOf(link)
	if address == "" {
		return text
	}
	return "[" + text + "](" + addressEscapes.Replace(oneLine(address)) + ")"
}

// addressOf gives the web address of a route or a link, or "" if it has none.
func (r *reading) addressOf(link string) string {
	for _, run := range r.unpublished {
		if strings.HasPrefix(link+"/", run+"/") {
			link = strings.TrimPrefix(link, run) // the test's page in place of the result's
		}
	}
	if strings.HasPrefix(link, "/") && r.reportURL != "" {
		base, _, _ := strings.Cut(r.reportURL, "#")
		if !strings.HasSuffix(base, ".html") && !strings.Contains(base, "?") {
			base = strings.TrimSuffix(base, "/") + "/"
		}
		link = base + "#" + link
	}
	if !query.IsWebAddress(link) {
		return ""
	}
	return link
}

func (r *reading) writeMarkdownTable(t *table.Table, rows []int32) {
	isHandle := func(c *table.Column) bool { return c.Role == table.RoleHandle }
	columns := slices.DeleteFunc(slices.Clone(t.On(table.InTerminal)), isHandle)
	line := func(cell func(*table.Column) string) {
		for _, column := range columns {
			fmt.Fprint(r.out, "| ", cell(column), " ")
		}
		fmt.Fprintln(r.out, "|")
	}
	line(titleText)
	line(func(c *table.Column) string { return table.Either(c.RightAligned(), "--:", "---") })
	for _, row := range rows {
		line(func(c *table.Column) string {
			text := markdownText(r.cellText(c, int(row)))
			if c.Link != nil {
				return r.markdownLink(text, c.Link(int(row)))
			}
			return text
		})
	}
	fmt.Fprintln(r.out)
}
