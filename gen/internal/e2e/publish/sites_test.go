package publish

import (
	"crypto/rand"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/testlore/testlore/gen/internal/storetest"
)

func TestReadingCommandsWorkOnAPublishedSite(t *testing.T) {
	t.Parallel()
	folder := newFolder(t)
	folder.addRuns(t, 0, 5, 20)
	server := httptest.NewUnstartedServer(http.StripPrefix("/team/tests/", http.FileServer(http.Dir(folder.location))))
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // commands end with spare connections half open
	server.StartTLS()
	defer server.Close()
	web := siteAt(t, server.URL+"/team/tests/index.html#/runs", "SSL_CERT_FILE=ca.pem")
	storetest.WriteFiles(t, web.dir, map[string]string{"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))})
	if runtime.GOOS != "linux" { // elsewhere Go asks the system whom to trust
		plain := httptest.NewServer(server.Config.Handler)
		defer plain.Close()
		web.location = strings.Replace(web.location, server.URL, plain.URL, 1)
	}

	for _, command := range []string{"runs", "files", "tests", "show latest", "compare latest~1 latest", "flaky", "slower", "errors", "insights"} {
		args := append(strings.Fields(command), "--format=json")
		equal(t, command, web.run(t, args...).stdout, folder.run(t, args...).stdout)
	}
	contains(t, "broken", web.run(t, "broken").stdout, "test 0") // its ages differ from call to call
	web.run(t, "verify")
	refused := execute(web.command("prune", "--all"))
	equal(t, "exit code of prune", refused.code, 2)
	contains(t, "the refusal", refused.stderr, "can only be read")
}

func TestSitesMergeAcrossStores(t *testing.T) {
	t.Parallel()
	server, prefix := seaweed.Get(t), rand.Text()
	repo := storetest.NewRepository(t)
	bucket, branch := siteAt(t, server.Location(prefix), server.Environ...), siteAt(t, "git+"+string(repo)+"#gh-pages:tests", server.Environ...)
	local, reference := newFolder(t), newFolder(t)
	reference.addRuns(t, 0, 8, 20)
	bucket.addRuns(t, 0, 4, 20)
	branch.addRuns(t, 3, 8, 20)

	branch.run(t, "add", bucket.location)
	equal(t, "the branch with the bucket added", branch.totals(t), reference.totals(t))
	lacks(t, "the branch's files", repo.Git(t, "ls-tree", "-r", "--name-only", "gh-pages"), ".parquet.js", ".gz.js", ".json.js")

	bucket.run(t, "add", branch.location)
	local.run(t, "add", server.URL(prefix)) // without credentials
	equal(t, "a local copy", local.totals(t), reference.totals(t))
	_, err := os.Stat(filepath.Join(local.location, "manifest.json.js"))
	must(t, err)

	local.run(t, "rm", "latest")
	local.run(t, "add", branch.location)
	equal(t, "runs after removing one and merging again", len(local.runs(t)), 8)
}

func TestUnreadableHistoryIsLeftAlone(t *testing.T) {
	t.Parallel()
	for name, manifest := range map[string]string{"damaged": `{"format`, "empty": ""} {
		t.Run(name, func(t *testing.T) {
			repo := storetest.NewRepository(t)
			s := siteAt(t, "git+"+string(repo)+"#gh-pages")
			s.addRuns(t, 0, 0, 3)
			repo.Commit(t, "gh-pages", map[string]string{"manifest.json": manifest})
			tip := repo.Git(t, "rev-parse", "gh-pages")
			for _, args := range [][]string{{"add", resultFile(t, junit("shop", 1, 3))}, {"prune", "--all", "--purge-branch"}, {"verify"}} {
				result := execute(s.command(args...))
				equal(t, "exit code of "+args[0], result.code, 2)
				contains(t, "the error of "+args[0], result.stderr, "manifest.json")
			}
			equal(t, "the branch", repo.Git(t, "rev-parse", "gh-pages"), tip)
		})
	}
}
