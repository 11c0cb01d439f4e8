package sample

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/testlore/testlore/app/model"
)

// WithDemoEvidence gives made-up evidence to the failed attempts of the demo's recent browser tests.
func WithDemoEvidence(records iter.Seq2[*model.Record, error], now time.Time) iter.Seq2[*model.Record, error] {
	since := now.AddDate(0, 0, -13) // within the days that a site keeps it
	var d demoPictures
	return func(yield func(*model.Record, error) bool) {
		for record, err := range records {
			isBrowser := err == nil && record.Jobs[0].Tool == "playwright"
			if isBrowser && record.Jobs[0].StartedAt >= since.UnixMilli() {
				err = d.addEvidence(record)
			}
			if !yield(record, err) {
				return
			}
		}
	}
}

// demoPictures draws each screenshot once.
type demoPictures struct {
	painter  *painter
	pictures map[shopPage][]byte
}

func (d *demoPictures) addEvidence(record *model.Record) error {
	for _, result := range record.Results {
		for i := range result.Attempts {
			attempt := &result.Attempts[i]
			if !attempt.Outcome.Failing() {
				continue
			}
			attachments, err := d.screenshots(result.Test, attempt.Message)
			if err != nil {
				return err
			}
			attempt.Evidence = demoEvidence(result.Test, attempt)
			attempt.Evidence.Attachments = attachments
		}
	}
	return nil
}

// labelled gives the rest of the message's line that starts with a label.
func labelled(message, label string) string {
	_, rest, _ := strings.Cut(message, "\n"+label+": ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

func demoEvidence(test *model.Test, attempt *model.Attempt) *model.Evidence {
	area := strings.ToLower(test.Suite)
	var line int
	_, place, _ := strings.Cut(attempt.Stack, "at "+test.File+":")
	_, _ = fmt.Sscanf(place, "%d", &line) // the demo's stacks all have one
	step := func(title string, percent int32, inner ...model.Step) model.Step {
		return model.Step{Title: title, DurationMs: attempt.DurationMs * percent / 100, Steps: inner}
	}
	failing := step("Wait for the response to /api/"+area, 58)
	code := "await page.waitForResponse('/api/" + area + "');"
	if _, assertion, ok := strings.Cut(attempt.Message, "Error: expect("); ok {
		_, assertion, _ = strings.Cut(assertion, ").")
		assertion, _, _ = strings.Cut(assertion, "(")
		locator := labelled(attempt.Message, "Locator")
		failing.Title = strings.TrimSpace(fmt.Sprintf("Expect %q %s", assertion, locator))
		subject := strings.TrimSuffix("page."+locator, ".")
		code = fmt.Sprintf("await expect(%s).%s(%s);", subject, assertion, labelled(attempt.Message, "Expected"))
	}
	failing.Outcome = model.Failed
	failing.File = test.File
	failing.Line = line
	check := step("Check that it "+test.Title, 66, step("Click getByRole('button', { name: 'Continue' })", 8), failing)
	check.Outcome = model.Failed
	const click = "await page.getByRole('button', { name: 'Continue' }).click();"
	return &model.Evidence{
		Snippet: fmt.Sprintf("  %d |     %s\n> %d |     %s\n  %d |   });", line-1, click, line, code, line+1),
		Steps: []model.Step{
			step("Before Hooks", 12, step(`Fixture "page"`, 4), step("Sign in as a customer", 8)),
			step("Open the "+area+" page", 17, step(`Navigate to "/`+area+`"`, 14), step("Accept the cookies", 3)),
			check,
			step("After Hooks", 5, step("Take a screenshot", 4)),
		},
		Output: []model.Output{{Stream: "stdout", Text: demoOutput(area, attempt.Message)}},
	}
}

func demoOutput(area, message string) string {
	last := "[browser] GET /api/" + area + " is still pending"
	switch {
	case strings.Contains(message, "order-total"):
		last = "[api] pricing: 3 lines of 16.66 less 10% = 14.99 + 14.99 + 15.00, each rounded by itself"
	case strings.Contains(message, "toHaveScreenshot"):
		last = "[browser] warning: 2 images with loading=lazy never came into view"
	}
	return "[api] POST /api/session 201 in 48ms\n[browser] GET /" + area + " 200 in 131ms\n" + last + "\n"
}

func (d *demoPictures) screenshots(test *model.Test, message string) ([]model.Attachment, error) {
	page := shopPage{heading: test.Suite, total: strings.Trim(labelled(message, "Received"), `"`)}
	if !strings.HasPrefix(page.total, "€") {
		page.total = ""
	}
	if !strings.Contains(message, "toHaveScreenshot") {
		shot, err := d.picture("screenshot", page)
		return []model.Attachment{shot}, err
	}
	var attachments []model.Attachment
	for _, role := range []string{model.ExpectedPicture, model.ActualPicture, model.DifferencePicture} {
		page.role = role
		shot, err := d.picture("gallery-"+role+".png", page)
		if err != nil {
			return nil, err
		}
		attachments = append(attachments, shot)
	}
	return attachments, nil
}

func (d *demoPictures) picture(name string, page shopPage) (_ model.Attachment, err error) {
	if d.painter == nil {
		if d.painter, err = newPainter(); err != nil {
			return model.Attachment{}, err
		}
		d.pictures = map[shopPage][]byte{}
	}
	if d.pictures[page] == nil {
		d.pictures[page], err = d.painter.screenshot(page)
	}
	content := d.pictures[page]
	return model.Attachment{
		Name: name, ContentType: "image/png", Form: model.FormPNG, Bytes: int64(len(content)),
		Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil },
	}, err
}
