package history

import (
	"encoding/json"
	"slices"

	"github.com/testlore/testlore/app/model"

	"github.com/testlore/testlore/app/history/column"
)

// RunSchema is the layout of a runs file.
func RunSchema() column.Schema[model.Run] {
	schema := column.Schema[model.Run]{
		column.IntField("run", func(r *model.Run) *int32 { return &r.Number }),
		column.TextField("id", func(r *model.Run) *string { return &r.ID }),
		column.TextField("key", func(r *model.Run) *string { return &r.Key }),
		column.TextField("stream", func(r *model.Run) *string { return &r.Stream }),
		column.TextField("name", func(r *model.Run) *string { return &r.Name }),
		column.TextField("spec", func(r *model.Run) *string { return &r.Spec }),
		column.TextField("commit", func(r *model.Run) *string { return &r.Commit }),
		column.TextField("branch", func(r *model.Run) *string { return &r.Branch }),
		column.ComputedField("dirty",
			func(r *model.Run) int64 { return int64(r.Dirty) - 1 },
			func(r *model.Run, v int64) { r.Dirty = model.Dirty(v + 1) }).AsBool(),
		column.TextField("message", func(r *model.Run) *string { return &r.Message }),
		column.TextField("pull_request", func(r *model.Run) *string { return &r.PullRequest }),
		column.TextField("repository", func(r *model.Run) *string { return &r.Repository }),
		column.IntField("started_at", func(r *model.Run) *int64 { return &r.StartedAt }).AsTime(),
		column.IntField("duration_ms", func(r *model.Run) *int64 { return &r.DurationMs }),
		column.IntField("workers", func(r *model.Run) *int { return &r.Workers }),
		column.TextField("verdict", func(r *model.Run) *model.Verdict { return &r.Verdict }),
		column.IntField("files", func(r *model.Run) *int { return &r.Files }),
		column.IntField("timed", func(r *model.Run) *int { return &r.Timed }),
		column.IntField("test_time_ms", func(r *model.Run) *int64 { return &r.TestTimeMs }),
		column.IntField("p95_ms", func(r *model.Run) *int64 { return &r.P95Ms }),
		column.TextField("counts_state", func(r *model.Run) *model.Completeness { return &r.CountsState }),
		column.TextField("details_state", func(r *model.Run) *model.Completeness { return &r.DetailsState }),
		column.IntField("results", func(r *model.Run) *int { return &r.Results }),
		column.TextField("projects", func(r *model.Run) *string { return &r.ProjectsJSON }),
	}
	for _, count := range countColumns {
		schema = append(schema, column.IntField(count.name, func(r *model.Run) *int { return count.at(&r.Counts) }))
	}
	return slices.Concat(schema, stepFields(func(r *model.Run) *model.Steps { return &r.Steps }), column.Sparse(
		column.TextField("tested_commit", func(r *model.Run) *string { return &r.Tested }),
		column.TextField("parent_commit", func(r *model.Run) *string { return &r.Parent }),
		column.PositiveField("committed_at", func(r *model.Run) *int64 { return &r.CommittedAt }).AsTime(),
		column.TextField("pull_request_title", func(r *model.Run) *string { return &r.PullRequestTitle }),
		column.TextField("repository_id", func(r *model.Run) *string { return &r.RepositoryID }),
		column.TextField("default_branch", func(r *model.Run) *string { return &r.DefaultBranch }),
	))
}

var countColumns = []struct {
	name string
	at   func(*model.Counts) *int
}{
	{"total", func(c *model.Counts) *int { return &c.Total }},
	{"passed", func(c *model.Counts) *int { return &c.Passed }},
	{"failed", func(c *model.Counts) *int { return &c.Failed }},
	{"timed_out", func(c *model.Counts) *int { return &c.TimedOut }},
	{"interrupted", func(c *model.Counts) *int { return &c.Interrupted }},
	{"skipped", func(c *model.Counts) *int { return &c.Skipped }},
	{"flaky", func(c *model.Counts) *int { return &c.Flaky }},
	{"errors", func(c *model.Counts) *int { return &c.Errors }},
}

// stepFields is a column for each category of steps.
func stepFields[Row any](at func(*Row) *model.Steps) (schema column.Schema[Row]) {
	for i, name := range model.StepNames {
		get := func(r *Row) int64 {
			if *at(r) == nil {
				return model.Unknown
			}
			return int64((*at(r))[i])
		}
		set := func(r *Row, count int64) {
			if count == model.Unknown {
				return
			}
			if *at(r) == nil {
				*at(r) = make(model.Steps, len(model.StepNames))
			}
			(*at(r))[i] = int(count)
		}
		schema = append(schema, column.ComputedField("step_"+name, get, set))
	}
	return schema
}

// JoinSchema is the layout of a joins file.
func JoinSchema() column.Schema[Alias] {
	return column.Schema[Alias]{
		column.TextField("old", func(a *Alias) *string { return &a.Old }),
		column.TextField("new", func(a *Alias) *string { return &a.New }),
	}
}

// EntrySchema is the layout of a tests file.
func EntrySchema() column.Schema[Entry] {
	schema := column.Schema[Entry]{
		column.IntField("test", func(e *Entry) *int32 { return &e.Number }),
		column.TextField("id", func(e *Entry) *string { return &e.ID }),
		column.TextField("project", func(e *Entry) *string { return &e.Project }),
		column.TextField("file", func(e *Entry) *string { return &e.File }),
		column.TextField("suite", func(e *Entry) *string { return &e.Suite }),
		column.TextField("title", func(e *Entry) *string { return &e.Title }),
		column.TextField("tags", func(e *Entry) *string { return &e.TagLines }),
		column.TextField("path", func(e *Entry) *string { return &e.Path }),
	}
	notLoaded := func(e *Entry) int64 {
		if e.Title == model.NotLoaded {
			return 1
		}
		return column.Null
	}
	return append(schema, column.Sparse(
		column.TextField("repository", func(e *Entry) *string { return &e.Repository }),
		column.ComputedField("not_loaded", notLoaded, func(*Entry, int64) {}).AsBool(),
	)...)
}

// DetailSchema is the layout of a details file.
func DetailSchema() column.Schema[DetailRow] {
	schema := column.Schema[DetailRow]{
		column.IntField("test", func(d *DetailRow) *int32 { return &d.Test }),
		column.IntField("run", func(d *DetailRow) *int32 { return &d.Run }),
		column.IntField("nth", func(d *DetailRow) *int32 { return &d.Nth }),
		column.IntField("attempt", func(d *DetailRow) *int32 { return &d.Attempt }),
		column.TextField("outcome", func(d *DetailRow) *string { return &d.Outcome }),
		column.IntField("duration_ms", func(d *DetailRow) *int32 { return &d.DurationMs }),
		column.TextField("message", func(d *DetailRow) *string { return &d.Message }),
		column.TextField("stack", func(d *DetailRow) *string { return &d.Stack }),
		column.IntField("message_at", func(d *DetailRow) *int32 { return &d.MessageAt }),
		column.TextField("file", func(d *DetailRow) *string { return &d.File }),
		column.PositiveField("line", func(d *DetailRow) *int { return &d.Line }),
	}
	return append(schema, column.Sparse(
		column.IntField("superseded_job", func(d *DetailRow) *int { return &d.SupersededJob }),
		column.TextField("evidence", func(d *DetailRow) *string { return &d.EvidenceID }),
		column.IntField("page_right", func(d *DetailRow) *int32 { return &d.Right }),
		column.IntField("page_wrong", func(d *DetailRow) *int32 { return &d.Wrong }),
		column.IntField("page_ignored", func(d *DetailRow) *int32 { return &d.Ignored }),
		column.IntField("page_exceptions", func(d *DetailRow) *int32 { return &d.Exceptions }),
		column.TextField("page_tables", func(d *DetailRow) *string { return &d.TablesJSON }),
	)...)
}

// TotalSchema is the layout of a totals file.
func TotalSchema() column.Schema[TotalRow] {
	schema := column.Schema[TotalRow]{
		column.IntField("test", func(t *TotalRow) *int32 { return &t.Test }),
		column.IntField("runs", func(t *TotalRow) *int32 { return &t.Runs }),
		column.IntField("file_runs", func(t *TotalRow) *int32 { return &t.FileRuns }),
		column.IntField("timed", func(t *TotalRow) *int32 { return &t.Timed }),
		column.IntField("time_ms", func(t *TotalRow) *int64 { return &t.TimeMs }),
	}
	for outcome, name := range model.OutcomeNames {
		schema = append(schema, column.IntField(name, func(t *TotalRow) *int32 { return &t.Outcomes[outcome] }))
	}
	return schema
}

// TombstoneSchema is the layout of a removed file.
func TombstoneSchema() column.Schema[string] {
	return column.Schema[string]{column.TextField("run_hash", func(s *string) *string { return s })}
}

// listJSON is empty for an empty list.
func listJSON[V any](list []V) string {
	if len(list) == 0 {
		return ""
	}
	text, _ := json.Marshal(list) // plain data cannot fail
	return string(text)
}

// parseList reads what listJSON wrote.
func parseList[V any](text string, into *[]V) {
	if text != "" {
		_ = json.Unmarshal([]byte(text), into) // the file's hash vouches for it
	}
}
