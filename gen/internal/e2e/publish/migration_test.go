package publish

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/gen/store"
)

// releasedSites are the folders of testdata whose site release 1 wrote.
var releasedSites = []string{"format-1", "release-1-folder"}

// putReleased stores such a site as it is.
func (s site) putReleased(t *testing.T, name string) site {
	t.Helper()
	var change store.Change
	for name, content := range filesBelow(t, filepath.Join(checkout, "testdata", name, "site")) {
		file := store.File{Name: name, Data: []byte(content)}
		switch {
		case name == store.ManifestName:
			change.Manifest = file.Data
		case strings.Contains(name, "/"):
			change.Files = append(change.Files, file)
		default:
			change.Pages = append(change.Pages, file)
		}
	}
	s.tamper(t, change)
	return s
}

type manifestHead struct {
	Format   int `json:"testlore_format"`
	Revision int `json:"revision"`
}

func (s site) head(t *testing.T) manifestHead {
	t.Helper()
	state := s.open(t, store.ForReading)
	defer state.Close()
	return decode[manifestHead](t, string(state.Manifest()))
}

// addToOwnStream leaves the totals of the released runs as they are.
func addToOwnStream(t *testing.T, number int) []string {
	return []string{"add", resultFile(t, junit("later", number, 10)), "--stream=later"}
}

// tests is totals without verify, which would miss the viewer that the released sites lack.
func (s site) tests(t *testing.T) string {
	t.Helper()
	return s.run(t, "tests", "--format=csv").stdout
}

// releasedTests are the totals of the tests that a site had before addToOwnStream.
func (s site) releasedTests(t *testing.T) []string {
	t.Helper()
	lines := strings.Split(s.totals(t), "\n")
	return slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, ",later,") })
}

func TestMigrationIsPartOfTheFirstCommit(t *testing.T) {
	t.Parallel()
	for _, name := range releasedSites {
		t.Run(name, func(t *testing.T) {
			onEachStore(t, func(t *testing.T, s site) {
				before := s.putReleased(t, name).storedFiles(t)
				released := s.head(t)
				want := s.tests(t)
				runs := len(s.runs(t))
				execute(s.command("check", resultFile(t, junit("later", 0, 10))))
				s.run(t, "prune", "--all", "--dry-run")
				s.run(t, "repair", "--dry-run")
				equal(t, "reading changed nothing", maps.Equal(s.storedFiles(t), before), true)

				s.run(t, addToOwnStream(t, 0)...)
				equal(t, "the manifest", s.head(t), manifestHead{Format: 2, Revision: released.Revision + 1})
				equal(t, "the released tests", s.releasedTests(t), strings.Split(want, "\n"))
				equal(t, "runs", len(s.runs(t)), runs+1)
			})
		})
	}
}

func TestParallelWritersMigrateOnce(t *testing.T) {
	t.Parallel()
	const jobs = 6
	onEachStore(t, func(t *testing.T, s site) {
		released := s.putReleased(t, "format-1").head(t)
		want := strings.Split(s.tests(t), "\n")
		runs := len(s.runs(t))
		var commands []*exec.Cmd
		for number := range jobs {
			commands = append(commands, s.command(addToOwnStream(t, number)...))
		}
		succeedTogether(t, commands)
		equal(t, "the manifest", s.head(t), manifestHead{Format: 2, Revision: released.Revision + jobs})
		equal(t, "the released tests", s.releasedTests(t), want)
		equal(t, "runs", len(s.runs(t)), runs+jobs)
	})
}

func TestAReleasedSiteIsEncryptedOrRepairedInOneStep(t *testing.T) {
	t.Parallel()
	encrypted := newFolder(t).putReleased(t, "format-1")
	want := encrypted.tests(t)
	encrypted.withKey(siteKey).run(t, "encrypt")
	wantNothingReadable(t, encrypted.storedFiles(t))
	equal(t, "the encrypted history", encrypted.withKey(siteKey).totals(t), want)

	for name := range newFolder(t).putReleased(t, "format-1").storedFiles(t) {
		if !strings.Contains(name, "-32-") { // the oldest files are one of each kind
			continue
		}
		s := newFolder(t).putReleased(t, "format-1")
		s.tamper(t, store.Change{Delete: []string{name}})
		contains(t, "the report", s.run(t, "repair").stdout, name)
		s.run(t, "verify")
	}
}
