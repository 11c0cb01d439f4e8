package store

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const locationForms = "a folder, s3://bucket/prefix, git+URL#branch or an https:// address"

var (
	// A scheme has two letters or more, so that C://reports stays a folder.
	schemePattern = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]+)://`)
	// scpPattern matches git's short form of an SSH address, user@host:path.
	scpPattern = regexp.MustCompile(`^[\w.-]+@[\w.-]+:`)
)

// New returns the store at a location: a folder (relative to dir),
// s3://bucket/prefix, git+URL#branch[:subfolder] or a read-only http(s) URL.
// It touches nothing yet. environ is the environment, as os.Environ gives it.
func New(location string, environ []string, dir string) (Store, error) {
	timeout, err := timeoutIn(environ)
	if err != nil {
		return nil, err
	}
	if remote, ok := strings.CutPrefix(location, "git+"); ok {
		return newGit(remote, environ, dir, cmp.Or(timeout, replyTimeout))
	}
	scheme := schemeOf(location)
	switch {
	case location == "":
		return nil, errors.New("the site is empty: give " + locationForms)
	case scheme == "s3":
		return newBucket(location, environ, cmp.Or(timeout, replyTimeout))
	case scheme == "http" || scheme == "https":
		return newWeb(location, cmp.Or(timeout, replyTimeout))
	case scheme == "gs":
		return nil, errors.New("a site cannot be kept in Google Cloud Storage (gs://): " +
			"keep it on a git branch or in a folder, and copy that to the bucket")
	case scheme == "git" || scheme == "ssh" || scpPattern.MatchString(location):
		return nil, errors.New("to keep the site on a git branch, write it as git+URL#branch")
	case scheme != "":
		return nil, fmt.Errorf("cannot keep a site at a %s:// address: give %s", scheme, locationForms)
	}
	return &folder{path: resolvePath(dir, location), timeout: cmp.Or(timeout, lockTimeout)}, nil
}

func schemeOf(location string) string {
	match := schemePattern.FindStringSubmatch(location)
	if match == nil {
		return ""
	}
	return strings.ToLower(match[1])
}

func resolvePath(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// parseURL never quotes the address in an error, as it may hold a password.
func parseURL(address string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	if err != nil || (parsed.Host == "" && parsed.Scheme != "file") {
		return nil, errors.New("the site's address is not a valid URL: " +
			"check the host, and percent-encode any of / ? # % in a password")
	}
	return parsed, nil
}

// withoutCredentials drops the parts of a URL that may be secret.
func withoutCredentials(address *url.URL) string {
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

// environment is a list of NAME=value in which the last of a name counts.
type environment []string

func (e environment) get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
