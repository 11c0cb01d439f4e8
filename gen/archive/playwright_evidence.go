package archive

import (
	"cmp"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// playwrightEvidence is the fields of an attempt that hold evidence, beside its steps.
type playwrightEvidence struct {
	Stdout      extraOutput                     `json:"stdout"`
	Stderr      extraOutput                     `json:"stderr"`
	Attachments extraList[playwrightAttachment] `json:"attachments"`
}

type playwrightAttachment struct {
	Name        scalar    `json:"name"`
	ContentType scalar    `json:"contentType"`
	Path        scalar    `json:"path"`
	Body        extraBody `json:"body"`
	Base64      extraBody `json:"base64"` // a blob report's name for the body
}

func (a *playwrightAttempt) setEvidence(in *input, result *model.Result) {
	present := a.Stdout.present || a.Stderr.present || a.Attachments.present || len(a.Steps) > 0
	snippet := ""
	if a.Error != nil {
		snippet = string(a.Error.Snippet)
	}
	in.setEvidence(result, present || snippet != "", func() model.Evidence {
		e := model.Evidence{
			Snippet: withoutPlace(snippet),
			Steps:   playwrightSteps(a.Steps),
			Output:  outputs(a.Stdout.String(), a.Stderr.String()),
		}
		for _, file := range a.Attachments.items {
			body := &file.Body
			if !body.present {
				body = &file.Base64
			}
			if !strings.HasPrefix(string(file.Name), "_") { // those are Playwright's own
				e.Attachments = append(e.Attachments, in.attachment(file.Name, file.ContentType, file.Path, body))
			}
		}
		return e
	})
}

// withoutPlace drops the line that names a snippet's file, which the stack does too.
func withoutPlace(snippet string) string {
	first, rest, ok := strings.Cut(snippet, "\n\n")
	if ok && !strings.Contains(first, "|") {
		return rest
	}
	return snippet
}

func playwrightSteps(steps []playwrightStep) []model.Step {
	var list []model.Step
	for i := range steps {
		s := &steps[i]
		if s.Category == "test.attach" { // the attachment says as much
			continue
		}
		outcome, problem := model.Passed, ""
		if s.Error != nil {
			outcome = model.Failed
			problem = string(cmp.Or(s.Error.value.Message, s.Error.value.Value))
		}
		title := strings.TrimSpace(s.Title + " " + string(s.Subtitle))
		step := newStep(title, outcome, s.Duration.float(), problem, playwrightSteps(s.Steps))
		step.File = string(s.Location.value.File)
		step.Line = s.Location.value.Line.orZero()
		list = append(list, step)
	}
	return list
}

// playwrightStepEvidence is the fields of a step that only evidence needs.
type playwrightStepEvidence struct {
	Subtitle extraText   `json:"subtitle"`
	Duration extraNumber `json:"duration"`
	Location object[struct {
		File extraText   `json:"file"`
		Line extraNumber `json:"line"`
	}] `json:"location"`
	Error *object[struct {
		Message extraText `json:"message"`
		Value   extraText `json:"value"`
	}] `json:"error"`
}
