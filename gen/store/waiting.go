package store

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	timeoutVariable = "TESTLORE_TIMEOUT"
	// noticeAfter is how long a wait lasts before the user is told of it.
	noticeAfter = 5 * time.Second
	// replyTimeout is how long a server may stay silent.
	replyTimeout = time.Minute
	// lockTimeout is how long one other writer may hold a folder's lock.
	lockTimeout = 2 * time.Minute
)

type noticeKey struct{}

// WithNotices gives a context in which stores say what they wait for, when that takes long.
func WithNotices(ctx context.Context, say func(notice string)) context.Context {
	var mutex sync.Mutex
	return context.WithValue(ctx, noticeKey{}, func(notice string) {
		mutex.Lock()
		defer mutex.Unlock()
		say(notice)
	})
}

// timeoutIn gives the user's limit on a wait, or 0 if there is none.
func timeoutIn(environ environment) (time.Duration, error) {
	text := strings.TrimSpace(environ.get(timeoutVariable))
	if text == "" {
		return 0, nil
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	limit, err := time.ParseDuration(text)
	if err != nil || limit <= 0 {
		return 0, fmt.Errorf("%s is not a length of time: write it like 90s or 10m", timeoutVariable)
	}
	return limit, nil
}

// stallError ends a wait in which nothing moved.
type stallError struct {
	subject string
	limit   time.Duration
}

func (e *stallError) Error() string {
	return fmt.Sprintf("gave up after waiting %s for %s; run the command again, or allow longer with %s",
		e.limit, e.subject, timeoutVariable)
}

// wait watches something that may stall.
type wait struct {
	limit    time.Duration
	notice   *time.Timer
	deadline *time.Timer
	cancel   context.CancelCauseFunc
}

// waitFor tells the user of a wait that lasts. Its context ends, with a stallError
// as the cause, once there has been no progress for the limit. Call end afterwards.
func waitFor(ctx context.Context, subject string, limit time.Duration) (context.Context, *wait) {
	ctx, cancel := context.WithCancelCause(ctx)
	say := sync.OnceFunc(func() {
		if say, ok := ctx.Value(noticeKey{}).(func(string)); ok {
			say(fmt.Sprintf("waiting for %s (for up to %s)", subject, limit))
		}
	})
	return ctx, &wait{
		limit:    limit,
		notice:   time.AfterFunc(min(noticeAfter, limit/2), say),
		deadline: time.AfterFunc(limit, func() { cancel(&stallError{subject, limit}) }),
		cancel:   cancel,
	}
}

// progressed starts the wait anew.
func (w *wait) progressed() {
	w.notice.Reset(min(noticeAfter, w.limit/2))
	w.deadline.Reset(w.limit)
}

func (w *wait) end() {
	w.notice.Stop()
	w.deadline.Stop()
	w.cancel(nil)
}

// firstContact watches the first request to a server, whose retries would otherwise go on in silence.
func firstContact[T any](
	ctx context.Context, s Store, limit time.Duration, ask func(context.Context) (T, error),
) (T, error) {
	ctx, waiting := waitFor(ctx, s.String()+" to answer", limit)
	defer waiting.end()
	answer, err := ask(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return answer, err
}
