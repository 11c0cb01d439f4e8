// Package format1 reads the JSON in which format 1 described a run's jobs and a result's attempts.
// Sites of that format hold it, and so do the CTRF files that were exported from them.
package format1

import (
	"slices"

	"github.com/testlore/testlore/app/model"
)

// Label is a run's label. Its keys were the names of its fields.
type Label struct {
	Key, Stream, Name, Spec                          string
	Commit, Branch, Message, PullRequest, Repository string
	Dirty                                            model.Dirty
}

// Current gives the label in today's model.
func (l *Label) Current() model.Label {
	return model.Label{Key: l.Key, Stream: l.Stream, Name: l.Name, Spec: l.Spec, Git: model.Git{
		Commit: l.Commit, Branch: l.Branch, Message: l.Message, PullRequest: l.PullRequest, Repository: l.Repository,
		Dirty: l.Dirty,
	}}
}

// Origin is how a run came about. It had one tool, recipe and list of links for all its jobs.
type Origin struct {
	Tool        string       `json:"tool"`
	ToolVersion string       `json:"tool_version"`
	Recipe      model.Recipe `json:"recipe"`
	Links       []model.Link `json:"links"`
	Parts       []part       `json:"parts"`
}

// part is a job. All its keys but these two are those of today.
type part struct {
	model.Job
	JobName string        `json:"job"`
	Broken  []model.Input `json:"broken"`
}

// Jobs gives the run's jobs.
// The tool and recipe were those of the first, and are credited to others only in its format.
func (o *Origin) Jobs() []model.Job {
	jobs := make([]model.Job, len(o.Parts))
	for i, part := range o.Parts {
		job := part.Job
		job.Name = part.JobName
		job.Unread = part.Broken
		if job.Format == o.Parts[0].Format {
			job.Tool = o.Tool
			job.ToolVersion = o.ToolVersion
			job.Recipe = o.Recipe
		}
		if i == 0 {
			job.Links = o.Links
		}
		jobs[i] = job
	}
	return jobs
}

// Detail is the last attempt of a result, with the earlier ones.
type Detail struct {
	Message, Stack, File string
	Line                 int
	Earlier              []attempt
	Page                 *model.Page
}

type attempt struct {
	model.Attempt
	JobAttempt int `json:"job_attempt"`
}

// Attempts gives the attempts of a result that belongs to jobs[own].
func (d *Detail) Attempts(jobs []model.Job, own int) (attempts []model.Attempt) {
	for _, earlier := range d.Earlier {
		earlier.SupersededJob = JobOfAttempt(jobs, own, earlier.JobAttempt) + 1
		attempts = append(attempts, earlier.Attempt)
	}
	last := model.Attempt{Error: model.Error{Message: d.Message, Stack: d.Stack, File: d.File, Line: d.Line}, Page: d.Page}
	return append(attempts, last)
}

// JobOfAttempt finds the earlier execution of jobs[own] that has an attempt number, or gives model.Unknown.
func JobOfAttempt(jobs []model.Job, own, number int) int {
	return slices.IndexFunc(jobs, func(job model.Job) bool {
		return job.Superseded && job.SameName(&jobs[own]) && max(job.Attempt, 1) == number
	})
}
