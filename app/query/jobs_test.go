package query_test

import (
	"testing"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
)

func TestJobNameCountsAttempts(t *testing.T) {
	for name, c := range map[string]struct {
		jobs []model.Job
		want string
	}{
		"numbered by job id":          {[]model.Job{{Attempt: 9001, Superseded: true}, {Attempt: 9500}}, "attempt 2"},
		"one that was not superseded": {[]model.Job{{Attempt: 1}, {Attempt: 2}}, "attempt 2"},
		"two commands in each": {
			[]model.Job{{Attempt: 1, Superseded: true}, {Attempt: 1, Superseded: true}, {Attempt: 2}}, "attempt 2",
		},
		"without numbers": {[]model.Job{{StartedAt: 1, Superseded: true}, {StartedAt: 2}}, "attempt 2"},
		"another job's":   {[]model.Job{{Name: "web", Attempt: 1, Superseded: true}, {Attempt: 2}}, ""},
	} {
		got := query.JobName(c.jobs, &c.jobs[len(c.jobs)-1])
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
