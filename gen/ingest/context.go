package ingest

import (
	"cmp"
	"strings"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/assemble"
)

const (
	// DefaultStream holds the runs that nothing assigns to another.
	DefaultStream = "default"

	clockSkew = time.Minute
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
	started := c.options.Started
	if !started.IsZero() {
		return started.Add(time.Duration(max(r.Job().DurationMs, 0))*time.Millisecond + clockSkew)
	}
	end := time.UnixMilli(assemble.EndOf(r)).Add(clockSkew)
	if !r.Zoneless {
		return end
	}
	return end.Add(assemble.WidestZone)
}

// committedAt is when the commit under test was made. It is zero if that is unknown, or in the future by its
// author's clock: no results would then be of this commit.
func (c *runContext) committedAt() time.Time {
	head := c.checkout.head()
	committed := cmp.Or(head.CommittedAt, c.ci.Git.CommittedAt)
	if !model.SameCommit(head.Commit, c.ci.Git.Commit) { // a job that only publishes has something else checked out
		committed = cmp.Or(c.ci.Git.CommittedAt, committed)
	}
	if committed == 0 || committed > time.Now().UnixMilli() {
		return time.Time{}
	}
	return time.UnixMilli(committed)
}

// predates reports whether a report's tests ended before the commit under test was made.
func (c *runContext) predates(r *archive.Report) bool { return c.endOf(r).Before(c.committedAt()) }

// isCurrent reports whether the results can be of the commit under test.
func (c *runContext) isCurrent(r *archive.Report) bool {
	if c.committedAt().IsZero() {
		return time.Since(c.endOf(r)) < longestWait
	}
	return !c.predates(r)
}

// inPipeline reports whether the results can be of the pipeline that is calling.
func (c *runContext) inPipeline(r *archive.Report) bool {
	if !c.inCI || r.OtherCommit(&c.ci.Git) {
		return false
	}
	isOldArchive := (r.ReportID != "" || r.Build != "") && time.Since(c.endOf(r)) >= longestWait
	return c.isCurrent(r) && !isOldArchive
}

// complete fills in what the report does not say, from the CI and then from git.
// mayBeCurrent says that its run can be that of the pipeline that is calling.
func (c *runContext) complete(record *model.Record, r *archive.Report, mayBeCurrent bool) {
	record.Commit = cmp.Or(c.options.Commit, record.Commit)
	record.Branch = cmp.Or(c.options.Branch, record.Branch)
	if !c.inCI && c.checkout.root == "" || !c.isCurrent(r) {
		return
	}
	if c.inPipeline(r) {
		c.fromCI(record, r, mayBeCurrent)
	}
	c.fromCheckout(&record.Git)
}

func (c *runContext) fromCI(record *model.Record, r *archive.Report, mayBeCurrent bool) {
	record.Fill(c.ci.Git)
	ci := &c.ci
	ranHere := !ci.Triggered.IsZero() && !r.Job().Undated && r.Job().StartedAt > ci.Triggered.UnixMilli()
	if ci.Own != nil && ranHere {
		ci = ci.Own
	}
	job := &record.Jobs[0]
	isRecent := time.Since(c.endOf(r)) < assemble.LongestPipeline
	takesKey := mayBeCurrent && ci.RunKey != ""
	// A run that keeps its own id must be found again by any later job, so it takes no job name or stream.
	if record.Stream == "" && (takesKey || record.Key == "") {
		record.Stream = ci.Stream
		record.StreamFromCI = true
	}
	switch {
	case takesKey:
		record.Key = ci.RunKey
		record.KeySource = model.KeyShared
		record.Name = cmp.Or(record.Name, ci.RunName)
		job.Name = c.jobName(ci, job)
		job.Attempt = ci.Attempt
	case record.Key == "" && c.options.Each:
		return
	case record.Key == "":
		// An earlier run in the same folder may be another job of a matrix, so the pipeline answers for it.
		job.Caller = c.ci.Caller
		job.Pipeline = ci.RunKey
		return
	case record.KeySource == model.KeyShared && isRecent:
		job.Attempt = ci.Attempt
	}
	if takesKey || isRecent {
		job.URL = cmp.Or(job.URL, ci.URL)
		job.Caller = c.ci.Caller
	}
	if isRecent && (record.Key != ci.RunKey || c.options.RunID != "") {
		job.Pipeline = ci.RunKey
	}
}

// jobName adds the CI's name for the job to any that the file gives. Parallel copies differ by shard, or else by node.
func (c *runContext) jobName(ci *CI, job *model.Job) string {
	name := strings.TrimSpace(ci.Job + " " + job.Name)
	if job.Shards == 0 && c.options.Shards == 0 {
		name = strings.TrimSpace(name + " " + ci.Node)
	}
	return name
}

func (c *runContext) fromCheckout(git *model.Git) {
	head := c.checkout.head()
	switch {
	case git.Tested == "":
	case model.SameCommit(head.Commit, git.Commit): // the job chose the pull request's head over its merge
		git.Tested = ""
	case model.SameCommit(head.Parent, git.Tested): // the CI named the base, and the job checked out a merge into it
		git.Tested = head.Commit
		head.Branch = ""
	case model.SameCommit(head.Commit, git.Tested): // a merge is on no branch
		head.Branch = ""
	}
	if !git.OtherCommit(&head) {
		head.Dirty = c.checkout.dirty()
	}
	head.Repository = c.checkout.repository()
	git.Fill(head)
}
