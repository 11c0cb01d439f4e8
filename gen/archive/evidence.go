package archive

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

const (
	// Of an attempt's output, the start and the end are kept, as the failure is near the end.
	outputHead = 32 << 10
	outputTail = 96 << 10
	muchOutput = 16 << 20
	shortTail  = 4 << 10

	maxSteps       = 2000
	maxAttachments = 100
)

// setEvidence gives a result's last attempt what build finds, if the attempt failed or ended a flaky result.
// A reader that keeps no evidence only notes that there was some, by an empty one.
func (in *input) setEvidence(result *model.Result, present bool, build func() model.Evidence) {
	if !present || !wantsEvidence(result) {
		return
	}
	evidence := &model.Evidence{}
	if in.keepsEvidence() {
		*evidence = build()
		if evidence.Empty() {
			return
		}
		boundEvidence(evidence)
		in.boundOutput(evidence)
	}
	last := result.Last()
	last.Evidence = evidence
	result.SetLast(last)
}

func (in *input) keepsEvidence() bool { return in.reader.Attachments != nil }

// wantsEvidence is true of a flaky result whose report does not tell the evidence of its attempts apart.
func wantsEvidence(result *model.Result) bool {
	hasEvidence := func(a model.Attempt) bool { return a.Evidence != nil }
	return result.Outcome.Failing() || result.Outcome == model.Flaky && !slices.ContainsFunc(result.Attempts, hasEvidence)
}

// boundOutput keeps only the last lines of each stream once a file has given much output, as in an outage.
func (in *input) boundOutput(e *model.Evidence) {
	e.Output = slices.Clone(e.Output) // a suite's is shared
	for i := range e.Output {
		text := &e.Output[i].Text
		if in.keptOutput > muchOutput && len(*text) > shortTail {
			*text = aroundGap("", (*text)[len(*text)-shortTail:])
		}
		in.keptOutput += len(*text)
	}
}

func boundEvidence(e *model.Evidence) {
	if countTree(e.Steps) > maxSteps {
		e.Steps = thinSteps(e.Steps)
	}
	extra := len(e.Attachments) - maxAttachments
	if extra > 0 { // the last ones are nearest to the failure
		e.Attachments = append(e.Attachments[extra:], model.Attachment{
			Name:   fmt.Sprintf("%d more", extra),
			Bytes:  model.Unknown,
			Absent: fmt.Sprintf("an attempt keeps its last %d", maxAttachments),
		})
	}
}

func countTree(steps []model.Step) int {
	n := len(steps)
	for i := range steps {
		n += countTree(steps[i].Steps)
	}
	return n
}

// thinSteps keeps the way to the first failure and the steps around it, without what lies inside those.
func thinSteps(steps []model.Step) []model.Step {
	const around = 100
	failed := slices.IndexFunc(steps, func(step model.Step) bool { return step.Outcome.Failing() })
	centre := failed
	if failed < 0 {
		centre = len(steps) - 1
	}
	from := max(centre-around, 0)
	to := min(centre+around+1, len(steps))
	thinned := leftOutSteps(steps[:from])
	for i := from; i < to; i++ {
		step := steps[i]
		if i == failed {
			step.Steps = thinSteps(step.Steps)
		} else {
			step.Steps = leftOutSteps(step.Steps)
		}
		thinned = append(thinned, step)
	}
	return append(thinned, leftOutSteps(steps[to:])...)
}

func leftOutSteps(steps []model.Step) []model.Step {
	if len(steps) == 0 {
		return nil
	}
	title := fmt.Sprintf("(%d more, left out)", countTree(steps))
	return []model.Step{{Title: title, Outcome: model.Skipped, DurationMs: model.Unknown}}
}

// newStep keeps an error only where it arose, as runners repeat it on every step around that one.
func newStep(title string, outcome model.Outcome, ms float64, problem string, inner []model.Step) model.Step {
	step := model.Step{Title: title, Outcome: outcome, DurationMs: testMs(ms), Steps: inner}
	if !outcome.Failing() {
		return step
	}
	step.Outcome = model.Failed
	if model.FailingSteps(inner) == nil {
		step.Error = WithoutFrames(problem)
	}
	return step
}

// stepOutcome takes a status that is not known for a step that did not run.
func stepOutcome(status string) model.Outcome {
	outcome, err := parseOutcome(status)
	if err != nil || status == "" {
		return model.Skipped
	}
	return outcome
}

// inline makes an attachment of content that a report holds itself.
func (in *input) inline(name, contentType string, content []byte) model.Attachment {
	attachment := model.Attachment{Name: name, ContentType: contentType, Bytes: int64(len(content))}
	piece, err := in.reader.Attachments.Add(bytes.NewReader(content))
	if err != nil {
		attachment.Absent = "it could not be copied to a temporary file"
		return attachment
	}
	attachment.Open = piece.Open
	return attachment
}

// decodeBase64 also takes a data URL, and text without its padding.
func decodeBase64(text string) ([]byte, error) {
	if strings.HasPrefix(text, "data:") {
		_, text, _ = strings.Cut(text, ";base64,")
	}
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=\r\n"))
}

// console collects one stream of output in bounded memory.
type console struct {
	text    []byte
	dropped bool // something between the head and the rest
}

// outputGap stands where output lost its middle.
const outputGap = "[… testlore left out the middle of this output …]\n"

func (c *console) Write(p []byte) (int, error) {
	c.text = append(c.text, p...)
	if len(c.text) > outputHead+2*outputTail {
		c.text = append(c.text[:outputHead], c.text[len(c.text)-outputTail:]...)
		c.dropped = true
	}
	return len(p), nil
}

func (c *console) add(text string) { _, _ = io.WriteString(c, text) } // it cannot fail

// addLine is for a runner that gives lines, with or without their ends.
func (c *console) addLine(text string) {
	c.add(text)
	if !strings.HasSuffix(text, "\n") {
		c.add("\n")
	}
}

func (c *console) reset() { *c = console{text: c.text[:0]} }

func (c *console) String() string {
	if !c.dropped {
		return string(c.text)
	}
	return aroundGap(string(c.text[:outputHead]), string(c.text[outputHead:]))
}

// aroundGap drops the lines and the private key that a cut went through, since masking would not know their rest.
func aroundGap(head, tail string) string {
	head = head[:strings.LastIndexByte(head, '\n')+1]
	before, _, endsKey := strings.Cut(tail, "-----END")
	if endsKey && !strings.Contains(before, "-----BEGIN") {
		tail = tail[len(before):]
	}
	_, tail, _ = strings.Cut(tail, "\n")
	return head + outputGap + tail
}

// outputs lists the streams that are not blank.
func outputs(stdout, stderr string) []model.Output {
	streams := []model.Output{{Stream: "stdout", Text: stdout}, {Stream: "stderr", Text: stderr}}
	return slices.DeleteFunc(streams, func(output model.Output) bool { return strings.TrimSpace(output.Text) == "" })
}

// ReadOutput reads a file of console output within the limits for an attempt.
func ReadOutput(content io.Reader) (string, error) {
	var c console
	_, err := io.Copy(&c, content)
	return c.String(), err
}
