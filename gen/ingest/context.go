package ingest

import (
	"cmp"
	"strings"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
)

const (
	// DefaultStream holds the runs that nothing assigns to another.
	DefaultStream = "default"

	// widestZone is how far a time without a zone can be from UTC.
	widestZone = 14 * time.Hour
	clockSkew  = time.Minute
	// longestPipeline is how old a run that names itself can be and still be this pipeline's.
	longestPipeline = 6 * time.Hour
	// longestWait is how old other results can be, where a commit does not settle it.
	longestWait = 72 * time.Hour
)

// runContext is what the CI and the checkout know.
type runContext struct {
	options   *Options
	ci        CI
	inCI      bool
	checkout  *checkout
	workspace *workspace
}

func newRunContext(o *Options) *runContext {
	c := &runContext{options: o, checkout: inspectCheckout(o.Dir, o.Environ)}
	c.ci, c.inCI = DetectCI(o.Environ)
	c.workspace = newWorkspace(o.Dir, environment(o.Environ), c.checkout.root, c.ci.Workspace)
	return c
}

func (c *runContext) close() { c.checkout.close() }

// endOf is the latest time at which a report's tests can have ended.
func (c *runContext) endOf(r *archive.Report) time.Time {
	if started := c.options.Started; !started.IsZero() {
		return started.Add(time.Duration(max(r.Part().DurationMs, 0))*time.Millisecond + clockSkew)
	}
	end := time.UnixMilli(endOf(r)).Add(clockSkew)
	if !r.Zoneless {
		return end
	}
	return end.Add(widestZone)
}

// isCurrent reports whether the results can be of the checked-out commit.
func (c *runContext) isCurrent(r *archive.Report) bool {
	head := c.checkout.head()
	committed := cmp.Or(head.committed, c.ci.Committed)
	if !c.ci.Committed.IsZero() && !model.SameCommit(head.Commit, c.ci.Git.Commit) { // a job that only publishes has something else checked out
		committed = c.ci.Committed
	}
	if committed.IsZero() {
		return time.Since(c.endOf(r)) < longestWait
	}
	return !c.endOf(r).Before(committed)
}

// inPipeline reports whether the results can be of the pipeline that is calling.
func (c *runContext) inPipeline(r *archive.Report) bool {
	otherCommit := r.Commit != "" && c.ci.Git.Commit != "" && !model.SameCommit(r.Commit, c.ci.Git.Commit) && !model.SameCommit(r.Commit, c.ci.MergeCommit)
	return c.inCI && !otherCommit && c.isCurrent(r) && (!namesItself(r) || time.Since(c.endOf(r)) < longestWait)
}

// complete fills in what the report does not say, from the CI and then from git.
func (c *runContext) complete(record *model.Record, r *archive.Report, mayBeCurrent bool) {
	record.Commit, record.Branch = cmp.Or(c.options.Commit, record.Commit), cmp.Or(c.options.Branch, record.Branch)
	if (c.inCI || c.checkout.root != "") && c.isCurrent(r) {
		if c.inPipeline(r) {
			c.fromCI(record, r, mayBeCurrent)
		}
		c.fromCheckout(&record.Git)
	}
}

func (c *runContext) fromCI(record *model.Record, r *archive.Report, mayBeCurrent bool) {
	part, isRecent := &record.Parts[0], time.Since(c.endOf(r)) < longestPipeline
	known, ci := c.ci.Git, &c.ci
	if ci.Own != nil && !ci.Triggered.IsZero() && r.Part().StartedAt > ci.Triggered.UnixMilli() {
		ci = ci.Own
	}
	if record.Commit != "" && model.SameCommit(record.Commit, ci.MergeCommit) {
		known.Commit = ""
	}
	if mayBeCurrent || isRecent {
		part.URL = cmp.Or(part.URL, ci.URL)
	}
	// A run that keeps its own id must be found again by any later job, so it takes no job label or stream.
	switch {
	case mayBeCurrent && ci.RunKey != "":
		record.Key, record.KeySource = ci.RunKey, model.KeyShared
		record.Name, record.Stream = cmp.Or(record.Name, ci.RunName), cmp.Or(record.Stream, ci.Stream)
		part.Job, part.Attempt = strings.TrimSpace(ci.Job+" "+part.Job), ci.Attempt
		if part.Shards == 0 && c.options.Shards == 0 && ci.Node != "" {
			part.Job = strings.TrimSpace(part.Job + " " + ci.Node)
		}
	case record.Key == "":
		record.Stream = cmp.Or(record.Stream, ci.Stream)
	case record.KeySource == model.KeyShared && isRecent:
		part.Attempt = ci.Attempt
	}
	if isRecent && (record.Key != ci.RunKey || c.options.RunID != "") {
		part.Pipeline = ci.RunKey
	}
	fillGit(&record.Git, known)
}

func (c *runContext) fromCheckout(git *model.Git) {
	head := c.checkout.head().Git
	// A pull request's job checks out a merge, whose hash and message are on no branch.
	if model.SameCommit(head.Commit, c.ci.MergeCommit) && !model.SameCommit(head.Commit, git.Commit) {
		head.Commit, head.Message, head.Branch = "", "", ""
	}
	if git.Commit == "" || head.Commit == "" || model.SameCommit(git.Commit, head.Commit) {
		head.Dirty = c.checkout.dirty()
	}
	head.Repository = c.checkout.repository()
	fillGit(git, head)
}

// fillGit completes git from a lesser source, unless that describes another commit.
func fillGit(git *model.Git, from model.Git) {
	git.Repository = cmp.Or(git.Repository, from.Repository)
	if git.Commit != "" && from.Commit != "" && !model.SameCommit(git.Commit, from.Commit) {
		return
	}
	if strings.HasSuffix(from.Branch, ":"+git.Branch) { // only the CI knows that it is a fork's
		git.Branch = from.Branch
	}
	git.Commit, git.Branch, git.Dirty = cmp.Or(git.Commit, from.Commit), cmp.Or(git.Branch, from.Branch), cmp.Or(git.Dirty, from.Dirty)
	git.Message, git.PullRequest = cmp.Or(git.Message, from.Message), cmp.Or(git.PullRequest, from.PullRequest)
}
