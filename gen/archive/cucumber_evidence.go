package archive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// cucumberStepEvidence is the fields of a step that only evidence needs.
type cucumberStepEvidence struct {
	Keyword    extraText   `json:"keyword"`
	Output     extraOutput `json:"output"`
	Embeddings extraList[struct {
		Name     scalar    `json:"name"`
		MimeType scalar    `json:"mime_type"`
		Data     extraBody `json:"data"`
		Media    object[struct {
			Type scalar `json:"type"`
		}] `json:"media"`
	}] `json:"embeddings"`
}

// cucumberEvidence gathers a scenario's evidence. Its steps get their durations once the file's unit is known.
type cucumberEvidence struct {
	model.Evidence
	in        *input
	output    console
	durations []number // by step
}

// scenarioEvidence gives a result its evidence, and returns the durations of the steps in that.
func scenarioEvidence(in *input, result *model.Result, e *cucumberElement, background []cucumberStep) []number {
	c := cucumberEvidence{in: in}
	in.setEvidence(result, len(e.Steps) > 0, func() model.Evidence {
		c.addSteps(e.Before, "Before")
		c.addSteps(slices.Concat(background, e.Steps), "")
		c.addSteps(e.After, "After")
		c.Output = outputs(c.output.String(), "")
		return c.Evidence
	})
	return c.durations
}

// addSteps takes a title for hooks, which have none of their own.
func (c *cucumberEvidence) addSteps(steps []cucumberStep, hook string) {
	for i := range steps {
		step := &steps[i]
		c.addSteps(step.Before, "Before the step")
		title := cmp.Or(strings.TrimSpace(strings.TrimSpace(string(step.Keyword))+" "+step.Name), hook)
		problem := strings.Join(step.Result.Error, "\n")
		c.Steps = append(c.Steps, newStep(title, stepOutcome(step.Result.Status), model.Unknown, problem, nil))
		c.durations = append(c.durations, step.Result.Duration)
		c.output.add(step.Output.String())
		for _, file := range step.Embeddings.items {
			contentType := cmp.Or(file.MimeType, file.Media.value.Type)
			if contentType == "text/x.cucumber.log+plain" {
				c.output.addLine(string(file.Data.content))
				continue
			}
			name := cmp.Or(file.Name, scalar(title))
			c.Attachments = append(c.Attachments, c.in.attachment(name, contentType, "", &file.Data))
		}
		c.addSteps(step.After, "After the step")
	}
}

// timeSteps sets the durations of a result's steps, unless there were so many that some are left out.
func timeSteps(result *model.Result, durations []number, unitMs float64) {
	evidence := result.Last().Evidence
	if evidence == nil || len(evidence.Steps) != len(durations) {
		return
	}
	for i, duration := range durations {
		evidence.Steps[i].DurationMs = testMs(duration.float() * unitMs)
	}
}
