package repo_test

import (
	"strings"
	"testing"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/repo"
)

func (f fixture) copyFrom(sources ...fixture) repo.Added {
	var input repo.Input
	for _, source := range sources {
		input.Sources = append(input.Sources, read(f.t, source.Site))
	}
	return must(f.Add(f.t.Context(), input))
}

func (f fixture) ids() (ids []string) {
	for _, run := range read(f.t, f.Site).AllRuns {
		ids = append(ids, run.ID)
	}
	return ids
}

func (f fixture) removeLatest() {
	latest := func(h *history.History) ([]*model.Run, error) { return h.AllRuns[len(h.AllRuns)-1:], nil }
	must(f.Remove(f.t.Context(), repo.Removal{Choose: latest}))
}

func (f fixture) configure(settings history.Settings) {
	must(0, f.Configure(f.t.Context(), func(m *history.Manifest) error {
		m.Settings = settings
		return nil
	}))
}

func TestARemovedRunReturnsThroughNoCopy(t *testing.T) {
	leak := shopRecord(2, 1, "leaked-title=failed")
	older := newFixture(t, nil)
	add(t, older.Site, shopRecord(1, 1, "a=passed"), leak)
	newer := older.clone()
	newer.removeLatest()
	for name, calls := range map[string][][]fixture{
		"together": {{older, newer}}, "older first": {{older}, {newer}}, "newer first": {{newer}, {older}},
	} {
		f := newFixture(t, nil)
		for _, sources := range calls {
			f.copyFrom(sources...)
		}
		add(t, f.Site, leak)
		same(t, name, f.ids(), []string{"run1"})
		for file, content := range contentsOf(t, f.folder) {
			if strings.Contains(content, "leaked") {
				t.Errorf("%s: %s holds the run", name, file)
			}
		}
		verify(t, f.Site)
	}
}

func TestACopyKeepsRestoredAndUnrelatedRuns(t *testing.T) {
	run := shopRecord(1, 1, "a=failed")
	removed := newFixture(t, nil)
	add(t, removed.Site, run)
	removed.removeLatest()
	restored := removed.clone()
	input := inputOf(run)
	input.Restore = true
	must(restored.Add(t.Context(), input))

	f := newFixture(t, nil)
	f.copyFrom(restored)
	f.copyFrom(removed)
	same(t, "a copy of a site that restored the run", f.ids(), []string{"run1"})

	unrelated := newFixture(t, nil)
	add(t, unrelated.Site, shopRecord(1, 1, "b=passed"))
	unrelated.copyFrom(removed)
	same(t, "another run with the same key", unrelated.ids(), []string{"run1"})

	archive := newFixture(t, nil)
	add(t, archive.Site, run)
	must(archive.Add(t.Context(), repo.Input{Sources: []*history.History{read(t, removed.Site)}, Restore: true}))
	same(t, "a copy that takes no removals", archive.ids(), []string{"run1"})
}

func TestACopyCarriesSettings(t *testing.T) {
	settings := history.Settings{
		ReportURL: "https://example.com/", MainBranch: "trunk", Errors: history.ErrorsMessage, Masks: []string{`\d+`},
		Private: true, Evidence: new(true), EvidenceDays: 3, EvidenceBytes: 5e6,
	}
	policy := &history.Retention{Keep: 1}
	source := newFixture(t, nil)
	source.configure(settings)
	none := func(*history.History) ([]*model.Run, error) { return nil, nil }
	must(source.Remove(t.Context(), repo.Removal{Choose: none, SetPolicy: true, Policy: policy}))

	fresh := newFixture(t, nil).copyFrom(source).History
	same(t, "the settings of a new copy", fresh.Settings, settings)
	same(t, "the policy of a new copy", fresh.Retention, policy)

	own := newFixture(t, nil)
	own.configure(history.Settings{MainBranch: "main", Errors: history.ErrorsFull, Masks: []string{"x"}})
	add(t, own.Site, shopRecord(1, 1, "a=passed"), shopRecord(2, 1, "a=passed"))
	settings.MainBranch = "main"
	settings.Masks = []string{"x", `\d+`}
	same(t, "the settings of a merged site", own.copyFrom(source).History.Settings, settings)
	same(t, "the runs of a merged site", own.ids(), []string{"run1", "run2"})

	private := newFixture(t, nil)
	private.configure(history.Settings{Private: true})
	same(t, "the policy of a private site", private.copyFrom(source).History.ErrorPolicy(), history.ErrorsNone)
}

func TestTheSitesErrorPolicyAppliesToEveryCaller(t *testing.T) {
	failure := shopRecord(1, 1, "a=failed")
	failure.Jobs[0].Problem = "no database"
	failure.Results[0].SetError(&model.Error{Message: "a broke", Stack: "at a.js:1", File: "a.js", Line: 1})
	failure.Results[0].Attempts[0].Page = &model.Page{Wrong: 1, Tables: []model.Table{{{{Text: "cell"}}}}}
	local := newFixture(t, nil)
	add(t, local.Site, failure)
	type stored struct {
		Error   model.Error
		Tables  int
		Problem string
		Omitted model.Omission
	}
	const outside = "An error occurred outside the tests."
	full := stored{failure.Results[0].Last().Error, 1, "no database", model.OmittedNothing}
	for name, c := range map[string]struct {
		settings history.Settings
		flag     history.ErrorPolicy
		want     stored
	}{
		"default": {want: full},
		"message": {
			settings: history.Settings{Errors: history.ErrorsMessage},
			want:     stored{model.Error{Message: "a broke"}, 1, "no database", model.OmittedStacks},
		},
		"flag":             {flag: history.ErrorsNone, want: stored{Problem: outside, Omitted: model.OmittedErrors}},
		"private":          {settings: history.Settings{Private: true}, want: stored{Problem: outside, Omitted: model.OmittedPrivate}},
		"private, by flag": {settings: history.Settings{Private: true}, flag: history.ErrorsFull, want: full},
	} {
		for _, input := range []repo.Input{inputOf(failure), {Sources: []*history.History{read(t, local.Site)}}} {
			f := newFixture(t, nil)
			f.configure(c.settings)
			input.Errors = c.flag
			added := must(f.Add(t.Context(), input))
			record := must(repo.RecordOf(t.Context(), added.History, added.Last))
			last := record.Results[0].Last()
			same(t, name, stored{last.Error, len(last.Page.Tables), record.Jobs[0].Problem, record.Jobs[0].Omitted}, c.want)
		}
	}
	same(t, "the caller's record", failure.Results[0].ErrorText(), "a broke")
}
