package archive

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// allureEvidence is the fields of a result, step or fixture that hold evidence.
type allureEvidence struct {
	Steps       extraList[allureStep] `json:"steps"`
	Attachments extraList[struct {
		Name   scalar `json:"name"`
		Source scalar `json:"source"`
		Type   scalar `json:"type"`
	}] `json:"attachments"`
}

type allureStep struct {
	Name    scalar `json:"name"`
	Status  scalar `json:"status"`
	Start   moment `json:"start"`
	Stop    moment `json:"stop"`
	Details object[struct {
		Message scalar `json:"message"`
	}] `json:"statusDetails"`
	Parameters extraList[struct {
		Name  scalar `json:"name"`
		Value scalar `json:"value"`
		Mode  scalar `json:"mode"`
	}] `json:"parameters"`
	allureEvidence
}

func (a *allureEvidence) setEvidence(in *input, result *model.Result) {
	in.setEvidence(result, a.Steps.present || a.Attachments.present, a.evidence)
}

// evidence lists the attachments of all steps together.
func (a *allureEvidence) evidence() model.Evidence {
	var e model.Evidence
	for i := range a.Steps.items {
		step := &a.Steps.items[i]
		inner := step.evidence()
		e.Attachments = append(e.Attachments, inner.Attachments...)
		onlyAttaches := step.Status == "" && len(inner.Steps) == 0 && len(inner.Attachments) > 0
		if !onlyAttaches {
			outcome := stepOutcome(string(step.Status))
			e.Steps = append(e.Steps, newStep(step.title(), outcome, step.ms(), string(step.Details.value.Message), inner.Steps))
		}
	}
	for _, file := range a.Attachments.items {
		e.Attachments = append(e.Attachments, model.Attachment{
			Name: string(file.Name), ContentType: string(file.Type), Path: string(file.Source), Bytes: model.Unknown,
		})
	}
	return e
}

func (s *allureStep) title() string {
	var pairs []string
	for _, p := range s.Parameters.items {
		if p.Mode != "masked" && p.Mode != "hidden" {
			pairs = append(pairs, string(p.Name)+"="+string(p.Value))
		}
	}
	if len(pairs) == 0 {
		return string(s.Name)
	}
	return string(s.Name) + " (" + strings.Join(pairs, ", ") + ")"
}

func (s *allureStep) ms() float64 {
	if s.Start.ms == 0 || s.Stop.ms == 0 {
		return math.NaN()
	}
	return float64(s.Stop.ms - s.Start.ms)
}

// AllureContainerSuffix ends the name of a file that holds the fixtures of some Allure results.
const AllureContainerSuffix = "-container.json"

type allureContainer struct {
	Children stringList            `json:"children"`
	Befores  extraList[allureStep] `json:"befores"`
	Afters   extraList[allureStep] `json:"afters"`
}

// AllureFixtures holds the set-up and tear-down of results, by their uuid. A tear-down often takes the screenshot.
type AllureFixtures map[string][]*allureContainer

// ReadAllureFixtures passes over a container that cannot be read, as it holds no result.
func ReadAllureFixtures(files []File) AllureFixtures {
	fixtures := AllureFixtures{}
	reader := &Reader{}
	reader.scanner.Extras = true
	for _, file := range files {
		text, err := ReadText(file)
		container := new(allureContainer)
		if err != nil || decodeBytes(&reader.scanner, []byte(text), container) != nil {
			continue
		}
		for _, child := range container.Children {
			fixtures[child] = append(fixtures[child], container)
		}
	}
	return fixtures
}

// NeedsFixtures reports whether the report is an Allure result that failed.
func (r *Report) NeedsFixtures() bool { return r.allureID != "" && r.Results[0].Outcome.Failing() }

// AddTo puts the fixtures of a report that needs them around its steps.
func (f AllureFixtures) AddTo(r *Report) {
	var before, after allureEvidence
	for _, container := range f[r.allureID] {
		before.Steps.items = append(before.Steps.items, container.Befores.items...)
		after.Steps.items = append(after.Steps.items, container.Afters.items...)
	}
	last := r.Results[0].Last()
	e := cmp.Or(last.Evidence, &model.Evidence{})
	setUp := before.asStep("Set up")
	tearDown := after.asStep("Tear down")
	e.Steps = slices.Concat(setUp.Steps, e.Steps, tearDown.Steps)
	e.Attachments = slices.Concat(setUp.Attachments, e.Attachments, tearDown.Attachments)
	if !e.Empty() {
		boundEvidence(e)
		last.Evidence = e
		r.Results[0].SetLast(last)
	}
}

// asStep gathers fixtures under one step, in the order in which they ran.
func (a *allureEvidence) asStep(title string) model.Evidence {
	slices.SortStableFunc(a.Steps.items, func(x, y allureStep) int { return cmp.Compare(x.Start.ms, y.Start.ms) })
	e := a.evidence()
	if len(e.Steps) == 0 {
		return e
	}
	outcome, ms := model.Passed, int32(0)
	for _, step := range e.Steps {
		ms = model.Sum(ms, step.DurationMs)
		if step.Outcome.Failing() {
			outcome = model.Failed
		}
	}
	e.Steps = []model.Step{newStep(title, outcome, float64(ms), "", e.Steps)}
	return e
}
