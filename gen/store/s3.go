package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// bucket keeps a site in S3, or on a server that speaks its protocol.
type bucket struct {
	name    string
	prefix  string // empty, or ends in a slash
	environ environment
	client  lazy[*s3.Client]
	timeout time.Duration // for a server that stays silent
	probed  atomic.Bool   // the server is known to reject false conditions
	// bareETags is set for a server, such as Ceph, that gives an ETag in quotes and takes it only without.
	bareETags atomic.Bool
}

func newBucket(location string, environ environment, timeout time.Duration) (Store, error) {
	name, prefix, _ := strings.Cut(location[len("s3://"):], "/")
	if strings.ContainsAny(name, "@:") {
		return nil, errors.New("an s3:// address holds only a bucket and a prefix: " +
			"set AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL for the rest")
	}
	if name == "" {
		return nil, errors.New("the s3:// address names no bucket: write s3://bucket/prefix")
	}
	prefix = strings.Trim(prefix, "/")
	if prefix != "" {
		if checkNames(prefix) != nil {
			return nil, fmt.Errorf("%q is not a usable prefix in a bucket: write it like reports/main", prefix)
		}
		prefix += "/"
	}
	return &bucket{name: name, prefix: prefix, environ: environ, timeout: timeout}, nil
}

func (b *bucket) Kind() Kind     { return KindS3 }
func (b *bucket) String() string { return strings.TrimSuffix("s3://"+b.name+"/"+b.prefix, "/") }
func (b *bucket) Close() error   { return nil }

func (b *bucket) Open(ctx context.Context, access Access) (State, error) {
	client, err := b.client.get(func() (*s3.Client, error) { return newS3Client(ctx, b.environ, b.timeout) })
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b, err)
	}
	return firstContact(ctx, b, b.timeout, func(ctx context.Context) (State, error) { return b.open(ctx, client, access) })
}

func (b *bucket) open(ctx context.Context, client *s3.Client, access Access) (_ State, err error) {
	state := &bucketState{bucket: b, client: client, guard: commitGuard{access: access}, prefetched: newPrefetched()}
	state.manifest, err = state.get(ctx, ManifestName)
	region := regionNamedBy(err)
	if region != "" && region != client.Options().Region {
		state.client = s3.New(client.Options(), func(o *s3.Options) { o.Region = region })
		b.client.set(state.client)
		state.manifest, err = state.get(ctx, ManifestName)
	}
	if err != nil {
		return nil, err
	}
	if !b.probed.Load() {
		b.bareETags.Store(state.manifest.bareETags)
	}
	return state, nil
}

type bucketState struct {
	bucket     *bucket
	client     *s3.Client
	manifest   object
	guard      commitGuard
	prefetched *prefetched
}

// object is one version of a file. That of a missing file is zero.
type object struct {
	data []byte
	etag string
	// The rest is a manifest's metadata: see swapManifest.
	lineage   string
	bareETags bool
}

func versionOf(etag *string, metadata map[string]string) object {
	return object{etag: aws.ToString(etag), lineage: metadata[lineageKey], bareETags: metadata[bareETagsKey] != ""}
}

func (s *bucketState) Manifest() []byte { return s.manifest.data }
func (s *bucketState) Close() error     { return nil }

func (s *bucketState) key(name string) *string { return aws.String(s.bucket.prefix + name) }

func (s *bucketState) Read(ctx context.Context, names []string) ([][]byte, error) {
	return readEach(ctx, names, func(ctx context.Context, name string) ([]byte, error) {
		file, err := s.get(ctx, name)
		return file.data, err
	})
}

func (s *bucketState) Stream(ctx context.Context, names []string, visit Visit) error {
	return streamEach(ctx, names, visit, func(ctx context.Context, name string, use func(io.Reader) error) error {
		found, err := s.download(ctx, name, func(_ object, content io.Reader) error { return use(content) })
		if err == nil && !found {
			return use(nil)
		}
		return err
	})
}

func (s *bucketState) get(ctx context.Context, name string) (file object, err error) {
	if file, ok := s.prefetched.file(name); ok {
		return file, nil
	}
	_, err = s.download(ctx, name, func(version object, content io.Reader) (err error) {
		file = version
		file.data, err = io.ReadAll(content)
		return err
	})
	return file, err
}

// download passes a file to use, and reports whether there is one.
func (s *bucketState) download(ctx context.Context, name string, use func(object, io.Reader) error) (bool, error) {
	// The SDK repeats a failed request, but not one whose body breaks off.
	err := retry(ctx, func() error {
		out, err := s.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &s.bucket.name, Key: s.key(name)})
		if err != nil {
			return err
		}
		defer out.Body.Close()
		return use(versionOf(out.ETag, out.Metadata), download{out.Body})
	})
	if s3Code(err) == "NoSuchKey" {
		return false, nil
	}
	return true, s.explain("read", name, err)
}

// head is get without the content.
func (s *bucketState) head(ctx context.Context, name string) (object, error) {
	out, err := s.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &s.bucket.name, Key: s.key(name)})
	if s3Code(err) == "NotFound" {
		return object{}, nil
	}
	if err != nil {
		return object{}, s.explain("read", name, err)
	}
	return versionOf(out.ETag, out.Metadata), nil
}

func (s *bucketState) List(ctx context.Context, folder string) ([]string, error) {
	if err := checkNames(folder); err != nil {
		return nil, err
	}
	names, ok := s.prefetched.listing(folder)
	if ok {
		return names, nil
	}
	below := &s3.ListObjectsV2Input{Bucket: &s.bucket.name, Prefix: s.key(folder + "/")}
	pages := s3.NewListObjectsV2Paginator(s.client, below)
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, s.explain("list", folder, err)
		}
		for _, entry := range page.Contents {
			key := aws.ToString(entry.Key)
			if !strings.HasSuffix(key, "/") { // consoles make such keys for folders
				names = append(names, strings.TrimPrefix(key, s.bucket.prefix))
			}
		}
	}
	return names, nil
}
