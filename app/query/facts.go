package query

import (
	"cmp"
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

// SubjectOf says what a run tested: its pull request's title, or else its commit's first line.
func SubjectOf(run *model.Run) string {
	if run.PullRequestTitle == "" {
		return run.Message
	}
	return "#" + run.PullRequest + " " + run.PullRequestTitle
}

type factList []Fact

// add leaves out what is not known.
func (list *factList) add(label, text, url string) {
	if text != "" {
		*list = append(*list, Fact{label, text, url})
	}
}

// Facts says what is known of a run, in words.
func (s *Summary) Facts(zone table.Zone) []Fact {
	var facts factList
	s.addTimes(&facts, zone)
	facts.add("Stream", s.Stream, "")
	facts.add("Spec", s.Spec, "")
	s.addCode(&facts)
	s.addRunner(&facts)
	facts.add("Counts", string(s.CountsState), "")
	facts.add("Details", s.detailsInWords(), "")
	s.addLinks(&facts)
	return facts
}

func (s *Summary) addTimes(facts *factList, zone table.Zone) {
	second := func(ms int64) string {
		return table.Local(ms, zone).Format("2006-01-02 15:04:05 ") + table.FormatOffset(ms, zone)
	}
	facts.add("Started", second(s.StartedAt), "")
	ended := EndOf(s.Jobs)
	if ended != model.Unknown {
		facts.add("Ended", second(ended), "")
	}
	facts.add("Duration", table.FormatDuration(table.Known(s.DurationMs)), "")
	if s.TestTimeMs != model.Unknown {
		facts.add("Test time", table.FormatDuration(float64(s.TestTimeMs)), "")
	}
	facts.add("Mode", s.Mode(), "")
	facts.add("Time saved", s.TimeSavedText(), "")
}

func (s *Summary) addCode(facts *factList) {
	facts.add("Branch", s.Branch, "")
	facts.add("Commit", CommitOf(s.Run), CommitURL(s.Run))
	if s.Tested != "" {
		merge := &model.Run{Label: model.Label{Git: model.Git{Commit: s.Tested, Repository: s.Repository}}}
		facts.add("Tested", CommitOf(merge), CommitURL(merge))
	}
	facts.add("Message", s.Message, "")
	facts.add("Work tree", [...]string{"", "clean", "had uncommitted changes"}[s.Dirty], "")
	if s.PullRequest != "" {
		facts.add("Pull request", strings.TrimSpace("#"+s.PullRequest+" "+s.PullRequestTitle), PullRequestURL(s.Run))
	}
}

// addRunner leaves to the table of jobs what is true of only some.
func (s *Summary) addRunner(facts *factList) {
	var tools, requests, folders []string
	for i := range s.Jobs {
		job := &s.Jobs[i]
		tools = appendNew(tools, ToolOf(job))
		request := appendNew(appendNew(appendNew(nil, job.Recipe.Script), job.Recipe.Mode), job.Recipe.Options)
		requests = appendNew(requests, strings.Join(request, " · "))
		folders = append(folders, job.Folder)
	}
	facts.add("Tool", strings.Join(tools, ", "), "")
	facts.add("Requested as", strings.Join(requests, ", "), "")
	if len(slices.Compact(folders)) == 1 {
		facts.add("Folder", folders[0], "")
	}
	planned := PlannedOf(s.Jobs)
	if planned != model.Unknown {
		facts.add("Planned tests", table.FormatCount(planned), "")
	}
	code := ExitCodeOf(s.Jobs)
	if code != nil {
		facts.add("Exit code", strconv.Itoa(*code), "")
	}
}

// addLinks names a link's job, unless all jobs have that link.
func (s *Summary) addLinks(facts *factList) {
	var urls []string
	for i := range s.Jobs {
		if IsWebAddress(s.Jobs[i].URL) {
			urls = appendNew(urls, s.Jobs[i].URL)
		}
	}
	switch {
	case len(urls) != 1: // the table of jobs has them
	case len(s.Jobs) == 1:
		facts.add("CI job", cmp.Or(JobLabel(&s.Jobs[0]), "open"), urls[0])
	default:
		facts.add("CI job", "open", urls[0])
	}
	for _, link := range LinksOf(s.Jobs) {
		var owners []string
		for i := range s.Jobs {
			if slices.Contains(s.Jobs[i].Links, link) {
				owners = append(owners, JobName(s.Jobs, &s.Jobs[i]))
			}
		}
		if len(owners) == 1 && len(s.Jobs) > 1 && owners[0] != "" {
			link.Name += " (" + owners[0] + ")"
		}
		facts.add("Link", link.Name, link.URL)
	}
}

func appendNew(texts []string, text string) []string {
	if text == "" || slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}

func (s *Summary) detailsInWords() string {
	if s.DetailsState == model.Unavailable {
		return "unavailable: the source has no results for single tests"
	}
	return string(s.DetailsState) + ", " + table.Plural(s.Results, "result") + " stored"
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
	where := prefixed(", in stream ", policy.Stream) + prefixed(", on branch ", policy.Branch)
	return "keep " + strings.Join(limits, ", and ") + where
}
