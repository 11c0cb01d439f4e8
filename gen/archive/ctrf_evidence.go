package archive

import "github.com/testlore/testlore/app/model"

// ctrfEvidence is the fields of a test, or of one of its attempts, that hold evidence.
type ctrfEvidence struct {
	Snippet     extraText           `json:"snippet"`
	Steps       extraList[ctrfStep] `json:"steps"`
	Stdout      extraOutput         `json:"stdout"`
	Stderr      extraOutput         `json:"stderr"`
	Screenshot  extraBody           `json:"screenshot"`
	Attachments extraList[struct {
		Name        scalar `json:"name"`
		ContentType scalar `json:"contentType"`
		Path        scalar `json:"path"`
	}] `json:"attachments"`
}

type ctrfStep struct {
	Name     scalar      `json:"name"`
	Status   scalar      `json:"status"`
	Duration extraNumber `json:"duration"`
}

func (c *ctrfEvidence) setEvidence(in *input, result *model.Result) {
	hasFiles := c.Screenshot.present || c.Attachments.present
	hasText := c.Steps.present || c.Stdout.present || c.Stderr.present || c.Snippet != ""
	in.setEvidence(result, hasFiles || hasText, func() model.Evidence {
		e := model.Evidence{Snippet: withoutPlace(string(c.Snippet)), Output: outputs(c.Stdout.String(), c.Stderr.String())}
		for _, step := range c.Steps.items {
			outcome := stepOutcome(string(step.Status))
			e.Steps = append(e.Steps, newStep(string(step.Name), outcome, step.Duration.float(), "", nil))
		}
		for _, file := range c.Attachments.items {
			e.Attachments = append(e.Attachments, in.attachment(file.Name, file.ContentType, file.Path, &extraBody{}))
		}
		if c.Screenshot.present {
			e.Attachments = append(e.Attachments, in.attachment("screenshot", "image/png", "", &c.Screenshot))
		}
		return e
	})
}
