// Package post sends what testlore has to say to other services: a pull request's comment and a chat's webhook.
package post

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"syscall"
	"time"
)

// Client bounds every request, and waits out short rate limits. The zero value is ready.
type Client struct {
	// Patience is how long one request may take, and the longest wait that is accepted. Zero is 30 seconds.
	Patience time.Duration
}

// response has at most the first few megabytes of a body.
type response struct {
	status int
	header http.Header
	body   []byte
}

func (r *response) ok() bool { return r.status >= 200 && r.status < 300 }

func (c *Client) patience() time.Duration { return cmp.Or(c.Patience, 30*time.Second) }

// do sends a request again only after a rate limit, which says that it had no effect. It follows no redirect.
// Its errors never hold the address, which may be a secret.
func (c *Client) do(ctx context.Context, method, address string, header http.Header, body []byte) (*response, error) {
	const mostTries = 3
	for try := 1; ; try++ {
		r, err := c.once(ctx, method, address, header, body)
		if err != nil {
			return nil, c.withoutAddress(err)
		}
		wait, limited := rateLimit(r)
		if !limited {
			return r, nil
		}
		if try == mostTries || wait > c.patience() {
			return nil, fmt.Errorf("its rate limit was reached; try again in %s", wait.Round(time.Second))
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *Client) once(ctx context.Context, method, address string, header http.Header, body []byte) (*response, error) {
	const mostBytes = 32 << 20 // a page of 100 of the longest comments
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	client := &http.Client{
		Timeout:       c.patience(),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	answer, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	r := &response{status: answer.StatusCode, header: answer.Header}
	r.body, err = io.ReadAll(io.LimitReader(answer.Body, mostBytes))
	return r, err
}

func (c *Client) withoutAddress(err error) error {
	timeout, isNetwork := errors.AsType[net.Error](err)
	_, isLookUp := errors.AsType[*net.DNSError](err)
	errno, isSystem := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case isNetwork && timeout.Timeout():
		return fmt.Errorf("it did not answer within %s", c.patience())
	case isLookUp:
		return errors.New("its host was not found")
	case isSystem:
		return errno
	}
	return errors.New("the connection failed")
}

// rateLimit reads Retry-After, which Slack and GitHub send, and the headers of GitHub's hourly limit.
func rateLimit(r *response) (wait time.Duration, limited bool) {
	if r.status != http.StatusTooManyRequests && r.status != http.StatusForbidden {
		return 0, false
	}
	if seconds, err := strconv.Atoi(r.header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	reset, err := strconv.ParseInt(r.header.Get("X-Ratelimit-Reset"), 10, 64)
	if err == nil && r.header.Get("X-Ratelimit-Remaining") == "0" {
		return max(time.Until(time.Unix(reset, 0)), time.Second), true
	}
	return time.Minute, r.status == http.StatusTooManyRequests
}
