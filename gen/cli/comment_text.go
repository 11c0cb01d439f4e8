package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/app/triage/detect"
	"github.com/testlore/testlore/gen/post"
	"github.com/testlore/testlore/gen/redact"
)

// commentText is Markdown that fits a comment. With countsOnly it names no test, run, commit or error.
func (r *reading) commentText(checks []*triage.Checked, countsOnly bool) string {
	for most := 20; ; most /= 2 {
		var text strings.Builder
		markdown := *r
		markdown.out = bufio.NewWriter(&text)
		markdown.commentTitle(checks, countsOnly)
		if !countsOnly && most > 0 {
			for _, checked := range checks {
				markdown.commentOnRun(checked, most)
			}
		}
		_ = markdown.out.Flush() // a builder takes everything
		if text.Len() <= post.MaxCommentBytes || most == 0 {
			return text.String()
		}
	}
}

// commentTitle is "2 new, 2 broken on main since 04540ee, 1 flaky".
func (r *reading) commentTitle(checks []*triage.Checked, countsOnly bool) {
	var counts model.Counts
	byLabel := map[detect.Label]int{}
	var brokenSince []*model.Run
	status := "passed"
	for _, checked := range checks {
		counts = counts.Plus(checked.Summary.Counts)
		if len(checked.Reasons) > 0 {
			status = "failed"
		}
		for _, f := range checked.Failures {
			byLabel[f.Label]++
			if f.Label == detect.LabelBroken && !slices.Contains(brokenSince, f.FirstFailing) {
				brokenSince = append(brokenSince, f.FirstFailing)
			}
		}
	}
	broken := "already broken"
	if len(brokenSince) == 1 && brokenSince[0] != nil && !countsOnly {
		broken = "broken on " + cmp.Or(brokenSince[0].Branch, "the main line") + " since " + query.PointOf(brokenSince[0])
	}
	var words []string
	for label, name := range []string{"new", broken, "flaky", "quarantined"} {
		n := byLabel[detect.Label(label)]
		if n > 0 {
			words = append(words, table.FormatCount(n)+" "+name)
		}
	}
	headline := cmp.Or(strings.Join(words, ", "), table.Either(status == "passed", "No failures", "Incomplete"))
	r.title(status, "Tests: "+headline, table.Either(countsOnly, "/", query.RunRoute(checks[0].Run.ID)))
	summary := table.Capital(query.CountWords(counts))
	if !countsOnly && checks[0].Run.Commit != "" {
		summary += " at " + query.CommitOf(checks[0].Run)
	}
	r.paragraph(summary + ".")
}

func (r *reading) commentOnRun(checked *triage.Checked, most int) {
	if len(checked.Reasons) == 0 && len(checked.Failures) == 0 {
		return
	}
	name := markdownText(query.NameOf(checked.Run))
	fmt.Fprintf(r.out, "#### %s\n\n", r.markdownLink(name, query.RunRoute(checked.Run.ID)))
	r.bullets(checked.Reasons[:min(len(checked.Reasons), most)])
	groups := triage.GroupFailures(checked.Failures)
	for i := range groups[:min(len(groups), most)] {
		r.commentOnCause(checked, &groups[i])
	}
	if len(groups) > most {
		r.paragraph("And " + table.Plural(len(groups)-most, "more cause") + ".")
	}
}

func (r *reading) commentOnCause(checked *triage.Checked, group *triage.FailureGroup) {
	const mostTests, mostErrorBytes, longestCommand = 5, 600, 1500
	fmt.Fprintf(r.out, "**%s**\n\n", r.markdownLink(markdownText(group.Headline()), group.Route()))
	for _, f := range group.Failures[:min(len(group.Failures), mostTests)] {
		name := r.markdownLink(markdownText(f.Entry.FullName()), query.ResultRoute(f.Run.ID, f.Entry.ID))
		fmt.Fprintln(r.out, "- "+name)
		for _, remark := range remarksOn(&f) {
			fmt.Fprintln(r.out, "  - "+markdownText(remark))
		}
	}
	if len(group.Failures) > mostTests {
		fmt.Fprintf(r.out, "- and %s more\n", table.FormatCount(len(group.Failures)-mostTests))
	}
	fmt.Fprintln(r.out)
	text := checked.ErrorOf(&group.Failures[0])
	if text != "" {
		r.paragraph(table.Either(len(group.Failures) == 1, "Its error:", "The error of the first:"))
		r.code(redact.Cut(text, mostErrorBytes))
	}
	own := triage.Checked{Judged: &triage.Judged{Run: checked.Run, Failures: group.Failures}}
	script := query.Script(own.RepeatCommands())
	if script != "" && len(script) <= longestCommand {
		r.paragraph("To run again:")
		r.code(script)
	}
}

// remarksOn gives a line each to a failure's owners, the reason for its label, and its notes.
func remarksOn(f *triage.Failure) (lines []string) {
	if f.Entry.Owners != "" {
		lines = append(lines, "Owners: "+strings.Join(strings.Fields(f.Entry.Owners), ", "))
	}
	if f.Reason != "" {
		lines = append(lines, f.Reason)
	}
	for i := range f.Notes {
		lines = append(lines, "Note: "+triage.NoteWords(f.Notes[i:i+1]))
	}
	return lines
}
