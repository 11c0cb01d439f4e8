package publish

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/gen/internal/storetest"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/store"
)

var siteKey, nextKey = seal.NewKey(), seal.NewKey()

func (s site) withKey(key string) site { return s.with("TESTLORE_KEY=" + key) }

// open gives the store as a program that knows nothing of its content sees it.
func (s site) open(t *testing.T, access store.Access) store.State {
	t.Helper()
	place, err := store.New(s.location, s.environ, s.dir)
	must(t, err)
	state, err := place.Open(t.Context(), access)
	must(t, err)
	t.Cleanup(func() { must(t, place.Close()) })
	return state
}

// storedFiles maps the names of all but the viewer's files to their content.
func (s site) storedFiles(t *testing.T) map[string]string {
	t.Helper()
	state := s.open(t, store.ForReading)
	defer state.Close()
	names, err := repo.StoredNames(t.Context(), state)
	must(t, err)
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "viewer/") })
	names = append(names, "manifest.json", "manifest.json.js", "index.html", "badge.svg")
	contents, err := state.Read(t.Context(), names)
	must(t, err)
	files := map[string]string{}
	for i, content := range contents {
		if content != nil {
			files[names[i]] = string(content)
		}
	}
	return files
}

var base64Text = regexp.MustCompile(`[A-Za-z0-9+/]{40,}={0,2}`)

// wantNothingReadable also looks inside base64, and for Parquet, whose text is compressed.
func wantNothingReadable(t *testing.T, files map[string]string, secrets ...string) {
	t.Helper()
	for name, content := range files {
		var text strings.Builder
		text.WriteString(name + content)
		for _, encoded := range base64Text.FindAllString(content, -1) {
			decoded, _ := base64.StdEncoding.DecodeString(encoded) // what is not base64 was searched as it is
			text.Write(decoded)
		}
		lacks(t, name, text.String(), append(secrets, "PAR1", ".parquet")...)
	}
}

func privateCI(t *testing.T) []string {
	event := filepath.Join(t.TempDir(), "event.json")
	must(t, os.WriteFile(event, []byte(`{"repository": {"private": true}}`), 0o600))
	return []string{"GITHUB_ACTIONS=true", "GITHUB_RUN_ID=1", "GITHUB_EVENT_PATH=" + event}
}

func TestAStrangerWithACloneLearnsNothing(t *testing.T) {
	t.Parallel()
	remote := storetest.NewRepository(t)
	stranger := siteAt(t, "git+"+string(remote)+"#gh-pages")
	s := stranger.withKey(siteKey)
	const commit = "c0ffee15600dc0ffee15600dc0ffee15600dc0de"
	secrets := []string{"HushSuite", errorText, "hush-branch", commit[:12], "Hush Title", "hush-stream", "hush.example"}
	var output strings.Builder
	for _, command := range []*exec.Cmd{
		s.with(privateCI(t)...).command("add", resultFile(t, junit("HushSuite", 0, 3)),
			"--branch=hush-branch", "--commit="+commit, "--title=Hush Title", "--stream=hush-stream"),
		s.command("add", resultFile(t, junit("HushSuite", 1, 3)), "--branch=hush-branch"),
		s.command("config", "report-url", "https://hush.example/"),
		s.command("alias", "test 1", "test 2"),
		s.command("rm", "latest"),
		s.command("verify"),
	} {
		result := succeed(t, command)
		output.WriteString(result.stdout + result.stderr)
	}
	lacks(t, "the output", output.String(), siteKey[4:20])
	contains(t, "the errors of a private repository", s.run(t, "export", "--ctrf=-").stdout, errorText)

	clone := t.TempDir()
	storetest.Git(t, clone, "clone", "--quiet", "--branch=gh-pages", string(remote), ".")
	var pages []string
	for commit := range strings.FieldsSeq(storetest.Git(t, clone, "rev-list", "HEAD")) {
		storetest.Git(t, clone, "checkout", "--quiet", commit)
		files := siteAt(t, clone).storedFiles(t)
		wantNothingReadable(t, files, append(secrets, siteKey[4:20])...)
		envelope := decode[map[string]any](t, files["manifest.json"])
		equal(t, "the manifest's keys", slices.Sorted(maps.Keys(envelope)), []string{"key_id", "sealed", "testlore_format"})
		// Release 1 refuses any format above its own before it looks further.
		equal(t, "the format", fmt.Sprint(envelope["testlore_format"]), "2")
		revision := regexp.MustCompile(`data-revision="\d+"`)
		pages = append(pages, revision.ReplaceAllString(files["index.html"], "")+files["badge.svg"])
	}
	equal(t, "distinct pages", len(slices.Compact(pages)), 1)
	messages := strings.Split(storetest.Git(t, clone, "log", "--format=%s%b", "gh-pages"), "\n")
	equal(t, "commit messages", slices.Compact(messages), []string{"Update the encrypted test history"})

	tip := remote.Git(t, "rev-parse", "gh-pages")
	for _, other := range []site{stranger, stranger.withKey(nextKey)} {
		for _, args := range [][]string{
			{"runs"}, {"add", resultFile(t, junit("shop", 2, 3))}, {"prune", "--all", "--purge-branch"},
			{"repair"}, {"config", "title", "Mine"}, {"decrypt"}, {"export", "--html=-"},
		} {
			refused := execute(other.command(args...))
			equal(t, "exit code of "+args[0], refused.code, 2)
			contains(t, "the refusal of "+args[0], refused.stderr, "TESTLORE_KEY")
		}
	}
	equal(t, "the branch", remote.Git(t, "rev-parse", "gh-pages"), tip)
}

// noisyReport has error text that compresses to more than one chunk of an encrypted file.
func noisyReport() string {
	random := rand.NewChaCha8([32]byte{})
	var report strings.Builder
	report.WriteString(`<testsuite name="noise">`)
	for i := range 600 {
		noise := make([]byte, 2000)
		_, _ = random.Read(noise) // it never fails
		fmt.Fprintf(&report, `<testcase name="test %d"><failure message="% x"/></testcase>`, i, noise)
	}
	return report.String() + "</testsuite>"
}

func TestAnIndependentProgramDecryptsASite(t *testing.T) {
	t.Parallel()
	s := newFolder(t).withKey(siteKey)
	s.addRuns(t, 0, 2, 20)
	s.run(t, "add", resultFile(t, noisyReport()))
	largest := 0
	for name, content := range s.storedFiles(t) {
		if path.Ext(name) == seal.Extension {
			largest = max(largest, len(content))
		}
	}
	if largest < 1<<20+100 {
		t.Fatalf("no file has two chunks; the largest has %d bytes", largest)
	}
	plain := newFolder(t)
	node := exec.Command(storetest.Program(t, "node"), "testdata/decrypt.mjs", s.location, plain.location)
	node.Env = s.environ
	succeed(t, node)
	equal(t, "the totals", plain.totals(t), s.totals(t))
	show := []string{"show", "latest", "--format=json"}
	equal(t, "the latest run is the same", plain.run(t, show...).stdout == s.run(t, show...).stdout, true)
}

func TestConversionsKeepTheHistoryAndLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, plain site) {
		for number := range 3 {
			plain.addRuns(t, number, number, 10)
		}
		want := plain.totals(t)

		plain.withKey(siteKey).run(t, "encrypt")
		first := plain.storedFiles(t)
		wantNothingReadable(t, first, errorText)
		equal(t, "the encrypted history", plain.withKey(siteKey).totals(t), want)

		plain.withKey(nextKey).with("TESTLORE_OLD_KEY="+siteKey).run(t, "encrypt")
		for name := range plain.storedFiles(t) {
			if first[name] != "" && strings.Contains(name, "/") {
				t.Errorf("%s outlasts its key", name)
			}
		}
		equal(t, "exit code with the old key", execute(plain.withKey(siteKey).command("runs")).code, 2)
		equal(t, "the history under the new key", plain.withKey(nextKey).totals(t), want)

		plain.withKey(nextKey).run(t, "decrypt")
		equal(t, "the decrypted history", plain.totals(t), want)
		lacks(t, "the names", fmt.Sprint(slices.Collect(maps.Keys(plain.storedFiles(t)))), seal.Extension)
	})
}

func TestEncryptCanDropThePlainCommits(t *testing.T) {
	t.Parallel()
	remote := storetest.NewRepository(t)
	s := siteAt(t, "git+"+string(remote)+"#gh-pages")
	s.addRuns(t, 0, 1, 3)
	contains(t, "the warning", s.withKey(siteKey).run(t, "encrypt").stderr, "old commits")
	contains(t, "the branch before", everythingIn(t, remote), "expected the tax")
	s.withKey(siteKey).run(t, "encrypt", "--purge-branch")
	lacks(t, "the branch", everythingIn(t, remote), "expected the tax", "PAR1")
}

func TestJobsThatRaceAnEncryptionLoseNothing(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, plain site) {
		plain.addRuns(t, 0, 0, 10)
		s := plain.withKey(siteKey)
		stored := make(chan bool)
		for number := 1; number <= 3; number++ {
			add := plain.command("add", resultFile(t, junit("shop", number, 10)))
			go func() { stored <- execute(add).code == 0 }()
		}
		encrypted := execute(s.command("encrypt"))
		want := 1
		for range 3 {
			if <-stored {
				want++
			}
		}
		equal(t, "exit code of encrypt", encrypted.code, 0)
		var commands []*exec.Cmd
		for number := 4; number <= 6; number++ {
			commands = append(commands, s.command("add", resultFile(t, junit("shop", number, 10))), s.command("prune", "--now"))
		}
		succeedTogether(t, commands)
		equal(t, "runs", len(s.runs(t)), want+3)
		s.run(t, "verify")
		s.run(t, "encrypt")
		wantNothingReadable(t, s.storedFiles(t), errorText)
	})
}

func TestAPrivateRepositorysPolicyOutlastsTheJob(t *testing.T) {
	t.Parallel()
	laptop := newBranch(t)
	laptop.with(privateCI(t)...).addRuns(t, 0, 0, 3)
	equal(t, "the setting", laptop.run(t, "config", "errors").stdout, "none\n")
	contains(t, "the notice", laptop.addRuns(t, 1, 1, 3).stderr, "no error text is stored")
	local := newFolder(t)
	local.addRuns(t, 2, 2, 3)
	laptop.run(t, "add", local.location)
	equal(t, "the stored errors", laptop.run(t, "errors", "--search=tax", "--format=json").stdout, "[]\n")

	encrypted := laptop.withKey(siteKey)
	encrypted.run(t, "encrypt")
	encrypted.addRuns(t, 3, 3, 3)
	contains(t, "an encrypted run", encrypted.run(t, "export", "--ctrf=-").stdout, errorText)
	encrypted.run(t, "decrypt")
	equal(t, "the setting once it is plain again", laptop.run(t, "config", "errors").stdout, "none\n")
}
