// Package storetest gives tests real git repositories, and unreliable loopback servers to reach stores through.
package storetest

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"testing"
)

// Program finds a program on PATH. Without it the test is skipped or, in CI, fails.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Unavailable(t, "this test needs "+name+" on PATH; .ci/run shows how to install it")
	}
	return path
}

// Unavailable ends a test that cannot run here. In CI, where every test must run, that is a failure.
func Unavailable(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// Interceptor answers a request in place of a server, to which it may pass it on.
type Interceptor func(w http.ResponseWriter, r *http.Request, server http.Handler)

// Proxy puts an interceptor in front of the server at target, and returns the address to use instead.
func Proxy(t testing.TB, target string, intercept Interceptor) string {
	t.Helper()
	address, err := url.Parse(target)
	if err != nil {
		t.Fatal(err)
	}
	proxy := NewProxy(address, intercept)
	t.Cleanup(proxy.Close)
	return proxy.URL
}

// NewProxy is Proxy for a caller that is no test, and closes the server itself.
func NewProxy(target *url.URL, intercept Interceptor) *httptest.Server {
	server := &httputil.ReverseProxy{
		Transport: &http.Transport{DisableCompression: true, DisableKeepAlives: true},
		ErrorLog:  log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Host = r.In.Host // S3 signatures cover it
		},
	}
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { intercept(w, r, server) }))
}

// Deliver lets the server carry out a request, and keeps the reply from the client.
func Deliver(r *http.Request, server http.Handler) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	server.ServeHTTP(reply, r)
	return reply
}

// HangUp closes the connection of the request being handled. It does not return.
func HangUp() { panic(http.ErrAbortHandler) }

// IgnoreConditions is an Interceptor for an S3 server that takes every write, whatever the given headers ask.
func IgnoreConditions(headers ...string) Interceptor {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		for _, header := range headers {
			if r.Header.Get(header) != "" {
				// Removing the header would break the signature, so the refusal is hidden instead.
				Deliver(r, server)
				w.Header().Set("ETag", `"accepted"`)
				return
			}
		}
		server.ServeHTTP(w, r)
	}
}
