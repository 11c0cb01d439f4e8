package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"
)

const (
	bareETagsKey  = "testlore-bare-etags"
	lineageKey    = "testlore-lineage"
	lineageLength = 64 // S3 allows 2 KB of metadata
)

var errConditionFailed = errors.New("the file changed meanwhile")

func (s *bucketState) Commit(ctx context.Context, change Change) error {
	if err := s.guard.admit(change); err != nil {
		return err
	}
	defer s.prefetched.forget(change.Delete)
	if s.manifest.etag == "" && !s.bucket.probed.Load() {
		if err := s.probe(ctx); err != nil {
			return err
		}
	}
	if err := s.prepareSwap(ctx, change.Files); err != nil {
		return err
	}
	if change.Manifest != nil {
		if err := s.swapManifest(ctx, change.Manifest); err != nil {
			return err
		}
	}
	return s.finish(ctx, change)
}

// prepareSwap uploads the files and, in the same round of requests, makes sure that the commit can go on.
func (s *bucketState) prepareSwap(ctx context.Context, files []File) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.tryFalseConditions(ctx) })
	group.Go(func() error {
		current, err := s.manifestIsCurrent(ctx)
		if err == nil && !current {
			return ErrConflict
		}
		return err
	})
	group.Go(func() error { return inParallel(ctx, files, s.upload) })
	return group.Wait()
}

func (s *bucketState) upload(ctx context.Context, _ int, file File) error {
	return file.withSeeker(func(content io.ReadSeeker) error {
		input := s.putInput(file)
		input.Body = content
		_, err := s.client.PutObject(ctx, input)
		return s.explain("write", file.Name, err)
	})
}

// finish replaces the pages and deletes files. An old page may need an old viewer, so only data goes meanwhile.
func (s *bucketState) finish(ctx context.Context, change Change) error {
	deleteAll := func(names []string) error {
		return inParallel(ctx, names, func(ctx context.Context, _ int, name string) error { return s.delete(ctx, name) })
	}
	data := namesBelow(change.Delete, "data")
	var group errgroup.Group
	group.Go(func() error { return deleteAll(data) })
	group.Go(func() error {
		if err := inParallel(ctx, change.Pages, s.replacePage); err != nil {
			return err
		}
		return deleteAll(slices.DeleteFunc(slices.Clone(change.Delete), func(name string) bool {
			return strings.HasPrefix(name, "data/")
		}))
	})
	return group.Wait()
}

func (s *bucketState) putInput(file File) *s3.PutObjectInput {
	return &s3.PutObjectInput{
		Bucket: &s.bucket.name, Key: s.key(file.Name), Body: bytes.NewReader(file.Data),
		ContentType: aws.String(ContentType(file.Name)), CacheControl: aws.String(CacheControl(file.Name)),
	}
}

// putIf writes a file only if it has the given ETag or, given none, does not exist.
func (s *bucketState) putIf(ctx context.Context, file File, etag string, metadata map[string]string) (string, error) {
	input := s.putInput(file)
	input.Metadata = metadata
	switch {
	case etag == "":
		input.IfNoneMatch = aws.String("*")
	case s.bucket.bareETags.Load():
		input.IfMatch = aws.String(strings.Trim(etag, `"`))
	default:
		input.IfMatch = &etag
	}
	out, err := s.client.PutObject(ctx, input)
	status := s3Status(err)
	if status == http.StatusPreconditionFailed || status == http.StatusConflict || s3Code(err) == "NoSuchKey" {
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
	if s.bucket.bareETags.Load() {
		metadata[bareETagsKey] = "true" // spares the next writer a probe
	}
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
		if !errors.Is(err, errConditionFailed) {
			return err
		}
		if current.etag == s.manifest.etag { // the condition was true, so the server may be at fault
			return cmp.Or(s.probe(ctx), ErrConflict)
		}
		return ErrConflict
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
func (s *bucketState) replacePage(ctx context.Context, _ int, page File) error {
	// A prefetch is such a look at the page, and the swap is such a look at the manifest.
	if old, ok := s.prefetched.file(page.Name); ok {
		if _, err := s.putIf(ctx, page, old.etag, nil); !errors.Is(err, errConditionFailed) {
			return err
		}
	}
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
