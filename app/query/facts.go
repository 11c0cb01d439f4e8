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

// Fact is one line about a run.
type Fact struct {
	Label, Text string
	URL         string // http(s) or relative to the site
}

// Facts says what is known of a run, in words.
func (s *Summary) Facts(zone table.Zone) []Fact {
	var facts []Fact
	add := func(label, text, url string) {
		if text != "" {
			facts = append(facts, Fact{label, text, url})
		}
	}
	second := func(ms int64) string {
		return table.Local(ms, zone).Format("2006-01-02 15:04:05 ") + table.FormatOffset(ms, zone)
	}
	add("Started", second(s.StartedAt), "")
	if ended := EndOf(s.Jobs); ended != model.Unknown {
		add("Ended", second(ended), "")
	}
	add("Duration", table.FormatDuration(table.Known(s.DurationMs)), "")
	if s.TestTimeMs != model.Unknown {
		add("Test time", table.FormatDuration(float64(s.TestTimeMs)), "")
	}
	add("Mode", s.Mode(), "")
	add("Time saved", s.TimeSavedText(), "")
	add("Stream", s.Stream, "")
	add("Spec", s.Spec, "")
	add("Branch", s.Branch, "")
	add("Commit", CommitOf(s.Run), CommitURL(s.Run))
	add("Message", s.Message, "")
	add("Work tree", [...]string{"", "clean", "had uncommitted changes"}[s.Dirty], "")
	if s.PullRequest != "" {
		add("Pull request", "#"+s.PullRequest, PullRequestURL(s.Run))
	}
	var tools, requests []string
	for _, job := range s.Jobs {
		tools = appendNew(tools, strings.TrimSpace(job.Tool+" "+job.ToolVersion))
		request := appendNew(appendNew(appendNew(nil, job.Recipe.Script), job.Recipe.Mode), job.Recipe.Options)
		requests = appendNew(requests, strings.Join(request, " · "))
	}
	add("Tool", strings.Join(tools, ", "), "")
	add("Requested as", strings.Join(requests, ", "), "")
	if planned := PlannedOf(s.Jobs); planned != model.Unknown {
		add("Planned tests", table.FormatCount(planned), "")
	}
	if code := ExitCodeOf(s.Jobs); code != nil {
		add("Exit code", strconv.Itoa(*code), "")
	}
	add("Counts", string(s.CountsState), "")
	add("Details", s.detailsInWords(), "")
	var urls []string
	for _, job := range s.Jobs {
		if IsWebAddress(job.URL) && !slices.Contains(urls, job.URL) {
			urls = append(urls, job.URL)
			add("CI job", cmp.Or(JobName(s.Jobs, &job), "open"), job.URL)
		}
	}
	for _, link := range LinksOf(s.Jobs) {
		add("Link", link.Name, link.URL)
	}
	return facts
}

func appendNew(texts []string, text string) []string {
	if text == "" || slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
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

func (s *Summary) detailsInWords() string {
	if s.DetailsState == model.Unavailable {
		return "unavailable: the source has no results for single tests"
	}
	return string(s.DetailsState) + ", " + table.Plural(s.Results, "result") + " stored"
}

// Problems are what kept a run from being whole, and errors outside its tests.
func Problems(jobs []model.Job) []string {
	var problems []string
	if missing := model.MissingShards(jobs); len(missing) > 0 {
		problems = append(problems, "Missing "+table.Plural(len(missing), "shard")+": "+table.FirstLine(strings.Join(missing, ", ")))
	}
	for _, job := range jobs {
		if job.Superseded {
			continue
		}
		for _, input := range job.Unread {
			problems = append(problems, "Could not read "+input.Name+". Add the repaired file to complete the run.")
		}
		if job.Problem != "" {
			problems = append(problems, job.Problem)
		}
	}
	return problems
}

// JobName is a job's name, shard and attempt. It is "" for an only job without them.
func JobName(jobs []model.Job, job *model.Job) string {
	name := job.Name
	if job.Shard > 0 {
		name += " shard " + job.ShardName()
	}
	attempt := 1 // some CIs number attempts by job id, so count them
	for _, other := range jobs {
		if other.Name == job.Name && other.Shard == job.Shard && other.Attempt < job.Attempt && other.Superseded {
			attempt++
		}
	}
	if attempt > 1 {
		name += fmt.Sprintf(" attempt %d", attempt)
	}
	if job.Superseded {
		name += " (superseded)"
	}
	return strings.TrimSpace(name)
}

// EndOf is when the last job ended, in Unix ms, or model.Unknown.
func EndOf(jobs []model.Job) int64 {
	end := int64(model.Unknown)
	for _, job := range jobs {
		if job.DurationMs < 0 {
			return model.Unknown
		}
		end = max(end, job.StartedAt+job.DurationMs)
	}
	return end
}

// PlannedOf is how many tests the run meant to run, or model.Unknown.
func PlannedOf(jobs []model.Job) int {
	planned := 0
	for _, job := range jobs {
		if !job.Superseded && job.Planned == nil {
			return model.Unknown
		} else if !job.Superseded {
			planned += *job.Planned
		}
	}
	return planned
}

// ExitCodeOf is the first exit code that is not zero, else zero, or nil if none is known.
func ExitCodeOf(jobs []model.Job) (code *int) {
	for _, job := range jobs {
		if !job.Superseded && job.ExitCode != nil && (code == nil || *code == 0) {
			code = job.ExitCode
		}
	}
	return code
}

// CountWords is "54 passed (2 flaky), 8 failed, 4 skipped".
func CountWords(c model.Counts) string {
	if c.Total <= 0 {
		return table.Either(c.Total == 0, "no tests", "counts unknown")
	}
	var words []string
	add := func(n int, what string, within int, which string) {
		if n > 0 && within > 0 {
			what += " (" + table.FormatCount(within) + " " + which + ")"
		}
		if n > 0 {
			words = append(words, table.FormatCount(n)+" "+what)
		}
	}
	add(c.Passed, "passed", c.Flaky, "flaky")
	add(c.Failed, "failed", c.Errors, "by an exception")
	add(c.TimedOut, "timed out", 0, "")
	add(c.Interrupted, "interrupted", 0, "")
	add(c.Skipped, "skipped", 0, "")
	return cmp.Or(strings.Join(words, ", "), table.Plural(c.Total, "test"))
}

// JobsTable lists what each job gave to a run.
func JobsTable(jobs []model.Job) *table.Table {
	positive := func(key string, n func(*model.Job) int) table.Column {
		return table.CountColumn(key, key, func(row int) int { return cmp.Or(n(&jobs[row]), model.Unknown) }).Only(table.InData)
	}
	return &table.Table{Noun: "job", Rows: len(jobs), Columns: []table.Column{
		table.TextColumn("name", "Job", func(row int) string { return cmp.Or(JobName(jobs, &jobs[row]), "part "+strconv.Itoa(row+1)) }),
		table.TextColumn("job", "Job", func(row int) string { return jobs[row].Name }).Only(table.InData),
		positive("shard", func(p *model.Job) int { return p.Shard }),
		positive("shards", func(p *model.Job) int { return p.Shards }),
		positive("attempt", func(p *model.Job) int { return p.Attempt }),
		table.TextColumn("format", "Format", func(row int) string { return jobs[row].Format }).IfAny(),
		table.NumberColumn("started_at", "Started", table.KindTime, func(row int) float64 { return float64(jobs[row].StartedAt) }),
		table.NumberColumn("duration_ms", "Duration", table.KindDuration, func(row int) float64 { return table.Known(jobs[row].DurationMs) }),
		table.NumberColumn("superseded", "Superseded", table.KindBool, func(row int) float64 { return table.BoolNumber(jobs[row].Superseded) }).Only(table.InData),
		table.TextColumn("url", "CI job", func(row int) string { return jobs[row].URL }).Only(table.InData),
		table.TextColumn("problem", "Error outside the tests", func(row int) string { return jobs[row].Problem }).IfAny().
			Showing(func(row int) string { return table.FirstLine(jobs[row].Problem) }),
	}}
}

// PolicyWords describes a retention policy, which may be nil.
func PolicyWords(policy *history.Retention) string {
	if policy == nil {
		return "keep every run"
	}
	var limits []string
	if policy.Days > 0 {
		limits = append(limits, "the last "+table.Plural(policy.Days, "day"))
	}
	if policy.Keep > 0 {
		limits = append(limits, "at most "+table.Plural(policy.Keep, "run")+" of each stream and branch")
	}
	return "keep " + strings.Join(limits, ", and ") + prefixed(", in stream ", policy.Stream) + prefixed(", on branch ", policy.Branch)
}
