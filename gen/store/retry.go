package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

const maxAttempts = 5

// transientError marks a failure that may pass by itself.
type transientError struct{ error }

func (e transientError) Unwrap() error { return e.error }

// backoff is the pause after a failed attempt, counted from 1.
func backoff(attempt int) time.Duration {
	pause := 50 * time.Millisecond << min(attempt, 6)
	return pause/2 + rand.N(pause)
}

// retry calls do again while it returns a transientError, a few times.
func retry(ctx context.Context, do func() error) error {
	for attempt := 1; ; attempt++ {
		err := do()
		_, transient := errors.AsType[transientError](err)
		if !transient || attempt == maxAttempts {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(backoff(attempt)):
		}
	}
}
