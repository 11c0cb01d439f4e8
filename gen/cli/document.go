package cli

import (
	"fmt"
	"strings"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

// The pieces of an answer that is more than a table. Each prints for the terminal or as Markdown.

func (r *reading) isProse() bool { return r.format == asTable || r.format == asMarkdown }

// title begins an answer. The status and the route may be empty.
func (r *reading) title(status, text, route string) {
	mark := ""
	if status != "" {
		mark = query.Mark(status) + " "
	}
	if r.format == asMarkdown {
		fmt.Fprintf(r.out, "### %s%s\n\n", mark, r.markdownLink(markdownText(text), route))
		return
	}
	fmt.Fprintln(r.out, paint(mark, query.Tone(status), r.coloured())+paint(oneLine(text), "bold", r.coloured()))
}

func (r *reading) heading(text string) {
	if r.format == asMarkdown {
		fmt.Fprintf(r.out, "#### %s\n\n", markdownText(text))
		return
	}
	fmt.Fprintf(r.out, "\n%s\n", paint(oneLine(text), "bold", r.coloured()))
}

func (r *reading) paragraph(text string) {
	if r.format == asMarkdown {
		fmt.Fprintf(r.out, "%s\n\n", markdownText(text))
		return
	}
	fmt.Fprintln(r.out, oneLine(text))
}

func (r *reading) bullets(items []string) {
	for _, item := range items {
		if r.format == asMarkdown {
			fmt.Fprintf(r.out, "- %s\n", markdownText(item))
		} else {
			fmt.Fprintf(r.out, "  - %s\n", oneLine(item))
		}
	}
	if r.format == asMarkdown && len(items) > 0 {
		fmt.Fprintln(r.out)
	}
}

func (r *reading) facts(facts []query.Fact) {
	width := 0
	for _, fact := range facts {
		width = max(width, len(fact.Label))
	}
	for _, fact := range facts {
		if r.format == asMarkdown {
			fmt.Fprintf(r.out, "- **%s:** %s\n", fact.Label, r.markdownLink(markdownText(fact.Text), fact.URL))
			continue
		}
		line := paint(fmt.Sprintf("  %-*s", width, fact.Label), "quiet", r.coloured()) + "  " + oneLine(fact.Text)
		if fact.URL != "" && !strings.HasPrefix(fact.URL, "/") {
			line += "  " + paint(oneLine(fact.URL), "quiet", r.coloured())
		}
		fmt.Fprintln(r.out, line)
	}
	if r.format == asMarkdown {
		fmt.Fprintln(r.out)
	}
}

// code prints text as it is. Indentation makes it a code block in Markdown, and no text can end that early.
func (r *reading) code(text string) {
	for line := range strings.SplitSeq(printable(text), "\n") {
		fmt.Fprintln(r.out, strings.TrimRight("    "+line, " "))
	}
	if r.format == asMarkdown {
		fmt.Fprintln(r.out)
	}
}

// aside prints a whole small table, to which the flags for rows do not apply.
func (r *reading) aside(t *table.Table) error {
	plain := *r
	plain.arrangement = table.Arrangement{}
	plain.limit = -1
	return plain.printTable(t)
}
