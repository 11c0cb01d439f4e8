package query

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// JobLabel is a job's name and shard, which all its attempts share. It is "" for a job without them.
func JobLabel(job *model.Job) string {
	if job.Shard == 0 {
		return job.Name
	}
	return strings.TrimSpace(job.Name + " shard " + job.ShardName())
}

// JobName is JobLabel with the attempt, among the jobs of a run.
func JobName(jobs []model.Job, job *model.Job) string {
	name := JobLabel(job)
	attempt := attemptOf(jobs, job)
	if attempt > 1 {
		name += fmt.Sprintf(" attempt %d", attempt)
	}
	if job.Superseded {
		name += " (superseded)"
	}
	return strings.TrimSpace(name)
}

// attemptOf counts a job's attempts up to this one, since some CIs number them by job id.
// An attempt may have run several commands, or have been followed by one that repeated none of its tests.
func attemptOf(jobs []model.Job, job *model.Job) int {
	earlierNumbers := map[int]bool{}
	repeats := 0 // for jobs without a number
	for i := range jobs {
		other := &jobs[i]
		switch {
		case !other.SameName(job) || other.Attempt > job.Attempt:
		case other.Attempt < job.Attempt:
			earlierNumbers[other.Attempt] = true
		case other.Superseded && other.StartedAt < job.StartedAt:
			repeats++
		}
	}
	if job.Attempt > 0 {
		return len(earlierNumbers) + 1
	}
	return repeats + 1
}

// JobIs reports whether a name that a user gave means a job. It may leave out what tells copies of
// one job apart: a matrix's values, the system, the number of a parallel copy, or a project.
func JobIs(run *model.Run, job *model.Job, name string) bool {
	rest, ok := strings.CutPrefix(JobLabel(job), name)
	if !ok || rest == "" {
		return ok
	}
	if strings.HasPrefix(rest, " (") || strings.HasPrefix(rest, ": [") {
		return true
	}
	rest, isNextWord := strings.CutPrefix(rest, " ")
	word, _, _ := strings.Cut(rest, " ")
	isNumber := strings.Trim(word, "0123456789/") == ""
	isKnownWord := slices.Contains([]string{"Linux", "Windows", "macOS", "shard"}, word)
	isProject := func(p model.ProjectTally) bool { return p.Project != "" && strings.HasPrefix(rest+" ", p.Project+" ") }
	return isNextWord && (isNumber || isKnownWord || slices.ContainsFunc(run.Projects(), isProject))
}

// HasJob reports whether a name that a user gave means any job of a run.
func HasJob(run *model.Run, name string) bool {
	for i := range run.Jobs {
		if JobIs(run, &run.Jobs[i], name) {
			return true
		}
	}
	return false
}

// jobNames lists the names of a history's jobs, the most recently used first.
func jobNames(h *history.History) []string {
	var names []string
	seen := map[string]bool{"": true}
	for _, run := range slices.Backward(h.AllRuns) {
		for i := range run.Jobs {
			name := run.Jobs[i].Name
			if !seen[name] {
				seen[name] = true
				names = append(names, name)
			}
		}
	}
	return names
}

// JobColumn names the job of each result.
func JobColumn(result func(row int) *history.Stored) table.Column {
	job := func(row int) *model.Job { return &result(row).Run.Jobs[result(row).Job] }
	label := func(row int) string { return JobLabel(job(row)) }
	url := func(row int) string { return webAddressOf(job(row)) }
	return table.TextColumn("job", "Job", label).Linking(url).Search().IfAny().Needed(table.Useful).Trail()
}

func webAddressOf(job *model.Job) string { return table.Either(IsWebAddress(job.URL), job.URL, "") }

// Problems are what kept a run from being whole, and errors outside its tests.
func Problems(jobs []model.Job) []string {
	problems := MissingShardWords(jobs)
	for i := range jobs {
		job := &jobs[i]
		if job.Superseded {
			continue
		}
		for _, problem := range JobProblems(job) {
			if len(jobs) > 1 && JobLabel(job) != "" {
				problem = "Job " + JobLabel(job) + ": " + problem
			}
			problems = append(problems, problem)
		}
	}
	return problems
}

// MissingShardWords is one sentence, or none if a run has all its shards.
func MissingShardWords(jobs []model.Job) []string {
	missing := model.MissingShards(jobs)
	if len(missing) == 0 {
		return nil
	}
	return []string{"Missing " + table.Plural(len(missing), "shard") + ": " + table.FirstLine(strings.Join(missing, ", "))}
}

// JobProblems are the files that a job could not read, and its error outside the tests.
func JobProblems(job *model.Job) []string {
	var problems []string
	for _, input := range job.Unread {
		problems = append(problems, "Could not read "+input.Name+". Add the repaired file to complete the run.")
	}
	return appendNew(problems, job.Problem)
}

// ToolOf is a job's runner with its version.
func ToolOf(job *model.Job) string { return strings.TrimSpace(job.Tool + " " + job.ToolVersion) }

// SharedByJobs gives the runner and the recipe that all of a run's jobs have. Where they differ it has none.
func SharedByJobs(jobs []model.Job) model.Job {
	first := &jobs[0]
	shared := model.Job{Tool: first.Tool, ToolVersion: first.ToolVersion, Recipe: first.Recipe}
	for i := range jobs {
		if jobs[i].Tool != first.Tool {
			shared.Tool = ""
		}
		if ToolOf(&jobs[i]) != ToolOf(first) {
			shared.ToolVersion = ""
		}
		if jobs[i].Recipe != first.Recipe {
			shared.Recipe = model.Recipe{}
		}
	}
	return shared
}

// LinksOf lists the jobs' links, each once. It is never nil.
func LinksOf(jobs []model.Job) []model.Link {
	links := []model.Link{}
	for i := range jobs {
		for _, link := range jobs[i].Links {
			if !slices.Contains(links, link) {
				links = append(links, link)
			}
		}
	}
	return links
}

// EndOf is when the last job ended, in Unix ms, or model.Unknown.
func EndOf(jobs []model.Job) int64 {
	end := int64(model.Unknown)
	for i := range jobs {
		if jobs[i].DurationMs < 0 {
			return model.Unknown
		}
		end = max(end, jobs[i].EndedAt())
	}
	return end
}

// PlannedOf is how many tests the run meant to run, or model.Unknown.
func PlannedOf(jobs []model.Job) int {
	planned := 0
	for i := range jobs {
		job := &jobs[i]
		switch {
		case job.Superseded:
		case job.Planned == nil:
			return model.Unknown
		default:
			planned += *job.Planned
		}
	}
	return planned
}

// ExitCodeOf is the first exit code that is not zero, else zero, or nil if none is known.
func ExitCodeOf(jobs []model.Job) (code *int) {
	for i := range jobs {
		job := &jobs[i]
		if job.Superseded || job.ExitCode == nil {
			continue
		}
		if code == nil || *code == 0 {
			code = job.ExitCode
		}
	}
	return code
}

// JobsWords is "3 jobs: api, web, e2e".
func JobsWords(jobs []model.Job) string {
	const mostNamed = 6
	var labels []string
	for i := range jobs {
		labels = appendNew(labels, JobLabel(&jobs[i]))
	}
	if len(labels) > mostNamed {
		labels = append(labels[:mostNamed], "and "+table.FormatCount(len(labels)-mostNamed)+" more")
	}
	return strings.TrimSuffix(table.Plural(len(jobs), "job")+": "+strings.Join(labels, ", "), ": ")
}

// JobsTable lists what each job gave to a run.
func JobsTable(jobs []model.Job) *table.Table {
	text := func(key, title string, of func(*model.Job) string) table.Column {
		return table.TextColumn(key, title, func(row int) string { return of(&jobs[row]) }).IfAny()
	}
	positive := func(key string, of func(*model.Job) int) table.Column {
		count := func(row int) int { return cmp.Or(of(&jobs[row]), model.Unknown) }
		return table.CountColumn(key, key, count).Only(table.InData)
	}
	name := func(row int) string { return cmp.Or(JobName(jobs, &jobs[row]), "job "+strconv.Itoa(row+1)) }
	url := func(row int) string { return webAddressOf(&jobs[row]) }
	exitCode := func(row int) float64 {
		if jobs[row].ExitCode == nil {
			return table.Known(model.Unknown)
		}
		return float64(*jobs[row].ExitCode)
	}
	superseded := func(row int) float64 { return table.BoolNumber(jobs[row].Superseded) }
	return &table.Table{Noun: "job", Rows: len(jobs), Columns: []table.Column{
		table.TextColumn("name", "Job", name).InRole(table.RoleName).Linking(url),
		text("job", "Job", func(job *model.Job) string { return job.Name }).Only(table.InData),
		positive("shard", func(job *model.Job) int { return job.Shard }),
		positive("shards", func(job *model.Job) int { return job.Shards }),
		positive("attempt", func(job *model.Job) int { return job.Attempt }),
		text("tool", "Runner", func(job *model.Job) string { return job.Tool }).
			Showing(func(row int) string { return ToolOf(&jobs[row]) }),
		text("tool_version", "Version", func(job *model.Job) string { return job.ToolVersion }).Only(table.InData),
		text("folder", "Folder", func(job *model.Job) string { return job.Folder }),
		text("command", "Command", func(job *model.Job) string { return job.Recipe.Command }).Only(table.InData),
		text("format", "Format", func(job *model.Job) string { return job.Format }).Needed(table.Extra),
		table.TimeColumn("started_at", "Started", func(row int) int64 { return jobs[row].StartedAt }).Needed(table.Minor),
		table.DurationColumn("duration_ms", "Duration", func(row int) int64 { return jobs[row].DurationMs }),
		table.NumberColumn("exit_code", "Exit code", table.KindCount, exitCode).IfAny(),
		table.NumberColumn("superseded", "Superseded", table.KindBool, superseded).Only(table.InData),
		table.TextColumn("url", "CI job", url).Only(table.InTerminal | table.InData).IfAny().Needed(table.Extra),
		text("problem", "Error outside the tests", func(job *model.Job) string { return job.Problem }).Only(table.InData),
	}}
}
