package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"
)

// web reads a published site with plain GET requests.
type web struct {
	root    *url.URL
	client  *http.Client
	timeout time.Duration
}

func newWeb(location string, timeout time.Duration) (Store, error) {
	// The hash is the viewer's, and need not be valid in a URL.
	location, _, _ = strings.Cut(location, "#")
	root, err := parseURL(location)
	if err != nil {
		return nil, err
	}
	name := path.Base(root.Path)
	if name == "index.html" || name == ManifestName {
		root = root.JoinPath("..")
	}
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		ForceAttemptHTTP2:     true,
		MaxIdleConnsPerHost:   parallelism,
		TLSHandshakeTimeout:   timeout,
		ResponseHeaderTimeout: timeout,
	}
	client := &http.Client{Transport: transport, Timeout: 10 * timeout}
	return &web{root: root.JoinPath("/"), client: client, timeout: timeout}, nil
}

func (w *web) Kind() Kind     { return KindWeb }
func (w *web) String() string { return withoutCredentials(w.root) }

func (w *web) Close() error {
	w.client.CloseIdleConnections()
	return nil
}

func (w *web) Open(ctx context.Context, access Access) (State, error) {
	if access == ForWriting {
		return nil, fmt.Errorf("cannot change %s: %w over HTTP; "+
			"give the folder, s3://bucket/prefix or git+URL#branch behind it", w, ErrReadOnly)
	}
	manifest, err := firstContact(ctx, w, w.timeout, func(ctx context.Context) ([]byte, error) {
		return w.readFile(ctx, ManifestName)
	})
	if err != nil {
		return nil, err
	}
	return &webState{web: w, manifest: manifest}, nil
}

func (w *web) readFile(ctx context.Context, name string) (data []byte, err error) {
	err = w.fetch(ctx, name, func(content io.Reader) (err error) {
		if content != nil {
			data, err = io.ReadAll(content)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	isPage := path.Ext(name) == ".html" || path.Ext(name) == ".svg"
	if !isPage && strings.HasPrefix(http.DetectContentType(data), "text/html") {
		const advice = "check the address, and whether it needs a login"
		return nil, fmt.Errorf("cannot read %s%s: the server sent a web page in its place; %s", w, name, advice)
	}
	return data, nil
}

func (w *web) fetch(ctx context.Context, name string, use func(io.Reader) error) error {
	if err := retry(ctx, func() error { return w.get(ctx, name, use) }); err != nil {
		return fmt.Errorf("cannot read %s%s: %w", w, name, err)
	}
	return nil
}

func (w *web) get(ctx context.Context, name string, use func(io.Reader) error) error {
	address := *w.root
	address.RawPath = address.EscapedPath() + (&url.URL{Path: name}).EscapedPath()
	address.Path += name
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return withoutURL(err)
	}
	if !isImmutable(name) {
		request.Header.Set("Cache-Control", "no-cache")
	}
	response, err := w.client.Do(request)
	if err != nil {
		return transientError{withoutURL(err)}
	}
	defer response.Body.Close()
	status := response.StatusCode
	switch {
	case status == http.StatusNotFound || status == http.StatusGone:
		return use(nil)
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return transientError{errors.New(response.Status)}
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("%s; put user:password@ in the address, "+
			"or read the folder, bucket or branch behind it", response.Status)
	case status != http.StatusOK:
		return errors.New(response.Status)
	}
	return use(download{response.Body})
}

// withoutURL drops the address from an error of net/http, which would show a user name and a query.
func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

type webState struct {
	web      *web
	manifest []byte
}

func (s *webState) Manifest() []byte                     { return s.manifest }
func (s *webState) Commit(context.Context, Change) error { return errOpenedForReading }
func (s *webState) Close() error                         { return nil }

func (s *webState) Read(ctx context.Context, names []string) ([][]byte, error) {
	return readEach(ctx, names, s.web.readFile)
}

func (s *webState) Stream(ctx context.Context, names []string, visit Visit) error {
	return streamEach(ctx, names, visit, s.web.fetch)
}

func (s *webState) List(context.Context, string) ([]string, error) {
	return nil, fmt.Errorf("a web server does not list the files of %s: %w", s.web, errors.ErrUnsupported)
}
