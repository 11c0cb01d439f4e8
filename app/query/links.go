package query

import (
	"net/url"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// RunRoute is the viewer's page for a run.
func RunRoute(runID string) string { return "/runs/" + url.PathEscape(runID) }

// ResultRoute is the page for one test in one run.
func ResultRoute(runID, testID string) string { return RunRoute(runID) + TestRoute(testID) }

// TestRoute is the page for a test.
func TestRoute(testID string) string { return "/tests/" + testID }

// FileRoute is the page for a file.
func FileRoute(file string) string { return "/files/" + model.FileID(file) }

// SuiteRoute is the page for a suite.
func SuiteRoute(file, suite string) string { return "/suites/" + model.SuiteID(file, suite) }

// ErrorRoute is the page for a group of failures.
func ErrorRoute(signatureID string) string { return "/errors/" + signatureID }

// CompareRoute is the page that compares an earlier run with a later one.
func CompareRoute(a, b string) string {
	return "/compare?a=" + url.QueryEscape(a) + "&b=" + url.QueryEscape(b)
}

// CompareResultsRoute is the page that compares one test's results in two runs.
func CompareResultsRoute(a, b, testID string) string { return CompareRoute(a, b) + "&test=" + testID }

// IsWebAddress reports whether a link is an http(s) address.
func IsWebAddress(link string) bool {
	link = strings.ToLower(link)
	return strings.HasPrefix(link, "https://") || strings.HasPrefix(link, "http://")
}

// forge is how a code host spells its addresses.
type forge struct{ sign, commit, pull, compare, source string }

var forges = [...]forge{
	{"gitlab", "/-/commit/", "/-/merge_requests/", "/-/compare/{a}...{b}", "/-/blob/{commit}/{file}#L{line}"},
	{"bitbucket.org", "/commits/", "/pull-requests/", "/branches/compare/{b}%0D{a}", "/src/{commit}/{file}#lines-{line}"},
	{
		"/_git/", "/commit/", "/pullrequest/", "/branchCompare?baseVersion=GC{a}&targetVersion=GC{b}",
		"?path=/{file}&version=GC{commit}&line={line}&lineEnd={next}&lineStartColumn=1&lineEndColumn=1",
	},
	{"", "/commit/", "/pull/", "/compare/{a}...{b}", "/blob/{commit}/{file}#L{line}"},
}

func forgeLink(run *model.Run, value string, path func(forge) string) string {
	if value == "" || !IsWebAddress(run.Repository) {
		return ""
	}
	repository := strings.TrimSuffix(strings.TrimSuffix(run.Repository, "/"), ".git")
	_, rest, _ := strings.Cut(repository, "://")
	host, _, _ := strings.Cut(rest, "/")
	for _, f := range forges {
		if strings.Contains(host, f.sign) || strings.HasPrefix(f.sign, "/") && strings.Contains(rest, f.sign) {
			return repository + path(f)
		}
	}
	return ""
}

// CommitURL is "" where the repository is not known.
func CommitURL(run *model.Run) string {
	return forgeLink(run, run.Commit, func(f forge) string { return f.commit + url.PathEscape(run.Commit) })
}

// PullRequestURL is "" where the repository is not known.
func PullRequestURL(run *model.Run) string {
	return forgeLink(run, run.PullRequest, func(f forge) string { return f.pull + url.PathEscape(run.PullRequest) })
}

// RangeURL leads to the commits between two runs. It is "" if there are none to show.
func RangeURL(a, b *model.Run) string {
	if a == nil || a.Commit == "" || model.SameCommit(a.Commit, b.Commit) {
		return ""
	}
	return forgeLink(b, b.Commit, func(f forge) string {
		return strings.NewReplacer("{a}", url.PathEscape(a.Commit), "{b}", url.PathEscape(b.Commit)).Replace(f.compare)
	})
}
