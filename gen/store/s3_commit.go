package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

const (
	probeName     = ".testlore-probe"
	lineageKey    = "testlore-lineage"
	lineageLength = 64 // S3 allows 2 KB of metadata
)

var errConditionFailed = errors.New("the file changed meanwhile")

func (s *bucketState) Commit(ctx context.Context, change Change) error {
	if err := s.guard.admit(change); err != nil {
		return err
	}
	if err := s.probeConditions(ctx); err != nil {
		return err
	}
	// Looking first spares a writer that has already lost from uploading in vain.
	if current, err := s.manifestIsCurrent(ctx); err != nil {
		return err
	} else if !current {
		return ErrConflict
	}
	err := inParallel(ctx, change.Files, func(ctx context.Context, _ int, file File) error {
		return file.withSeeker(func(content io.ReadSeeker) error {
			input := s.putInput(file)
			input.Body = content
			_, err := s.client.PutObject(ctx, input)
			return s.explain("write", file.Name, err)
		})
	})
	if err != nil {
		return err
	}
	if change.Manifest != nil {
		if err := s.swapManifest(ctx, change.Manifest); err != nil {
			return err
		}
	}
	err = inParallel(ctx, change.Pages, func(ctx context.Context, _ int, page File) error { return s.replacePage(ctx, page) })
	if err != nil {
		return err
	}
	return inParallel(ctx, change.Delete, func(ctx context.Context, _ int, name string) error { return s.delete(ctx, name) })
}

func (s *bucketState) putInput(file File) *s3.PutObjectInput {
	return &s3.PutObjectInput{
		Bucket: &s.bucket.name, Key: s.key(file.Name), Body: bytes.NewReader(file.Data),
		ContentType: aws.String(ContentType(file.Name)), CacheControl: aws.String(CacheControl(file.Name)),
	}
}

// putIf writes a file only if it has the given ETag or, given none, does not exist.
func (s *bucketState) putIf(ctx context.Context, file File, etag string, metadata map[string]string) (newETag string, err error) {
	input := s.putInput(file)
	input.Metadata = metadata
	if etag == "" {
		input.IfNoneMatch = aws.String("*")
	} else {
		input.IfMatch = &etag
	}
	out, err := s.client.PutObject(ctx, input)
	if status := s3Status(err); status == http.StatusPreconditionFailed || status == http.StatusConflict || s3Code(err) == "NoSuchKey" {
		return "", errConditionFailed
	}
	if err != nil {
		return "", s.explain("write", file.Name, err)
	}
	return aws.ToString(out.ETag), nil
}

func (s *bucketState) delete(ctx context.Context, name string) error {
	_, err := s.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &s.bucket.name, Key: s.key(name)})
	if s3Code(err) == "NoSuchKey" {
		return nil
	}
	return s.explain("delete", name, err)
}

// probeConditions refuses a server that accepts writes whose conditions are
// false: there, parallel jobs would silently overwrite each other's runs.
// The empty probe file stays, so that parallel probes do not disturb each other.
func (s *bucketState) probeConditions(ctx context.Context) error {
	if s.bucket.probed.Load() {
		return nil
	}
	const wrongETag = `"00000000000000000000000000000000"`
	put := func(etag string) error {
		_, err := s.putIf(ctx, File{Name: probeName}, etag, nil)
		return err
	}
	err := put("")
	if err == nil { // rightly so, if the file was not there yet
		err = put("")
	}
	if errors.Is(err, errConditionFailed) {
		err = put(wrongETag)
	}
	switch {
	case errors.Is(err, errConditionFailed):
		s.bucket.probed.Store(true)
		return nil
	case err == nil || s3Status(err) == http.StatusNotImplemented:
		refusal := fmt.Errorf("the server of %s does not honour conditional writes (If-Match, If-None-Match), so parallel jobs could lose runs; "+
			"upgrade it, or keep the site on a git branch or in a folder and copy that to the bucket", s.bucket)
		return errors.Join(refusal, s.delete(ctx, probeName))
	}
	return err
}

func (s *bucketState) manifestIsCurrent(ctx context.Context) (bool, error) {
	current, err := s.head(ctx, ManifestName)
	return current.etag == s.manifest.etag, err
}

// swapManifest commits. A write whose reply is lost looks like a failure, and
// when repeated like a conflict. To tell, each manifest carries the marks of
// the latest commits as metadata, and the writer looks for its own.
func (s *bucketState) swapManifest(ctx context.Context, manifest []byte) error {
	mark := rand.Text()[:12]
	lineage := append([]string{mark}, strings.Fields(s.manifest.lineage)...)
	metadata := map[string]string{lineageKey: strings.Join(lineage[:min(len(lineage), lineageLength)], " ")}
	etag, err := s.putIf(ctx, File{Name: ManifestName, Data: manifest}, s.manifest.etag, metadata)
	if err == nil {
		s.manifest.etag = etag
		return nil
	}
	current, headErr := s.head(ctx, ManifestName)
	if headErr != nil {
		return headErr
	}
	switch slices.Index(strings.Fields(current.lineage), mark) {
	case -1:
		if errors.Is(err, errConditionFailed) {
			return ErrConflict
		}
		return err
	case 0:
		s.manifest.etag = current.etag
	default:
		s.manifest.etag = "superseded"
	}
	return nil
}

// replacePage writes a page unless a later commit owns the pages by now. The
// order matters: a later writer that starts after the look at the manifest
// changes the page after the look at the page, which fails the condition.
func (s *bucketState) replacePage(ctx context.Context, page File) error {
	return retry(ctx, func() error {
		old, err := s.head(ctx, page.Name)
		if err != nil {
			return err
		}
		if current, err := s.manifestIsCurrent(ctx); err != nil || !current {
			return err
		}
		if _, err = s.putIf(ctx, page, old.etag, nil); errors.Is(err, errConditionFailed) {
			return transientError{s.explain("write", page.Name, err)}
		}
		return err
	})
}
