// Package s3test runs a real S3 server, SeaweedFS, on loopback for a test.
package s3test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/testlore/testlore/gen/internal/storetest"
)

// The server's one bucket, which anyone may read, and the made-up key that may write to it.
const (
	Bucket    = "reports"
	AccessKey = "dummy-access-key"
	SecretKey = "dummy-secret-key"
	region    = "us-east-1"
)

const identities = `{"identities": [
	{"name": "anonymous", "actions": ["Read"]},
	{"name": "writer", "actions": ["Admin", "Read", "Write", "List"],
	 "credentials": [{"accessKey": "` + AccessKey + `", "secretKey": "` + SecretKey + `"}]}
]}`

// Server is a running S3 server.
type Server struct {
	Endpoint string   // http://127.0.0.1:PORT
	Environ  []string // the AWS settings that reach it and nothing else
}

// Location is the --site value for a prefix of the bucket.
func (s *Server) Location(prefix string) string { return "s3://" + Bucket + "/" + prefix }

// URL is where a browser finds a prefix of the bucket. It ends in a slash; add index.html.
func (s *Server) URL(prefix string) string { return s.Endpoint + "/" + Bucket + "/" + prefix + "/" }

// Through returns the same server as reached through an interceptor.
func (s *Server) Through(t testing.TB, intercept storetest.Interceptor) *Server {
	t.Helper()
	return At(storetest.Proxy(t, s.Endpoint, intercept))
}

// At gives the settings for the server, or a proxy of it, at an endpoint.
func At(endpoint string) *Server {
	return &Server{Endpoint: endpoint, Environ: slices.Clip([]string{
		"AWS_ENDPOINT_URL=" + endpoint, "AWS_ENDPOINT_URL_S3=" + endpoint, "AWS_REGION=" + region,
		"AWS_ACCESS_KEY_ID=" + AccessKey, "AWS_SECRET_ACCESS_KEY=" + SecretKey, "AWS_EC2_METADATA_DISABLED=true",
	})}
}

// Start runs a server until the test ends. It needs SeaweedFS 4.18 or later as
// weed on PATH, which takes no writes in its first 15 seconds.
func Start(t testing.TB) *Server {
	t.Helper()
	server, stop, err := Launch(storetest.Program(t, "weed"))
	t.Cleanup(stop)
	if err != nil {
		t.Fatal(err)
	}
	return server
}

// Shared is one server for the tests of a package, started at its first use. TestMain must call Stop.
type Shared struct {
	once   sync.Once
	server *Server
	stop   func()
	err    error
}

// Get returns the running server.
func (s *Shared) Get(t testing.TB) *Server {
	t.Helper()
	weed := storetest.Program(t, "weed")
	s.once.Do(func() { s.server, s.stop, s.err = Launch(weed) })
	if s.err != nil {
		t.Fatal(s.err)
	}
	return s.server
}

// Stop ends the server, if it was started.
func (s *Shared) Stop() {
	if s.stop != nil {
		s.stop()
	}
}

// Launch runs the server for a caller that is no test. It returns a stop function even when it fails.
func Launch(weed string) (server *Server, stop func(), err error) {
	flags := []string{
		"s3.port",
		"s3.port.grpc",
		"master.port",
		"master.port.grpc",
		"volume.port",
		"volume.port.grpc",
		"filer.port",
		"filer.port.grpc",
	}
	ports, err := freePorts(len(flags))
	if err != nil {
		return nil, func() {}, err
	}
	dir, err := os.MkdirTemp("", "s3test-")
	if err != nil {
		return nil, func() {}, err
	}
	var log bytes.Buffer
	cmd := exec.Command(weed,
		"-logtostderr", "server", "-dir="+dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1",
		"-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=1024",
		"-volume.max=32", "-volume.minFreeSpace=0", "-filer", "-filer.localSocket=filer.sock",
		"-s3", "-s3.config=s3.json", "-s3.localSocket=s3.sock", "-s3.port.iceberg=0")
	for i, flag := range flags {
		cmd.Args = append(cmd.Args, fmt.Sprintf("-%s=%d", flag, ports[i]))
	}
	cmd.Dir = dir
	cmd.Env = []string{"HOME=" + dir, "TMPDIR=" + dir}
	cmd.Stdout = &log
	cmd.Stderr = &log
	stop = sync.OnceFunc(func() {
		if cmd.Process != nil {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
		_ = os.RemoveAll(dir)
		for i, flag := range flags {
			if service, ok := strings.CutSuffix(flag, ".port.grpc"); ok { // no flag moves these sockets
				_ = os.Remove(fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%d.sock", service, ports[i]))
			}
		}
	})
	server = At(fmt.Sprintf("http://127.0.0.1:%d", ports[0]))
	if err = os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600); err == nil {
		err = cmd.Start()
	}
	if err == nil {
		err = server.awaitBucket(context.Background())
	}
	if err != nil {
		stop()
		return nil, stop, fmt.Errorf("SeaweedFS did not start: %w\n%s", err, &log)
	}
	return server, stop, nil
}

// awaitBucket creates the bucket, and returns once it takes writes.
func (s *Server) awaitBucket(ctx context.Context) error {
	client := s3.New(s3.Options{
		Region: region, BaseEndpoint: &s.Endpoint, UsePathStyle: true, RetryMaxAttempts: 1,
		Credentials: credentials.NewStaticCredentialsProvider(AccessKey, SecretKey, ""),
	})
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	created := false
	for {
		var err error
		if !created {
			_, err = client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: aws.String(Bucket)})
			created = err == nil
		}
		if created {
			_, err = client.PutObject(
				ctx,
				&s3.PutObjectInput{Bucket: aws.String(Bucket), Key: aws.String("ready"), Body: strings.NewReader("ready")},
			)
		}
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// freePorts finds ports below those that systems give to outgoing connections,
// so that they are still free when the server binds them.
func freePorts(count int) ([]int, error) {
	const lowest, span = 12000, 20000
	var ports []int
	for i, start := 0, rand.N(span); i < span && len(ports) < count; i++ {
		port := lowest + (start+i)%span
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			ports = append(ports, port)
			_ = listener.Close()
		}
	}
	if len(ports) < count {
		return nil, errors.New("no free loopback ports")
	}
	return ports, nil
}
