package history

import (
	"encoding/json"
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
		column.ComputedField("dirty", func(r *model.Run) int64 { return int64(r.Dirty) - 1 }, func(r *model.Run, v int64) { r.Dirty = model.Dirty(v + 1) }).AsBool(),
		column.TextField("message", func(r *model.Run) *string { return &r.Message }),
		column.TextField("pull_request", func(r *model.Run) *string { return &r.PullRequest }),
		column.TextField("repository", func(r *model.Run) *string { return &r.Repository }),
		column.IntField("started_at", func(r *model.Run) *int64 { return &r.StartedAt }).AsTime(),
		column.IntField("duration_ms", func(r *model.Run) *int64 { return &r.DurationMs }),
		column.IntField("workers", func(r *model.Run) *int { return &r.Workers }),
		column.TextField("verdict", func(r *model.Run) *string { return (*string)(&r.Verdict) }),
		column.IntField("total", func(r *model.Run) *int { return &r.Total }),
		column.IntField("passed", func(r *model.Run) *int { return &r.Passed }),
		column.IntField("failed", func(r *model.Run) *int { return &r.Failed }),
		column.IntField("timed_out", func(r *model.Run) *int { return &r.TimedOut }),
		column.IntField("interrupted", func(r *model.Run) *int { return &r.Interrupted }),
		column.IntField("skipped", func(r *model.Run) *int { return &r.Skipped }),
		column.IntField("flaky", func(r *model.Run) *int { return &r.Flaky }),
		column.IntField("errors", func(r *model.Run) *int { return &r.Errors }),
		column.IntField("files", func(r *model.Run) *int { return &r.Files }),
		column.IntField("timed", func(r *model.Run) *int { return &r.Timed }),
		column.IntField("test_time_ms", func(r *model.Run) *int64 { return &r.TestTimeMs }),
		column.IntField("p95_ms", func(r *model.Run) *int64 { return &r.P95Ms }),
		column.TextField("counts_state", func(r *model.Run) *string { return (*string)(&r.CountsState) }),
		column.TextField("details_state", func(r *model.Run) *string { return (*string)(&r.DetailsState) }),
		column.IntField("results", func(r *model.Run) *int { return &r.Results }),
		column.TextField("projects", func(r *model.Run) *string { return &r.ProjectsJSON }),
		column.TextField("origin", func(r *model.Run) *string { return &r.OriginJSON }),
	}
	for i, name := range model.StepNames {
		schema = append(schema, column.ComputedField("step_"+name, func(r *model.Run) int64 {
			if r.Steps == nil {
				return model.Unknown
			}
			return int64(r.Steps[i])
		}, func(r *model.Run, v int64) {
			if v == model.Unknown {
				return
			}
			if r.Steps == nil {
				r.Steps = make(model.Steps, len(model.StepNames))
			}
			r.Steps[i] = int(v)
		}))
	}
	return schema
}

// EntrySchema is the layout of a tests file.
func EntrySchema() column.Schema[Entry] {
	return column.Schema[Entry]{
		column.IntField("test", func(e *Entry) *int32 { return &e.Number }),
		column.TextField("id", func(e *Entry) *string { return &e.ID }),
		column.TextField("project", func(e *Entry) *string { return &e.Project }),
		column.TextField("file", func(e *Entry) *string { return &e.File }),
		column.TextField("suite", func(e *Entry) *string { return &e.Suite }),
		column.TextField("title", func(e *Entry) *string { return &e.Title }),
		column.TextField("tags", func(e *Entry) *string { return &e.TagLines }),
	}
}

// DetailSchema is the layout of a details file.
func DetailSchema() column.Schema[DetailRow] {
	return column.Schema[DetailRow]{
		column.IntField("test", func(d *DetailRow) *int32 { return &d.Test }),
		column.IntField("run", func(d *DetailRow) *int32 { return &d.Run }),
		column.IntField("nth", func(d *DetailRow) *int32 { return &d.Nth }),
		column.IntField("attempt", func(d *DetailRow) *int32 { return &d.Attempt }),
		column.TextField("outcome", func(d *DetailRow) *string { return &d.Outcome }),
		column.IntField("duration_ms", func(d *DetailRow) *int32 { return &d.DurationMs }),
		column.IntField("job_attempt", func(d *DetailRow) *int { return &d.JobAttempt }),
		column.TextField("message", func(d *DetailRow) *string { return &d.Message }),
		column.TextField("stack", func(d *DetailRow) *string { return &d.Stack }),
		column.IntField("message_at", func(d *DetailRow) *int32 { return &d.MessageAt }),
		column.TextField("file", func(d *DetailRow) *string { return &d.File }),
		column.IntField("line", func(d *DetailRow) *int { return &d.Line }),
		column.TextField("page", func(d *DetailRow) *string { return &d.PageJSON }),
	}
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

// parseStored reads JSON that testlore wrote into a file whose hash has been checked.
func parseStored[V any](text string, into *V) {
	if text != "" {
		_ = json.Unmarshal([]byte(text), into) // the hash vouches for it
	}
}
