package store

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"golang.org/x/sync/errgroup"
)

// The probe is an empty file on which conditions are tried.
// It stays, so that parallel probes do not disturb each other.
const (
	probeName = ".testlore-probe"
	wrongETag = `"00000000000000000000000000000000"`
)

func (s *bucketState) putProbe(ctx context.Context, etag string) error {
	_, err := s.putIf(ctx, File{Name: probeName}, etag, nil)
	return err
}

// probe finds how the server wants an ETag written. It refuses a server that accepts a false condition,
// where parallel jobs would overwrite each other's runs, and one that rejects a true one.
func (s *bucketState) probe(ctx context.Context) error {
	if err := s.putProbe(ctx, ""); err != nil && !errors.Is(err, errConditionFailed) {
		return s.refuseIfUnsupported(ctx, err)
	}
	// Another job's probe can fail a true condition, by writing at the same moment.
	err := retry(ctx, func() error {
		current, err := s.head(ctx, probeName)
		if err != nil {
			return err
		}
		for _, bare := range []bool{false, true} {
			s.bucket.bareETags.Store(bare)
			if err = s.putProbe(ctx, current.etag); !errors.Is(err, errConditionFailed) {
				return err
			}
		}
		return transientError{err}
	})
	if errors.Is(err, errConditionFailed) {
		return s.refuse(ctx, "it rejects a write whose condition is true")
	}
	if err != nil {
		return s.refuseIfUnsupported(ctx, err)
	}
	return s.tryFalseConditions(ctx)
}

// tryFalseConditions takes one round of requests, once the probe file is there.
func (s *bucketState) tryFalseConditions(ctx context.Context) error {
	if s.bucket.probed.Load() {
		return nil
	}
	var ifAbsent, ifOther error
	var group errgroup.Group
	group.Go(func() error {
		ifOther = s.putProbe(ctx, wrongETag)
		return nil
	})
	ifAbsent = s.putProbe(ctx, "")
	_ = group.Wait() // its function never fails
	if ifAbsent == nil {
		ifAbsent = s.putProbe(ctx, "") // the first was right to succeed, if someone had deleted the file
	}
	for _, err := range []error{ifAbsent, ifOther} {
		if err == nil {
			return s.refuse(ctx, "it accepts a write whose condition is false, so parallel jobs could lose runs")
		}
		if !errors.Is(err, errConditionFailed) {
			return s.refuseIfUnsupported(ctx, err)
		}
	}
	s.bucket.probed.Store(true)
	return nil
}

func (s *bucketState) refuseIfUnsupported(ctx context.Context, err error) error {
	if s3Status(err) == http.StatusNotImplemented || s3Code(err) == "NotImplemented" {
		return s.refuse(ctx, "it does not implement them")
	}
	return err
}

func (s *bucketState) refuse(ctx context.Context, reason string) error {
	refusal := fmt.Errorf("the server of %s does not honour conditional writes (If-Match, If-None-Match): %s; "+
		"upgrade it, or keep the site on a git branch or in a folder and copy that to the bucket", s.bucket, reason)
	return errors.Join(refusal, s.delete(ctx, probeName))
}
