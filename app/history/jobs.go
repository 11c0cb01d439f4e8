package history

import (
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history/column"
	"github.com/testlore/testlore/app/model"
)

// JobRow is a stored job. Those of one run follow each other, in the order that its results refer to.
type JobRow struct {
	Run int32
	model.Job
}

// JobRowsOf lists the jobs of some runs.
func JobRowsOf(runs []model.Run) (rows []JobRow) {
	for i := range runs {
		for _, job := range runs[i].Jobs {
			rows = append(rows, JobRow{runs[i].Number, job})
		}
	}
	return rows
}

// JobSchema is the layout of a jobs file. Most jobs fill few of its columns.
func JobSchema() column.Schema[JobRow] {
	schema := column.Schema[JobRow]{
		column.IntField("run", func(j *JobRow) *int32 { return &j.Run }),
		column.TextField("name", func(j *JobRow) *string { return &j.Name }),
		column.FlagField("named", func(j *JobRow) *bool { return &j.Named }),
		column.PositiveField("shard", func(j *JobRow) *int { return &j.Shard }),
		column.PositiveField("shards", func(j *JobRow) *int { return &j.Shards }),
		column.PositiveField("attempt", func(j *JobRow) *int { return &j.Attempt }),
		column.FlagField("superseded", func(j *JobRow) *bool { return &j.Superseded }),
		column.TextField("pipeline", func(j *JobRow) *string { return &j.Pipeline }),
		column.TextField("caller", func(j *JobRow) *string { return &j.Caller }),
		column.TextField("url", func(j *JobRow) *string { return &j.URL }),
		listField("links", func(j *JobRow) *[]model.Link { return &j.Links }),
		column.TextField("tool", func(j *JobRow) *string { return &j.Tool }),
		column.TextField("tool_version", func(j *JobRow) *string { return &j.ToolVersion }),
		column.TextField("command", func(j *JobRow) *string { return &j.Recipe.Command }),
		column.TextField("script", func(j *JobRow) *string { return &j.Recipe.Script }),
		column.TextField("mode", func(j *JobRow) *string { return &j.Recipe.Mode }),
		column.TextField("options", func(j *JobRow) *string { return &j.Recipe.Options }),
		column.TextField("folder", func(j *JobRow) *string { return &j.Folder }),
		column.IntField("started_at", func(j *JobRow) *int64 { return &j.StartedAt }).AsTime(),
		column.IntField("duration_ms", func(j *JobRow) *int64 { return &j.DurationMs }),
		column.PositiveField("written_at", func(j *JobRow) *int64 { return &j.WrittenAt }).AsTime(),
		column.FlagField("undated", func(j *JobRow) *bool { return &j.Undated }),
		column.PositiveField("workers", func(j *JobRow) *int { return &j.Workers }),
		optionalField("planned", func(j *JobRow) **int { return &j.Planned }),
		optionalField("exit_code", func(j *JobRow) **int { return &j.ExitCode }),
		column.TextField("verdict", func(j *JobRow) *model.Verdict { return &j.Verdict }),
		column.TextField("problem", func(j *JobRow) *string { return &j.Problem }),
		column.TextField("cleared", func(j *JobRow) *string { return &j.Cleared }),
		column.TextField("counts_state", func(j *JobRow) *model.Completeness { return &j.CountsState }),
		column.TextField("details_state", func(j *JobRow) *model.Completeness { return &j.DetailsState }),
		column.ComputedText("omitted",
			func(j *JobRow) string { return model.OmissionNames[int(j.Omitted)%len(model.OmissionNames)] },
			func(j *JobRow, name string) {
				j.Omitted = model.Omission(max(slices.Index(model.OmissionNames[:], name), 0))
			}),
		column.TextField("format", func(j *JobRow) *string { return &j.Format }),
		column.TextField("digest", func(j *JobRow) *string { return &j.Digest }),
		column.ComputedText("absorbed",
			func(j *JobRow) string { return strings.Join(j.Absorbed, " ") },
			func(j *JobRow, digests string) { j.Absorbed = strings.Fields(digests) }),
		listField("unread", func(j *JobRow) *[]model.Input { return &j.Unread }),
	}
	for _, count := range countColumns {
		schema = append(schema, ownCountField(count.name, count.at))
	}
	schema = append(schema, stepFields(func(j *JobRow) *model.Steps { return &j.Steps })...)
	return column.Sparse(schema...)
}

func listField[V any](name string, at func(*JobRow) *[]V) column.Field[JobRow] {
	get := func(j *JobRow) string { return listJSON(*at(j)) }
	return column.ComputedText(name, get, func(j *JobRow, text string) { parseList(text, at(j)) })
}

// optionalField is a 32-bit number that may be nil. It is stored without a sign, as Windows reports exit codes.
func optionalField(name string, at func(*JobRow) **int) column.Field[JobRow] {
	get := func(j *JobRow) int64 {
		if *at(j) == nil {
			return column.Null
		}
		return int64(uint32(**at(j)))
	}
	set := func(j *JobRow, number int64) {
		if number != column.Null {
			*at(j) = new(int(int32(number)))
		}
	}
	return column.ComputedField(name, get, set)
}

// ownCountField is one of the counts that a source gave in place of results.
func ownCountField(name string, at func(*model.Counts) *int) column.Field[JobRow] {
	get := func(j *JobRow) int64 {
		if j.Counts == nil {
			return column.Null
		}
		return int64(*at(j.Counts))
	}
	set := func(j *JobRow, count int64) {
		if count == column.Null {
			return
		}
		if j.Counts == nil {
			j.Counts = new(model.UnknownCounts())
		}
		*at(j.Counts) = int(count)
	}
	return column.ComputedField(name, get, set)
}
