package publish

import (
	"compress/gzip"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/gen/internal/storetest"
)

const module = "github.com/testlore/testlore"

// viewerOf checks that a site has a whole viewer, and returns the size of its program.
func viewerOf(t *testing.T, s site) int {
	t.Helper()
	s.run(t, "verify")
	for name, content := range filesBelow(t, filepath.Join(s.location, "viewer")) {
		if filepath.Base(name) == "app.wasm.gz" {
			reader, err := gzip.NewReader(strings.NewReader(content))
			must(t, err)
			program, err := io.ReadAll(reader)
			must(t, err)
			equal(t, "the start of the viewer", string(program[:4]), "\x00asm")
			return len(program)
		}
	}
	t.Fatal("the site has no viewer")
	return 0
}

func TestReleaseFiles(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	target := runtime.GOOS + "/" + runtime.GOARCH
	dist := exec.Command("go", "run", "-trimpath", "./gen/internal/dist", "-version=v1.2.3", "-o", out, target)
	dist.Dir = checkout
	succeed(t, dist)
	t.Run("the action downloads the archive", func(t *testing.T) { checkDownload(t, out) })
	t.Run("the archive needs nothing else", func(t *testing.T) { checkArchive(t, out) })
	t.Run("npx runs the npm package", func(t *testing.T) { checkNPM(t, out) })
	t.Run("pip installs the wheel", func(t *testing.T) { checkWheel(t, out) })
}

func checkArchive(t *testing.T, out string) {
	stem := "testlore-v1.2.3-" + runtime.GOOS + "-" + runtime.GOARCH
	built := filesBelow(t, out)
	equal(t, "SHA256SUMS", built["SHA256SUMS"], fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256([]byte(built[stem+".tar.gz"])), stem))

	succeed(t, exec.Command(storetest.Program(t, "tar"), "-xzf", filepath.Join(out, stem+".tar.gz"), "-C", out))
	unpacked := filesBelow(t, filepath.Join(out, stem))
	contains(t, "LICENSE", unpacked["LICENSE"], "MIT")
	for _, name := range []string{"Go", "github.com/spf13/cobra", "github.com/maxence-charriere/go-app/v10", "echarts", "zrender"} {
		if !strings.Contains(unpacked["THIRD-PARTY-LICENSES.txt"], "==== "+name+" ") {
			t.Errorf("the licence of %s is missing", name)
		}
	}
	program := filepath.Join(out, stem, "testlore")
	if runtime.GOOS == "linux" {
		file, err := elf.Open(program)
		must(t, err)
		defer file.Close()
		if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
			t.Error("the binary is not static")
		}
	}

	s := newFolder(t)
	bare := func(args ...string) outcome {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = s.dir, []string{"PATH="}
		return succeed(t, cmd)
	}
	contains(t, "the version", bare("--version").stdout, "v1.2.3")
	bare("add", resultFile(t, junit("shop", 0, 3)), "--site", s.location)
	viewerOf(t, s)
}

// publishSource commits the checkout's source, without what is built, to a new repository, and tags it.
func publishSource(t *testing.T, tag string) storetest.Repository {
	root, err := filepath.Abs(checkout)
	must(t, err)
	repo := storetest.NewRepository(t)
	repo.Git(t, "--work-tree", root, "add", "--all")
	repo.Git(t, "tag", tag, repo.Git(t, "commit-tree", "-m", "Release", repo.Git(t, "write-tree")))
	repo.Git(t, "branch", "main", tag)
	return repo
}

func TestGoInstallBuildsItsViewerOnce(t *testing.T) {
	t.Parallel()
	const version = "v0.0.1"
	repo, work := publishSource(t, version), t.TempDir()
	settings := strings.Split(succeed(t, exec.Command("go", "env", "GOCACHE", "GOMODCACHE")).stdout, "\n")
	// Our module comes from the local repository, and the others from this machine's module cache.
	environ := append(os.Environ(),
		"GOBIN="+work, "GOCACHE="+settings[0], "GOMODCACHE="+filepath.Join(work, "modules"), "XDG_CACHE_HOME="+filepath.Join(work, "cache"),
		"GOPROXY=file://"+filepath.Join(settings[1], "cache", "download"), "GOPRIVATE="+module, "GONOPROXY="+module, "GOSUMDB=off", "GOFLAGS=", "CGO_ENABLED=0",
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+string(repo)+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
	)
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = work, environ
		return cmd
	}
	defer func() { succeed(t, command("go", "clean", "-modcache")) }() // its files are read-only
	succeed(t, command("go", "install", "-trimpath", module+"/gen/cmd/testlore@"+version))
	installed := filepath.Join(work, "testlore")
	contains(t, "the version", succeed(t, command(installed, "--version")).stdout, version)

	var sites []site
	var commands []*exec.Cmd
	for i := range 4 {
		sites = append(sites, newFolder(t))
		commands = append(commands, command(installed, "add", resultFile(t, junit("shop", i, 3)), "--site", sites[i].location))
	}
	builds := 0
	for _, result := range succeedTogether(t, commands) {
		builds += strings.Count(result.stderr, "Building the viewer")
	}
	equal(t, "builds", builds, 1)
	size := viewerOf(t, sites[0])
	for _, s := range sites[1:] {
		equal(t, "the viewer's size", viewerOf(t, s), size)
	}

	withoutGo := command(installed, "add", resultFile(t, junit("shop", 0, 3)), "--site", newFolder(t).location)
	withoutGo.Env = append(slices.Clone(environ), "PATH=")
	succeed(t, withoutGo)
}
