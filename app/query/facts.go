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
func (s *Summary) Facts(origin *model.Origin, zone table.Zone) []Fact {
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
	if ended := EndOf(origin); ended != model.Unknown {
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
	add("Tool", strings.TrimSpace(origin.Tool+" "+origin.ToolVersion), "")
	recipe := origin.Recipe
	add("Requested as", strings.Join(slices.DeleteFunc([]string{recipe.Script, recipe.Mode, recipe.Options}, func(s string) bool { return s == "" }), " · "), "")
	if planned := PlannedOf(origin); planned != model.Unknown {
		add("Planned tests", table.FormatCount(planned), "")
	}
	if code := ExitCodeOf(origin); code != nil {
		add("Exit code", strconv.Itoa(*code), "")
	}
	add("Counts", string(s.CountsState), "")
	add("Details", s.detailsInWords(), "")
	var jobs []string
	for _, part := range origin.Parts {
		if IsWebAddress(part.URL) && !slices.Contains(jobs, part.URL) {
			jobs = append(jobs, part.URL)
			add("CI job", cmp.Or(PartName(origin.Parts, &part), "open"), part.URL)
		}
	}
	for _, link := range origin.Links {
		add("Link", link.Name, link.URL)
	}
	return facts
}

func (s *Summary) detailsInWords() string {
	if s.DetailsState == model.Unavailable {
		return "unavailable: the source has no results for single tests"
	}
	return string(s.DetailsState) + ", " + table.Plural(s.Results, "result") + " stored"
}

// Problems are what kept a run from being whole, and errors outside its tests.
func Problems(origin *model.Origin) []string {
	var problems []string
	if missing := model.MissingShards(origin.Parts); len(missing) > 0 {
		problems = append(problems, "Missing "+table.Plural(len(missing), "shard")+": "+table.FirstLine(strings.Join(missing, ", ")))
	}
	for _, part := range origin.Parts {
		if part.Superseded {
			continue
		}
		for _, input := range part.Broken {
			problems = append(problems, "Could not read "+input.Name+". Add the repaired file to complete the run.")
		}
		if part.Problem != "" {
			problems = append(problems, part.Problem)
		}
	}
	return problems
}

// PartName is a part's job, shard and attempt. It is "" for an only part without them.
func PartName(parts []model.Part, part *model.Part) string {
	name := part.Job
	if part.Shard > 0 {
		name += " shard " + part.ShardName()
	}
	attempt := 1 // some CIs number attempts by job id, so count them
	for _, other := range parts {
		if other.Job == part.Job && other.Shard == part.Shard && other.Attempt < part.Attempt && other.Superseded {
			attempt++
		}
	}
	if attempt > 1 {
		name += fmt.Sprintf(" attempt %d", attempt)
	}
	if part.Superseded {
		name += " (superseded)"
	}
	return strings.TrimSpace(name)
}

// EndOf is when the last part ended, in Unix ms, or model.Unknown.
func EndOf(origin *model.Origin) int64 {
	end := int64(model.Unknown)
	for _, part := range origin.Parts {
		if part.DurationMs < 0 {
			return model.Unknown
		}
		end = max(end, part.StartedAt+part.DurationMs)
	}
	return end
}

// PlannedOf is how many tests the run meant to run, or model.Unknown.
func PlannedOf(origin *model.Origin) int {
	planned := 0
	for _, part := range origin.Parts {
		if !part.Superseded && part.Planned == nil {
			return model.Unknown
		} else if !part.Superseded {
			planned += *part.Planned
		}
	}
	return planned
}

// ExitCodeOf is the first exit code that is not zero, else zero, or nil if none is known.
func ExitCodeOf(origin *model.Origin) (code *int) {
	for _, part := range origin.Parts {
		if !part.Superseded && part.ExitCode != nil && (code == nil || *code == 0) {
			code = part.ExitCode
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

// PartsTable lists what each job gave to a run.
func PartsTable(parts []model.Part) *table.Table {
	positive := func(key string, n func(*model.Part) int) table.Column {
		return table.CountColumn(key, key, func(row int) int { return cmp.Or(n(&parts[row]), model.Unknown) }).Only(table.InData)
	}
	return &table.Table{Noun: "part", Rows: len(parts), Columns: []table.Column{
		table.TextColumn("name", "Part", func(row int) string { return cmp.Or(PartName(parts, &parts[row]), "part "+strconv.Itoa(row+1)) }),
		table.TextColumn("job", "Job", func(row int) string { return parts[row].Job }).Only(table.InData),
		positive("shard", func(p *model.Part) int { return p.Shard }),
		positive("shards", func(p *model.Part) int { return p.Shards }),
		positive("attempt", func(p *model.Part) int { return p.Attempt }),
		table.TextColumn("format", "Format", func(row int) string { return parts[row].Format }).IfAny(),
		table.NumberColumn("started_at", "Started", table.KindTime, func(row int) float64 { return float64(parts[row].StartedAt) }),
		table.NumberColumn("duration_ms", "Duration", table.KindDuration, func(row int) float64 { return table.Known(parts[row].DurationMs) }),
		table.NumberColumn("superseded", "Superseded", table.KindBool, func(row int) float64 { return table.BoolNumber(parts[row].Superseded) }).Only(table.InData),
		table.TextColumn("url", "CI job", func(row int) string { return parts[row].URL }).Only(table.InData),
		table.TextColumn("problem", "Error outside the tests", func(row int) string { return parts[row].Problem }).IfAny().
			Showing(func(row int) string { return table.FirstLine(parts[row].Problem) }),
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
