package post

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

// MaxCommentBytes is within GitHub's limit of 65,536 characters, with room for the mark.
const MaxCommentBytes = 65_000

// ErrForbidden means that the token may not comment, as in a pull request from a fork.
var ErrForbidden = errors.New(`the token may not comment; the job needs "permissions: pull-requests: write"`)

// PullRequest is one on GitHub.
type PullRequest struct {
	Client
	API, Token string
	Repository string // owner/name
	Number     string
}

type comment struct {
	ID   int64  `json:"id"`
	Body string `json:"body"`
	User struct {
		Login string `json:"login"`
		Type  string `json:"type"`
	} `json:"user"`
}

// markStart begins testlore's comment. The time of the history that it shows follows.
const markStart = "<!-- testlore "

func (c *comment) shows() int64 {
	digits, _, _ := strings.Cut(strings.TrimPrefix(c.Body, markStart), " ")
	updatedAt, _ := strconv.ParseInt(digits, 10, 64)
	return updatedAt
}

// KeepComment makes a text testlore's one comment, unless that shows a history later than updatedAt.
func (p *PullRequest) KeepComment(ctx context.Context, text string, updatedAt int64) error {
	body := map[string]string{"body": fmt.Sprintf("%s%d -->\n%s", markStart, updatedAt, text)}
	own, err := p.ownComments(ctx)
	if err != nil {
		return err
	}
	if len(own) == 0 {
		if _, err := p.call(ctx, http.MethodPost, p.commentsPath(), body); err != nil {
			return err
		}
		// Another job may have made one at the same moment.
		if own, err = p.ownComments(ctx); err != nil || len(own) == 0 {
			return err
		}
	}
	newest := comment{Body: body["body"]}
	for _, c := range own {
		if c.shows() > newest.shows() {
			newest = c
		}
	}
	if own[0].Body != newest.Body {
		change := map[string]string{"body": newest.Body}
		if _, err := p.call(ctx, http.MethodPatch, p.commentPath(own[0]), change); err != nil {
			return err
		}
	}
	for _, spare := range own[1:] {
		_, _ = p.call(ctx, http.MethodDelete, p.commentPath(spare), nil) // the other job may have deleted it
	}
	return nil
}

func (p *PullRequest) commentsPath() string {
	return "/repos/" + p.Repository + "/issues/" + p.Number + "/comments"
}

func (p *PullRequest) commentPath(c comment) string {
	return fmt.Sprintf("/repos/%s/issues/comments/%d", p.Repository, c.ID)
}

// ownComments are oldest first. A person's comment with the mark counts only if the token is theirs.
func (p *PullRequest) ownComments(ctx context.Context) (own []comment, err error) {
	login := sync.OnceValue(func() string { return p.login(ctx) })
	for page := 1; ; page++ {
		r, err := p.call(ctx, http.MethodGet, fmt.Sprintf("%s?per_page=100&page=%d", p.commentsPath(), page), nil)
		if err != nil {
			return nil, err
		}
		var comments []comment
		if err := json.Unmarshal(r.body, &comments); err != nil {
			return nil, fmt.Errorf("GitHub's list of comments: %w", err)
		}
		for _, c := range comments {
			if strings.HasPrefix(c.Body, markStart) && (c.User.Type != "User" || c.User.Login == login()) {
				own = append(own, c)
			}
		}
		if len(comments) == 0 || !strings.Contains(r.header.Get("Link"), `rel="next"`) {
			return own, nil
		}
	}
}

// login is empty for a token that is no person's, such as a workflow's.
func (p *PullRequest) login(ctx context.Context) string {
	var user struct{ Login string }
	if r, err := p.call(ctx, http.MethodGet, "/user", nil); err == nil {
		_ = json.Unmarshal(r.body, &user) // an answer without a login has none
	}
	return user.Login
}

func (p *PullRequest) call(ctx context.Context, method, path string, fields map[string]string) (*response, error) {
	var body []byte
	if fields != nil {
		body, _ = json.Marshal(fields) // strings cannot fail
	}
	r, err := p.do(ctx, method, strings.TrimSuffix(p.API, "/")+path, http.Header{
		"Authorization": {"Bearer " + p.Token}, "Accept": {"application/vnd.github+json"},
		"Content-Type": {"application/json"}, "User-Agent": {"testlore"}, "X-Github-Api-Version": {"2022-11-28"},
	}, body)
	switch {
	case err != nil:
		return nil, fmt.Errorf("GitHub: %w", err)
	case r.ok():
		return r, nil
	}
	var refusal struct{ Message string }
	_ = json.Unmarshal(r.body, &refusal) // a proxy's answer may be anything
	if r.status == http.StatusForbidden && !strings.Contains(refusal.Message, "rate limit") {
		return nil, ErrForbidden
	}
	return nil, fmt.Errorf("GitHub answered %d to %s %s: %.200s", r.status, method, path, refusal.Message)
}
