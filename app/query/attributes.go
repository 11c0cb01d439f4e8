package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// Attribute is something that runs or tests have. One row of Attributes gives it a flag, a parameter in links,
// a control in the filter bar and, for a test, a column in every table of tests.
type Attribute struct {
	// Name is that of the flag and the parameter.
	Name  string
	Usage string
	// Field is where a filter keeps the wanted value.
	Field func(*Filter) *string
	// Choices lists the values that a history has. It is nil if a filter gives only a piece of the value.
	Choices func(*history.History) []string
	// Plural is for "All branches".
	Plural string
	// Sparse is set if many have no value, so that even a single choice narrows the history.
	Sparse bool

	// matches, if set, accepts other spellings of a choice.
	matches func(choice, wanted string) bool
	// One of these says whether a run or a test has the wanted value.
	runHas  func(run *model.Run, wanted string) bool
	testHas func(test *history.Entry, wanted string) bool
	// ofIdentity is set if a test cannot change the value and remain the same test.
	ofIdentity bool
	column     func(entry EntryOf) table.Column
}

// EntryOf gives the test of a table's row.
type EntryOf = func(row int) *history.Entry

// Attributes are in the order of their flags, controls and columns.
var Attributes = []Attribute{
	{
		Name: "stream", Plural: "streams", Usage: "only runs of this stream",
		Field: func(f *Filter) *string { return &f.Stream },
		Choices: func(h *history.History) []string {
			return runValues(h, func(run *model.Run) string { return run.Stream })
		},
		runHas: func(run *model.Run, stream string) bool { return run.Stream == stream },
	},
	{
		Name: "branch", Plural: "branches", Usage: "only runs of this branch",
		Field: func(f *Filter) *string { return &f.Branch },
		Choices: func(h *history.History) []string {
			return runValues(h, func(run *model.Run) string { return run.Branch })
		},
		runHas: func(run *model.Run, branch string) bool { return run.Branch == branch },
	},
	{
		Name: "commit", Usage: "only runs of the commit that begins so",
		Field:  func(f *Filter) *string { return &f.Commit },
		runHas: func(run *model.Run, commit string) bool { return model.SameCommit(run.Commit, commit) },
	},
	{
		Name: "job", Plural: "jobs", Usage: "only results of this job, and of its copies in a matrix",
		Field:   func(f *Filter) *string { return &f.Job },
		Choices: jobNames,
		matches: func(choice, job string) bool { return strings.HasPrefix(choice, job+" ") }, // its matrix values
		runHas:  HasJob,
		// Any test may be the job's. Select and Selection.Tests find out which are.
		testHas:    func(*history.Entry, string) bool { return true },
		ofIdentity: true,
	},
	{
		Name: "spec", Usage: "only tests whose file has this in its path",
		Field: func(f *Filter) *string { return &f.Spec },
		testHas: func(e *history.Entry, spec string) bool {
			return pathHas(cmp.Or(e.File, e.Suite), spec) || pathHas(e.Path, spec)
		},
		ofIdentity: true,
		column: func(entry EntryOf) table.Column {
			return placeColumn("file", "File", entry,
				func(e *history.Entry) string { return e.File },
				func(e *history.Entry) string { return FileRoute(e.File) },
			).Cutting(table.CutStart).Needed(table.Minor)
		},
	},
	{
		Name: "project", Plural: "projects", Usage: "only tests of this project, such as a browser",
		Field:      func(f *Filter) *string { return &f.Project },
		Choices:    func(h *history.History) []string { return h.Projects },
		testHas:    func(e *history.Entry, project string) bool { return e.Project == project },
		ofIdentity: true,
		column: func(entry EntryOf) table.Column {
			project := func(row int) string { return entry(row).Project }
			return table.TextColumn("project", "Project", project).Search().IfAny()
		},
	},
	{
		Name: "tag", Plural: "tags", Usage: "only tests with this tag", Sparse: true,
		Field:   func(f *Filter) *string { return &f.Tag },
		Choices: func(h *history.History) []string { return h.Tags },
		matches: func(choice, tag string) bool { return strings.EqualFold(choice, strings.TrimPrefix(tag, "@")) },
		testHas: func(e *history.Entry, tag string) bool { return e.HasTag(strings.TrimPrefix(tag, "@")) },
		column: func(entry EntryOf) table.Column {
			joined := func(prefix, separator string) func(int) string {
				return func(row int) string {
					if entry(row).TagLines == "" {
						return ""
					}
					return prefix + strings.ReplaceAll(entry(row).TagLines, "\n", separator+prefix)
				}
			}
			return table.TextColumn("tags", "Tags", joined("", ", ")).Only(table.InData).Finding(joined("@", " "))
		},
	},
	{
		Name: "owner", Plural: "owners", Usage: "only tests of this owner in CODEOWNERS", Sparse: true,
		Field:   func(f *Filter) *string { return &f.Owner },
		Choices: func(h *history.History) []string { return h.OwnerNames() },
		matches: history.SameOwner,
		testHas: (*history.Entry).OwnedBy,
		column: func(entry EntryOf) table.Column {
			owners := func(row int) string { return entry(row).Owners }
			return table.TextColumn("owners", "Owners", owners).InRole(table.RolePlace).Cutting(table.CutStart).
				Search().IfAny().Needed(table.Minor).Trail()
		},
	},
}

// TestColumns name a test: its id, title and suite, its attributes, and its path in the repository.
func TestColumns(entry EntryOf) []table.Column {
	id := func(row int) string { return entry(row).ID }
	columns := []table.Column{
		HandleColumn(id),
		table.TextColumn("title", "Test", func(row int) string { return entry(row).Title }).
			InRole(table.RoleName).Search().Linking(func(row int) string { return TestRoute(id(row)) }),
		placeColumn("suite", "Suite", entry,
			func(e *history.Entry) string { return e.Suite },
			func(e *history.Entry) string { return SuiteRoute(e.File, e.Suite) },
		).Needed(table.Extra),
	}
	for _, attribute := range Attributes {
		if attribute.column != nil {
			columns = append(columns, attribute.column(entry))
		}
	}
	path := table.TextColumn("path", "Path", func(row int) string { return entry(row).Path })
	return append(columns, path.Only(table.InData).Search().Trail())
}

func placeColumn(key, title string, entry EntryOf, text, route func(*history.Entry) string) table.Column {
	link := func(row int) string {
		if text(entry(row)) == "" {
			return ""
		}
		return route(entry(row))
	}
	return table.TextColumn(key, title, func(row int) string { return text(entry(row)) }).
		InRole(table.RolePlace).Search().IfAny().Linking(link)
}

// pathHas ignores letter case, the kind of slash, and a leading "./".
func pathHas(path, piece string) bool {
	piece = strings.TrimLeft(strings.ReplaceAll(piece, `\`, "/"), "./")
	return strings.Contains(strings.ToLower(path), strings.ToLower(piece))
}

// runValues lists the distinct values of a history's runs, the most recently used first.
func runValues(h *history.History, valueOf func(*model.Run) string) []string {
	var values []string
	seen := map[string]bool{}
	for _, run := range slices.Backward(h.AllRuns) {
		value := valueOf(run)
		if !seen[value] {
			seen[value] = true
			values = append(values, value)
		}
	}
	return values
}

// Matches reports whether a filter's value chooses one of Choices.
func (a *Attribute) Matches(choice, wanted string) bool {
	if choice == wanted {
		return true
	}
	return a.matches != nil && a.matches(choice, wanted)
}

// MayLack reports whether the history may have values besides these Choices.
func (a *Attribute) MayLack(choices []string) bool {
	const mostStored = 300 // for each attribute of tests, in the manifest
	return a.testHas != nil && len(choices) >= mostStored
}
