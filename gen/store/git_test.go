package store_test

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/testlore/testlore/gen/internal/storetest"
	"github.com/testlore/testlore/gen/store"
)

func onBranch(t *testing.T, address, branch string) store.Store {
	return connect(t, "git+"+address+"#"+branch, storetest.Environ(t))
}

func pathsOn(t *testing.T, repo storetest.Repository, branch string) []string {
	return strings.Fields(repo.Git(t, "ls-tree", "-r", "--name-only", branch))
}

func TestBranchIsCreatedBesideOthers(t *testing.T) {
	repo := storetest.NewRepository(t)
	repo.Commit(t, "main", map[string]string{"main.go": "package main"})
	repo.Git(t, "config", "receive.denyNonFastForwards", "true")
	main := repo.Git(t, "rev-parse", "main")
	commit(t, onBranch(t, string(repo), "gh-pages"), revision("1"))
	commit(t, onBranch(t, string(repo), "gh-pages"), revision("2"))

	equal(t, "files", pathsOn(t, repo, "gh-pages"), []string{".nojekyll", "data/1.parquet", "data/2.parquet", "index.html", "manifest.json"})
	equal(t, "log", repo.Git(t, "log", "--format=%s by %an", "gh-pages"), "2 by testlore\n1 by testlore")
	equal(t, "main", repo.Git(t, "rev-parse", "main"), main)
	repo.Git(t, "fsck", "--strict")
}

func TestBranchLeavesOtherFilesAlone(t *testing.T) {
	repo := storetest.NewRepository(t)
	repo.Commit(t, "gh-pages", map[string]string{"_config.yml": "", "index.html": "home", "notes": "mine"})
	commit(t, onBranch(t, string(repo), "gh-pages:tests"), revision("1"))
	wantError(t, tryCommit(t, onBranch(t, string(repo), "gh-pages:notes"), revision("1")), "has a file notes")

	// No .nojekyll, which would break the site that is there.
	equal(t, "files", pathsOn(t, repo, "gh-pages"),
		[]string{"_config.yml", "index.html", "notes", "tests/data/1.parquet", "tests/index.html", "tests/manifest.json"})
	equal(t, "home page", repo.Git(t, "show", "gh-pages:index.html"), "home")
}

func TestBranchMovesOnlyWhatItNeeds(t *testing.T) {
	repo := storetest.NewRepository(t)
	large := make([]byte, 2<<20)
	_, _ = rand.Read(large)
	commit(t, onBranch(t, string(repo), "pages"), store.Change{Files: files("data/large", string(large)), Manifest: []byte("1")})
	var moved, requests atomic.Int64
	s := onBranch(t, repo.Serve(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		reply := storetest.Deliver(r, server)
		moved.Add(r.ContentLength + int64(reply.Body.Len()))
		requests.Add(1)
		w.Header().Set("Content-Type", reply.Header().Get("Content-Type"))
		_, _ = reply.Body.WriteTo(w)
	}), "pages")
	commit(t, s, revision("2"))
	if moved.Load() > 16<<10 || requests.Load() > 10 {
		t.Errorf("one small change moved %d bytes in %d requests", moved.Load(), requests.Load())
	}
	must(t, purge(t, s))
	if moved.Load() > 32<<10 {
		t.Errorf("a purge moved %d bytes", moved.Load())
	}
	equal(t, "commits", repo.Git(t, "rev-list", "--count", "pages"), "1")
	repo.Git(t, "fsck", "--strict")
	wantFiles(t, s, "data/large", string(large))
}

func TestBranchWorksWithAServerThatCannotFilter(t *testing.T) {
	repo := storetest.NewRepository(t)
	address := repo.Serve(t, passOn)
	repo.Git(t, "config", "uploadpack.allowFilter", "false")
	commit(t, onBranch(t, address, "pages"), revision("1"))
	commit(t, onBranch(t, address, "pages"), revision("2"))
	wantFiles(t, onBranch(t, address, "pages"), "data/1.parquet", "1", "index.html", "2")
}

func TestBranchRecognisesItsLostReply(t *testing.T) {
	repo := storetest.NewRepository(t)
	direct := onBranch(t, string(repo), "pages")
	commit(t, direct, revision("1"))
	commit(t, onBranch(t, repo.Serve(t, atFirst(http.MethodPost, "git-receive-pack", func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		storetest.Deliver(r, server)
		meanwhile(t, direct, "3")
		w.WriteHeader(http.StatusBadGateway)
	})), "pages"), revision("2"))
	equal(t, "log", repo.Git(t, "log", "--format=%s", "pages"), "3\n2\n1")
}

func TestBranchExplainsARefusedPush(t *testing.T) {
	repo := storetest.NewRepository(t)
	must(t, os.WriteFile(filepath.Join(string(repo), "hooks", "pre-receive"), []byte("#!/bin/sh\necho protected branch\nexit 1\n"), 0o700))
	err := tryCommit(t, onBranch(t, string(repo), "pages"), revision("1"))
	wantError(t, err, "protected branch")
	wantError(t, err, "contents: write")
	if strings.Contains(err.Error(), "objects:") {
		t.Errorf("the error shows git's progress: %q", err)
	}
}

func TestBranchUsesTheCheckoutsRemoteAndCredentials(t *testing.T) {
	repo := storetest.NewRepository(t)
	address := repo.Serve(t, storetest.RequirePassword("s3cret"))
	checkout := t.TempDir()
	storetest.Git(t, checkout, "init", "--quiet")
	storetest.Git(t, checkout, "remote", "add", "origin", address)
	environ := append(storetest.Environ(t), "GIT_DIR="+filepath.Join(checkout, ".git")) // as in a hook
	wantError(t, tryCommit(t, connectIn(t, checkout, "git+origin#pages", environ), revision("1")), "Check the address")

	storetest.Git(t, checkout, "config", "http."+address+".extraheader", "Authorization: Basic "+base64.StdEncoding.EncodeToString([]byte("x:s3cret")))
	before := entriesBelow(t, checkout)
	commit(t, connectIn(t, checkout, "git+origin#pages", environ), revision("1"))
	equal(t, "manifest", repo.Git(t, "show", "pages:manifest.json"), "1")
	equal(t, "the checkout's files", entriesBelow(t, checkout), before)
}

func TestGivenCredentialsWinOverTheCheckouts(t *testing.T) {
	for name, c := range map[string]struct{ inURL, token, inCheckout string }{
		"a password in the URL":            {inURL: "ci:s3cret@", token: "other", inCheckout: "other"},
		"the token":                        {token: "s3cret", inCheckout: "other"},
		"the checkout, if the token fails": {token: "other", inCheckout: "s3cret"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := storetest.NewRepository(t)
			var firstPassword atomic.Pointer[string]
			address := repo.Serve(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				if _, password, ok := r.BasicAuth(); ok {
					firstPassword.CompareAndSwap(nil, &password)
				}
				storetest.RequirePassword("s3cret")(w, r, server)
			})
			server := strings.TrimSuffix(address, "/repo.git")
			checkout := t.TempDir()
			storetest.Git(t, checkout, "init", "--quiet")
			header := "AUTHORIZATION: basic " + base64.StdEncoding.EncodeToString([]byte("x:"+c.inCheckout))
			storetest.Git(t, checkout, "config", "http."+server+"/.extraheader", header)
			environ := append(storetest.Environ(t), "GITHUB_SERVER_URL="+server, "TESTLORE_GIT_TOKEN="+c.token)
			location := "git+" + strings.Replace(address, "//", "//"+c.inURL, 1) + "#pages"

			commit(t, connectIn(t, checkout, location, environ), revision("1"))

			equal(t, "the first password was right", *firstPassword.Load() == "s3cret", c.inCheckout != "s3cret")
		})
	}
}

func TestTheTokenGoesToItsOwnServerOnly(t *testing.T) {
	address := storetest.NewRepository(t).Serve(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		equal(t, "Authorization", r.Header.Get("Authorization"), "")
		server.ServeHTTP(w, r)
	})
	shorterPort := strings.TrimSuffix(address, "/repo.git")
	shorterPort = shorterPort[:len(shorterPort)-1]
	environ := append(storetest.Environ(t), "GITHUB_SERVER_URL="+shorterPort, "TESTLORE_GIT_TOKEN=s3cret")
	commit(t, connect(t, "git+"+address+"#pages", environ), revision("1"))
}

func TestBranchLeavesNoTemporaryFiles(t *testing.T) {
	temp := t.TempDir()
	s := connect(t, "git+"+string(storetest.NewRepository(t))+"#pages", append(storetest.Environ(t), "TMPDIR="+temp))
	commit(t, s, revision("1"))
	must(t, s.Close())
	equal(t, "temporary files", entriesBelow(t, temp), nil)
}

func purge(t *testing.T, s store.Store) error {
	return s.(store.Purger).Purge(t.Context(), func(name string) bool {
		return strings.HasPrefix(name, "data/") || name == "index.html" || name == store.ManifestName
	})
}

func TestPurgeKeepsTheFilesAndARunAddedMeanwhile(t *testing.T) {
	repo := storetest.NewRepository(t)
	repo.Commit(t, "pages", map[string]string{"CNAME": "tests.example", "netlify.toml": ""})
	direct := onBranch(t, string(repo), "pages:site")
	commit(t, direct, revision("leak"))
	commit(t, direct, store.Change{Manifest: []byte("2"), Delete: []string{"data/leak.parquet"}})
	must(t, purge(t, onBranch(t, repo.Serve(t, atFirst(http.MethodPost, "git-receive-pack", func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		meanwhile(t, direct, "3")
		server.ServeHTTP(w, r)
	})), "pages:site")))

	equal(t, "commits", repo.Git(t, "rev-list", "--count", "pages"), "1")
	equal(t, "files", pathsOn(t, repo, "pages"), []string{".nojekyll", "CNAME", "netlify.toml", "site/data/3.parquet", "site/index.html", "site/manifest.json"})
	commit(t, direct, revision("4"))
	equal(t, "commits after another change", repo.Git(t, "rev-list", "--count", "pages"), "2")
}

func TestPurgeRefusesABranchThatEverHeldOtherFiles(t *testing.T) {
	repo := storetest.NewRepository(t)
	repo.Commit(t, "pages", map[string]string{"thesis.tex": "years of work"})
	s := onBranch(t, string(repo), "pages")
	commit(t, s, store.Change{Manifest: []byte("1"), Delete: []string{"thesis.tex"}})
	tip := repo.Git(t, "rev-parse", "pages")
	err := purge(t, s)
	wantError(t, err, `"thesis.tex"`)
	equal(t, "is ErrSharedBranch", errors.Is(err, store.ErrSharedBranch), true)
	equal(t, "tip", repo.Git(t, "rev-parse", "pages"), tip)
}
