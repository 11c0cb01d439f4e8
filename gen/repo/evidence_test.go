package repo_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/internal/storetest"
	"github.com/testlore/testlore/gen/publish"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/store"
)

// screenshot has content that follows from its seed, and does not compress.
func screenshot(seed, size int) model.Attachment {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(content)
	return model.Attachment{
		Name: "shot" + strconv.Itoa(seed), Form: model.FormPNG, Bytes: int64(size),
		Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil },
	}
}

// failure is a run of one failed test with evidence, some hours after the epoch.
func failure(key string, hours int, job model.Job, attachments ...model.Attachment) *model.Record {
	job.StartedAt = epoch.Add(time.Duration(hours) * time.Hour).UnixMilli()
	r := record(key, job, "pays=failed")
	r.Results[0].Attempts[0].Evidence = &model.Evidence{
		Output: []model.Output{{Stream: "stdout", Text: "log of " + key}}, Attachments: attachments,
	}
	return r
}

func evidenceSite(t *testing.T, days int, size int64) (*repo.Site, string) {
	s, folder := folderSite(t)
	s.Now = func() time.Time { return epoch }
	limitEvidence(t, s, days, size)
	return s, folder
}

func limitEvidence(t *testing.T, s *repo.Site, days int, size int64) {
	t.Helper()
	err := s.Configure(t.Context(), func(m *history.Manifest) error {
		m.Settings.EvidenceDays = days
		m.Settings.EvidenceBytes = size
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// wantEvidence compares each attempt's run, state and attachments, and verifies the site.
func wantEvidence(t *testing.T, s *repo.Site, want string) {
	t.Helper()
	h := read(t, s)
	var got []string
	for _, result := range must(h.Results(t.Context(), history.ResultQuery{Runs: h.AllRuns, Columns: history.WithAll})) {
		for _, attempt := range result.Result().Attempts {
			if attempt.EvidenceID == "" {
				continue
			}
			evidence := must(h.ReadEvidence(t.Context(), []string{attempt.EvidenceID}))[0]
			words := []string{result.Run.ID, string(evidence.State)}
			for _, attachment := range evidence.Attachments {
				words = append(words, strings.TrimSuffix(attachment.Name+": "+attachment.Absent, ": "))
			}
			got = append(got, strings.Join(words, " "))
		}
	}
	if strings.Join(got, ", ") != want {
		t.Errorf("the evidence is %q, want %q", strings.Join(got, ", "), want)
	}
	verify(t, s)
}

func wantFiles(t *testing.T, folder, pattern string, want int) {
	t.Helper()
	if got := must(filepath.Glob(filepath.Join(folder, "evidence", pattern))); len(got) != want {
		t.Errorf("%d files match %s, want %d: %v", len(got), pattern, want, got)
	}
}

func TestEqualEvidenceIsStoredOnceAndGoesWithItsLastRun(t *testing.T) {
	s, folder := evidenceSite(t, 0, 0)
	add(t, s, failure("a", 0, model.Job{}, screenshot(1, 9000), screenshot(1, 9000)))
	add(t, s, failure("b", 1, model.Job{}, screenshot(1, 9000), screenshot(2, 9000)))
	wantFiles(t, folder, "*.png", 2)
	wantFiles(t, folder, "*.js", 2) // of the descriptions alone
	if !slices.Contains(read(t, s).WriterFeatures, history.FeatureEvidence) {
		t.Error("the site does not list the feature")
	}
	removeOldest := repo.Removal{Choose: func(h *history.History) ([]*model.Run, error) { return h.AllRuns[:1], nil }}
	must(s.Remove(t.Context(), removeOldest))
	wantEvidence(t, s, "b stored shot1 shot2")
	must(s.Remove(t.Context(), removeOldest))
	wantFiles(t, folder, "*", 0)
	if features := read(t, s).WriterFeatures; len(features) > 0 {
		t.Errorf("a site without evidence lists %v", features)
	}
}

func TestEvidenceSurvivesAReRunAndOtherJobs(t *testing.T) {
	s, _ := evidenceSite(t, 0, 0)
	add(t, s, failure("a", 0, model.Job{Name: "e2e", Attempt: 1}, screenshot(1, 100)))
	add(t, s, record("a", model.Job{Name: "unit"}, "adds=passed"))
	add(t, s, failure("a", 1, model.Job{Name: "e2e", Attempt: 2}, screenshot(2, 100)))
	add(t, s, record("a", model.Job{Name: "e2e", Attempt: 3, StartedAt: epoch.Add(2 * time.Hour).UnixMilli()}, "pays=passed"))
	wantEvidence(t, s, "a stored shot1, a stored shot2")
}

func TestAddingAgainBringsBackLostEvidence(t *testing.T) {
	for _, pattern := range []string{"*.png", "*.json*", "*"} {
		for _, repairs := range []bool{false, true} {
			t.Run(fmt.Sprint(pattern, repairs), func(t *testing.T) {
				s, folder := evidenceSite(t, 0, 0)
				input := failure("a", 0, model.Job{}, screenshot(1, 100), screenshot(2, 100))
				add(t, s, input)
				for _, name := range must(filepath.Glob(filepath.Join(folder, "evidence", pattern))) {
					if err := os.Remove(name); err != nil {
						t.Fatal(err)
					}
				}
				if repairs {
					must(s.Repair(t.Context(), repo.RepairOptions{}))
				}
				add(t, s, input)
				wantEvidence(t, s, "a stored shot1 shot2")
				revision := read(t, s).Revision
				add(t, s, input)
				if read(t, s).Revision != revision {
					t.Error("a third add changed the site")
				}
			})
		}
	}
}

func TestAnAttachmentThatWasNotFoundCanBeAddedLater(t *testing.T) {
	s, folder := evidenceSite(t, 0, 0)
	without := failure("a", 0, model.Job{}, screenshot(1, 100), model.Attachment{Name: "shot2", Absent: "not found"})
	add(t, s, without)
	add(t, s, failure("a", 0, model.Job{}, screenshot(1, 100), screenshot(2, 100)))
	add(t, s, without)
	wantEvidence(t, s, "a stored shot1 shot2")
	wantFiles(t, folder, "*.json", 1)
}

func TestEvidenceThatWasLeftOutCanBeAddedLater(t *testing.T) {
	s, _ := evidenceSite(t, 0, 0)
	bare := failure("a", 0, model.Job{})
	bare.Results[0].Attempts[0].Evidence = &model.Evidence{}
	if added := add(t, s, bare); added.Evidence.LeftOut != 1 {
		t.Errorf("the add reports %+v", added.Evidence)
	}
	wantEvidence(t, s, "a left_out")
	whole := failure("a", 0, model.Job{}, screenshot(1, 100))
	revision := add(t, s, whole).History.Revision
	wantEvidence(t, s, "a stored shot1")
	if again := add(t, s, whole); again.History.Revision != revision {
		t.Error("adding the same evidence again changed the site")
	}
}

func TestTheOldestEvidenceExpiresFirst(t *testing.T) {
	s, folder := evidenceSite(t, 2, 250_000)
	for i, hours := range []int{-10, -30, -20} {
		add(t, s, failure(fmt.Sprint(hours), hours, model.Job{}, screenshot(i, 100_000)))
	}
	wantEvidence(t, s, "-30 expired, -20 stored shot2, -10 stored shot0")
	wantFiles(t, folder, "*.png", 2)

	s.Now = func() time.Time { return epoch.Add(30 * time.Hour) }
	add(t, s, record("green", model.Job{}, "pays=passed"))
	wantEvidence(t, s, "-30 expired, -20 expired, -10 stored shot0")

	limitEvidence(t, s, 2, 50_000)
	wantFiles(t, folder, "*", 0)
}

func TestAnOldRunKeepsItsEvidenceUntilTheNextChange(t *testing.T) {
	s, _ := evidenceSite(t, 1, 0)
	if added := add(t, s, failure("old", -100, model.Job{})); !added.Evidence.Old {
		t.Errorf("the add reports %+v", added.Evidence)
	}
	wantEvidence(t, s, "old stored")
	must(s.Remove(t.Context(), repo.Removal{Choose: func(*history.History) ([]*model.Run, error) { return nil, nil }}))
	wantEvidence(t, s, "old expired")
}

func TestOneRunBeyondTheLimitKeepsItsPictures(t *testing.T) {
	s, _ := evidenceSite(t, 0, 150_000)
	trace := screenshot(1, 60_000)
	trace.Form = model.FormZip
	add(t, s, failure("a", 0, model.Job{}, trace, screenshot(2, 100_000)))
	wantEvidence(t, s, "a stored shot1: it did not fit in the site's evidence-size shot2")
}

func TestWithheldErrorsLeaveOnlyPictures(t *testing.T) {
	s, folder := evidenceSite(t, 0, 0)
	log := screenshot(1, 100)
	log.Form = model.FormText
	input := inputOf(failure("a", 0, model.Job{}, log, screenshot(2, 100)))
	input.Errors = history.ErrorsNone
	must(s.Add(t.Context(), input))
	wantEvidence(t, s, "a stored shot1: the site does not store errors in full shot2")
	description := must(os.ReadFile(must(filepath.Glob(filepath.Join(folder, "evidence", "*.json")))[0]))
	if bytes.Contains(description, []byte("log of")) {
		t.Errorf("the output was stored: %s", description)
	}
}

func TestVerifyFindsDamagedEvidence(t *testing.T) {
	s, folder := evidenceSite(t, 0, 0)
	add(t, s, failure("a", 0, model.Job{}, screenshot(1, 100), screenshot(2, 100)))
	pictures := must(filepath.Glob(filepath.Join(folder, "evidence", "*.png")))
	if os.Remove(pictures[0]) != nil || os.WriteFile(pictures[1], make([]byte, 100), 0o644) != nil {
		t.Fatal("cannot damage the site")
	}
	if damage := must(s.Verify(t.Context())).Damage; len(damage) != 2 {
		t.Errorf("verify found %v", damage)
	}
	add(t, s, failure("b", 1, model.Job{}, screenshot(3, 100))) // nothing is stuck
}

func TestCopiesAndEncryptionCarryEvidence(t *testing.T) {
	source, _ := evidenceSite(t, 0, 0)
	add(t, source, failure("a", 0, model.Job{}, screenshot(1, 3_000_000)))
	copyOf := func(key *seal.Key) (*repo.Site, string) {
		s, folder := evidenceSite(t, 0, 0)
		if key != nil {
			s.Key = key
			s.OtherKeys = []*seal.Key{nil}
			must(s.Convert(t.Context()))
		}
		must(s.Add(t.Context(), repo.Input{Sources: []*history.History{read(t, source)}}))
		return s, folder
	}
	plain, _ := copyOf(nil)
	wantEvidence(t, plain, "a stored shot1")

	source.Key = must(seal.ParseKey(seal.NewKey()))
	source.OtherKeys = []*seal.Key{nil}
	must(source.Convert(t.Context()))
	wantEvidence(t, source, "a stored shot1")
	encrypted, folder := copyOf(source.Key)
	wantEvidence(t, encrypted, "a stored shot1")
	wantFiles(t, folder, "*.png", 0)
	wantFiles(t, folder, "*.js", 2)

	plain, folder = copyOf(nil)
	wantEvidence(t, plain, "a left_out")
	wantFiles(t, folder, "*", 0)
}

func TestABranchDropsExpiredEvidence(t *testing.T) {
	const limit = 1_000_000
	for _, shared := range []bool{false, true} {
		repository := string(storetest.NewRepository(t))
		branch := must(store.New("git+"+repository+"#pages", storetest.Environ(t), t.TempDir()))
		t.Cleanup(func() { _ = branch.Close() })
		if shared {
			state := must(branch.Open(t.Context(), store.ForWriting))
			if err := state.Commit(t.Context(), store.Change{Pages: []store.File{{Name: "docs.html"}}}); err != nil {
				t.Fatal(err)
			}
		}
		warnings := 0
		s := &repo.Site{Store: branch, Publisher: publish.For(branch, smallViewer), Warn: func(error) { warnings++ }}
		s.Now = func() time.Time { return epoch }
		limitEvidence(t, s, 0, limit)
		for i := range 7 {
			add(t, s, failure(strconv.Itoa(i), i, model.Job{}, screenshot(i, 600_000)))
		}
		usage := must(exec.Command("git", "-C", repository, "rev-list", "--objects", "--disk-usage", "pages").Output())
		size := must(strconv.Atoi(strings.TrimSpace(string(usage))))
		if (size > 2*limit) != shared || (warnings > 0) != shared {
			t.Errorf("a branch that is shared (%v) holds %d bytes, after %d warnings", shared, size, warnings)
		}
		verify(t, s)
	}
}

func TestRepairRestoresOrGivesUpEvidence(t *testing.T) {
	s, folder := evidenceSite(t, 0, 0)
	backup, _ := evidenceSite(t, 0, 0)
	inBoth := failure("a", 0, model.Job{}, screenshot(1, 100))
	add(t, backup, record("other", model.Job{}, "pays=passed"))
	add(t, backup, inBoth)
	add(t, s, inBoth, failure("b", 1, model.Job{}, screenshot(2, 100)))
	add(t, s, failure("c", 2, model.Job{}))
	// Revision 2 has the runs a and b, whose descriptions keep their script copies.
	for _, pattern := range []string{"e-2-*.png", "e-2-*.json", "e-3-*"} {
		for _, file := range must(filepath.Glob(filepath.Join(folder, "evidence", pattern))) {
			if err := os.Remove(file); err != nil {
				t.Fatal(err)
			}
		}
	}
	repaired := must(s.Repair(t.Context(), repo.RepairOptions{From: []*repo.Snapshot{must(backup.Read(t.Context()))}}))
	if len(repaired.Mended) != 3 || len(repaired.Lost) != 2 {
		t.Errorf("the repair reports %+v", repaired)
	}
	wantEvidence(t, s, "a stored shot1, b stored shot2: the stored file was lost, c damaged")
	add(t, s, failure("d", 3, model.Job{}, screenshot(2, 100)))
	verify(t, s)
}

func copyFrom(t *testing.T, source *repo.Site) repo.Input {
	return repo.Input{Sources: []*history.History{read(t, source)}}
}

func encrypt(t *testing.T, s *repo.Site) repo.Converted {
	s.Key = must(seal.ParseKey(seal.NewKey()))
	s.OtherKeys = []*seal.Key{nil}
	return must(s.Convert(t.Context()))
}

func TestOnlyTheCallerTakesEvidenceOutOfEncryption(t *testing.T) {
	source, _ := evidenceSite(t, 0, 0)
	add(t, source, failure("a", 0, model.Job{}, screenshot(1, 100)))
	encrypt(t, source)
	keepEvidence := func(m *history.Manifest) error {
		m.Settings.Evidence = new(true)
		return nil
	}
	plain, folder := evidenceSite(t, 0, 0)
	for _, s := range []*repo.Site{source, plain} {
		if read(t, plain).Settings.Evidence != nil {
			t.Error("the plain site inherited the setting")
		}
		if err := s.Configure(t.Context(), keepEvidence); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if added := must(plain.Add(t.Context(), copyFrom(t, source))); !added.Evidence.FromEncrypted {
				t.Errorf("the copy reports %+v", added.Evidence)
			}
			wantFiles(t, folder, "*", 0)
		}
	}
	input := copyFrom(t, source)
	input.Evidence = new(true)
	must(plain.Add(t.Context(), input))
	wantEvidence(t, plain, "a stored shot1")
}

func TestEncryptionKeepsEvidenceThatOutgrowsTheLimit(t *testing.T) {
	s, _ := evidenceSite(t, 0, 250_000)
	add(t, s, failure("a", 0, model.Job{}, screenshot(1, 100_000)))
	add(t, s, failure("b", 1, model.Job{}, screenshot(2, 100_000)))
	needs := encrypt(t, s).EvidenceNeeds
	wantEvidence(t, s, "a stored shot1, b stored shot2")
	if needs <= 250_000 {
		t.Fatalf("the evidence is said to need %d bytes", needs)
	}
	limitEvidence(t, s, 0, needs)
	wantEvidence(t, s, "a stored shot1, b stored shot2")
	limitEvidence(t, s, 0, 250_000)
	wantEvidence(t, s, "a expired, b stored shot2")
}

func TestACopySaysWhatEvidenceItLacks(t *testing.T) {
	source, folder := evidenceSite(t, 0, 0)
	add(t, source, failure("a", 0, model.Job{}, screenshot(1, 100)))
	if err := os.Remove(must(filepath.Glob(filepath.Join(folder, "evidence", "*.png")))[0]); err != nil {
		t.Fatal(err)
	}
	add(t, source, failure("b", 1, model.Job{}, screenshot(2, 100_000)))
	add(t, source, failure("c", 2, model.Job{}, screenshot(3, 100_000)))
	small, _ := evidenceSite(t, 0, 150_000)
	got := must(small.Add(t.Context(), copyFrom(t, source))).Evidence
	if got.Stored != 1 || got.NoRoom != 2 || got.Damaged != 1 {
		t.Errorf("the copy reports %+v", got)
	}
}
