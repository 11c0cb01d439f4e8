package model

import "slices"

// TextKind says what a piece of users' text is, and so how it is masked, cut and withheld.
type TextKind uint8

// The kinds of text.
const (
	TextName    TextKind = iota // one line that names something
	TextSubject                 // one line of prose, such as a commit's
	TextCommand                 // how a job was requested
	TextAddress                 // of a link
	TextProblem                 // an error outside any test
	TextMessage                 // of an attempt's error
	TextStack                   // of an attempt's error
	TextPlace                   // the file in which an error was raised
	TextStep                    // the title of a step
	TextSource                  // the code around an error
	TextOutput                  // what an attempt printed
	TextCell                    // of a table
)

// Rewrite gives the text to keep in place of one that is not empty.
type Rewrite func(kind TextKind, text string) string

func (rewrite Rewrite) apply(kind TextKind, texts ...*string) {
	for _, text := range texts {
		if *text != "" {
			*text = rewrite(kind, *text)
		}
	}
}

// The RewriteText methods are the one way to reach all text that comes from outside. A test fails
// for a field that they miss. They copy what they change, so copies of a value keep their text.

// RewriteText reaches the run's names and git facts.
func (l *Label) RewriteText(rewrite Rewrite) {
	rewrite.apply(TextName, &l.Key, &l.Stream, &l.Name, &l.Spec)
	rewrite.apply(TextName, &l.Commit, &l.Tested, &l.Parent, &l.Branch, &l.PullRequest)
	rewrite.apply(TextName, &l.Repository, &l.RepositoryID, &l.DefaultBranch)
	rewrite.apply(TextSubject, &l.Message, &l.PullRequestTitle)
}

// RewriteText reaches all of a job's text. A link whose address becomes empty is dropped.
func (j *Job) RewriteText(rewrite Rewrite) {
	rewrite.apply(TextName, &j.Name, &j.Pipeline, &j.Tool, &j.ToolVersion, &j.Folder, &j.Format)
	rewrite.apply(TextCommand, &j.Recipe.Command, &j.Recipe.Script, &j.Recipe.Mode, &j.Recipe.Options)
	rewrite.apply(TextProblem, &j.Problem, &j.Cleared)
	rewrite.apply(TextAddress, &j.URL)
	var links []Link
	for _, link := range j.Links {
		rewrite.apply(TextName, &link.Name)
		rewrite.apply(TextAddress, &link.URL)
		if link.URL != "" {
			links = append(links, link)
		}
	}
	j.Links = links
	j.Unread = slices.Clone(j.Unread)
	for i := range j.Unread {
		rewrite.apply(TextName, &j.Unread[i].Name)
	}
}

// RewriteText reaches the test's names, path and tags.
func (t *Test) RewriteText(rewrite Rewrite) {
	rewrite.apply(TextName, &t.Project, &t.File, &t.Suite, &t.Title, &t.Path)
	t.Tags = slices.Clone(t.Tags)
	for i := range t.Tags {
		rewrite.apply(TextName, &t.Tags[i])
	}
}

// RewriteText reaches the text of the result's attempts, and not that of its test, which is shared.
func (r *Result) RewriteText(rewrite Rewrite) {
	r.Attempts = slices.Clone(r.Attempts)
	for i := range r.Attempts {
		r.Attempts[i].rewriteText(rewrite)
	}
}

func (a *Attempt) rewriteText(rewrite Rewrite) {
	rewrite.apply(TextMessage, &a.Message)
	rewrite.apply(TextStack, &a.Stack)
	rewrite.apply(TextPlace, &a.File)
	if a.File == "" {
		a.Line = 0
	}
	if a.Page != nil {
		a.Page = a.Page.rewritten(rewrite)
	}
	if a.Evidence != nil {
		a.Evidence = a.Evidence.rewritten(rewrite)
	}
}

func (p Page) rewritten(rewrite Rewrite) *Page {
	p.Tables = slices.Clone(p.Tables)
	for i, table := range p.Tables {
		p.Tables[i] = make(Table, len(table))
		for y, row := range table {
			row = slices.Clone(row)
			for x := range row {
				rewrite.apply(TextCell, &row[x].Text)
			}
			p.Tables[i][y] = row
		}
	}
	return &p
}
