package post_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/testlore/testlore/gen/internal/posttest"
	"github.com/testlore/testlore/gen/post"
)

func pullRequestAt(service *posttest.Service) *post.PullRequest {
	return &post.PullRequest{API: service.URL, Token: posttest.Token, Repository: "acme/shop", Number: "7"}
}

func keep(t *testing.T, service *posttest.Service, text string, updatedAt int64) {
	t.Helper()
	err := pullRequestAt(service).KeepComment(t.Context(), text, updatedAt)
	if err != nil {
		t.Error(err)
	}
}

func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice that the client has left
	<-r.Context().Done()
}

func TestCommentIsFoundAmongManyPages(t *testing.T) {
	const quote = "<!-- testlore 1 -->\na person's copy"
	service := posttest.New(t)
	service.Say(quote)
	for range 249 {
		service.Say("Looks good.")
	}
	keep(t, service, "first", 1)
	keep(t, service, strings.Repeat("x", post.MaxCommentBytes), 2)
	keep(t, service, "newest", 4)
	keep(t, service, "from a job that read the history earlier", 3)
	comments := service.Comments()
	if len(comments) != 251 || comments[0].Body != quote || !strings.HasSuffix(comments[250].Body, "\nnewest") {
		t.Errorf("%d comments, from %q to %q", len(comments), comments[0].Body, comments[len(comments)-1].Body)
	}
}

func TestJobsThatEndTogetherLeaveOneComment(t *testing.T) {
	service := posttest.New(t)
	var jobs sync.WaitGroup
	for job := range 6 {
		jobs.Go(func() { keep(t, service, fmt.Sprint("job ", job), int64(job)) })
	}
	jobs.Wait()
	if comments := service.Comments(); len(comments) != 1 {
		t.Errorf("the comments are %v", comments)
	}
}

func TestRefusalsAreExplainedWithoutTheAddress(t *testing.T) {
	inAnHour := strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10)
	briefly := posttest.Refusal(http.StatusTooManyRequests, "", "Retry-After", "0")
	hourly := posttest.Refusal(http.StatusForbidden, "", "X-Ratelimit-Remaining", "0", "X-Ratelimit-Reset", inAnHour)
	redirect := posttest.Refusal(http.StatusTemporaryRedirect, "", "Location", "/hook/other")
	for name, c := range map[string]struct {
		faults          []http.HandlerFunc
		github, webhook string
	}{
		"a short limit":   {faults: []http.HandlerFunc{briefly, briefly}},
		"a lasting limit": {[]http.HandlerFunc{briefly, briefly, briefly}, "rate limit", "rate limit"},
		"an hourly limit": {[]http.HandlerFunc{hourly}, "rate limit", "rate limit"},
		"no right":        {[]http.HandlerFunc{posttest.Refusal(403, "/hook/secret")}, "pull-requests: write", "(403)"},
		"a redirect":      {[]http.HandlerFunc{redirect}, "307", "(307)"},
		"a hang":          {[]http.HandlerFunc{hang}, "did not answer", "did not answer"},
	} {
		t.Run(name, func(t *testing.T) {
			service := posttest.New(t)
			pull := pullRequestAt(service)
			pull.Patience = 2 * time.Second
			check := func(err error, want string, posted int) {
				t.Helper()
				words := fmt.Sprint(err)
				if (err == nil) != (want == "") || !strings.Contains(words, want) || strings.Contains(words, "secret") {
					t.Errorf("the error is %q, and should have %q", words, want)
				}
				if (posted == 1) != (want == "") {
					t.Errorf("%d were posted", posted)
				}
			}
			service.Fail(c.faults...)
			err := pull.KeepComment(t.Context(), "text", 1)
			check(err, c.github, len(service.Comments()))
			service.Fail(c.faults...)
			err = pull.Webhook(t.Context(), service.URL+"/hook/secret", "text")
			check(err, c.webhook, len(service.TakeMessages()))
		})
	}
}

func TestSlackTextMentionsNobody(t *testing.T) {
	got := post.SlackLink("<!channel> @here & co", "https://example.com/?a=1&b=|")
	want := "<https://example.com/?a=1&amp;b=%7C|&lt;!channel&gt; @\u200bhere &amp; co>"
	if got != want {
		t.Errorf("got %q", got)
	}
}
