package model

import (
	"io"
	"slices"
	"strings"
)

// Evidence is what a failed attempt left behind, beyond its error. It is stored apart from results.
// One that is empty stands for evidence that was left out.
type Evidence struct {
	// Snippet is the source around the error, as the runner printed it.
	Snippet     string       `json:"snippet,omitzero"`
	Steps       []Step       `json:"steps,omitempty"`
	Output      []Output     `json:"output,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
}

// Empty reports whether there is nothing to show.
func (e *Evidence) Empty() bool {
	return e.Snippet == "" && len(e.Steps) == 0 && len(e.Output) == 0 && len(e.Attachments) == 0
}

// PicturesOnly is the evidence without all that can repeat an error's text. Other attachments are only named.
func (e *Evidence) PicturesOnly() *Evidence {
	attachments := slices.Clone(e.Attachments)
	for i := range attachments {
		attachment := &attachments[i]
		isShown := attachment.Form.IsPicture() || attachment.Form.IsVideo()
		if !isShown && attachment.Absent == "" {
			attachment.Absent = "the site does not store errors in full"
		}
	}
	return &Evidence{Attachments: attachments}
}

// Step is one action of an attempt.
type Step struct {
	Title string `json:"title"`
	// Outcome is Passed, Failed or Skipped.
	Outcome    Outcome `json:"outcome"`
	DurationMs int32   `json:"duration_ms"` // or Unknown
	// Error is set only where no step inside has failed.
	Error string `json:"error,omitzero"`
	File  string `json:"file,omitzero"`
	Line  int    `json:"line,omitzero"`
	Steps []Step `json:"steps,omitempty"`
}

// FailingSteps leads from an outermost step to the one that failed first. It is empty if none did.
func FailingSteps(steps []Step) []*Step {
	for i := range steps {
		if steps[i].Outcome.Failing() {
			return append([]*Step{&steps[i]}, FailingSteps(steps[i].Steps)...)
		}
	}
	return nil
}

// Output is what an attempt wrote to one stream.
type Output struct {
	Stream string `json:"stream"` // stdout or stderr
	Text   string `json:"text"`
}

// Attachment is a file that an attempt left. Once stored, it has a Hash or is Absent.
type Attachment struct {
	Name string `json:"name"`
	// ContentType is what the content proved to be, if that is a picture, video or zip, and else what the report says.
	ContentType string `json:"content_type"`
	Bytes       int64  `json:"bytes"` // or Unknown
	Form        Form   `json:"form,omitzero"`
	Hash        string `json:"hash,omitzero"`
	// Absent says why the content is not stored, as in "the file was not found".
	Absent string `json:"absent,omitzero"`

	// On its way in, the content is at the Path that its report gives, or can be read with Open.
	Path string                        `json:"-"`
	Open func() (io.ReadCloser, error) `json:"-"`
}

// Form is the extension that content is stored under, and so how a host serves it. It follows from the content
// alone, and none is a form that a browser runs: HTML and SVG are FormText.
type Form string

// The forms of stored content.
const (
	FormPNG    Form = "png"
	FormJPEG   Form = "jpeg"
	FormGIF    Form = "gif"
	FormWebP   Form = "webp"
	FormWebM   Form = "webm"
	FormMP4    Form = "mp4"
	FormZip    Form = "zip"
	FormText   Form = "txt"
	FormBinary Form = "bin"
)

// FormOf gives the form of a picture, video or zip, and FormBinary for any other content type.
func FormOf(contentType string) Form {
	_, subtype, _ := strings.Cut(contentType, "/")
	form := Form(subtype)
	if form.IsPicture() || form.IsVideo() || form == FormZip {
		return form
	}
	return FormBinary
}

// IsPicture reports whether a browser shows the form as an image.
func (f Form) IsPicture() bool {
	return slices.Contains([]Form{FormPNG, FormJPEG, FormGIF, FormWebP}, f)
}

// IsVideo reports whether a browser plays the form.
func (f Form) IsVideo() bool { return f == FormWebM || f == FormMP4 }

// IsTrace reports whether the attachment is a Playwright trace.
func (a *Attachment) IsTrace() bool {
	return a.Form == FormZip && strings.Contains(strings.ToLower(a.Name), "trace")
}

// FileName is a name to save the attachment under. It is safe in a path and in a shell.
func (a *Attachment) FileName() string {
	name := strings.Trim(strings.Map(fileNameRune, a.Name), ".-")
	if name == "" {
		name = "attachment"
	}
	hasOwnExtension := (a.Form == FormText || a.Form == FormBinary) && strings.Contains(name, ".")
	switch {
	case hasOwnExtension, a.Form == FormJPEG && strings.HasSuffix(name, ".jpg"):
		return name
	case a.Form == FormText || a.Form == FormBinary:
		for _, extension := range [...]string{"html", "json", "svg", "xml", "csv", "pdf"} {
			if strings.Contains(a.ContentType, "/"+extension) {
				return name + "." + extension
			}
		}
	}
	return strings.TrimSuffix(name, "."+string(a.Form)) + "." + string(a.Form)
}

func fileNameRune(r rune) rune {
	isLetter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	isDigit := '0' <= r && r <= '9'
	if isLetter || isDigit || strings.ContainsRune("._", r) {
		return r
	}
	return '-'
}

// The parts of a failed comparison of screenshots, as their names end.
const (
	ExpectedPicture   = "expected"
	ActualPicture     = "actual"
	DifferencePicture = "diff"
)

// Comparison splits the name of a picture such as "home-actual.png" into "home" and ActualPicture.
// The role is empty for any other attachment.
func (a *Attachment) Comparison() (subject, role string) {
	stem := strings.TrimSuffix(a.Name, "."+string(a.Form))
	for _, role := range [...]string{ExpectedPicture, ActualPicture, DifferencePicture} {
		if subject, ok := strings.CutSuffix(stem, role); ok && a.Form.IsPicture() {
			return strings.TrimRight(subject, "-_. "), role
		}
	}
	return "", ""
}

// Thumbnail is the stored picture that says most of the failure: what a comparison found, or else the last one taken.
func (e *Evidence) Thumbnail() *Attachment {
	var last *Attachment
	for i := range e.Attachments {
		attachment := &e.Attachments[i]
		if !attachment.Form.IsPicture() || attachment.Absent != "" {
			continue
		}
		_, role := attachment.Comparison()
		if role == ActualPicture {
			return attachment
		}
		last = attachment
	}
	return last
}

func (e Evidence) rewritten(rewrite Rewrite) *Evidence {
	rewrite.apply(TextSource, &e.Snippet)
	e.Steps = rewrittenSteps(e.Steps, rewrite)
	e.Output = slices.Clone(e.Output)
	for i := range e.Output {
		rewrite.apply(TextOutput, &e.Output[i].Text)
	}
	e.Attachments = slices.Clone(e.Attachments)
	for i := range e.Attachments {
		attachment := &e.Attachments[i]
		rewrite.apply(TextName, &attachment.Name, &attachment.ContentType)
	}
	return &e
}

func rewrittenSteps(steps []Step, rewrite Rewrite) []Step {
	steps = slices.Clone(steps)
	for i := range steps {
		step := &steps[i]
		rewrite.apply(TextStep, &step.Title)
		rewrite.apply(TextMessage, &step.Error)
		rewrite.apply(TextPlace, &step.File)
		step.Steps = rewrittenSteps(step.Steps, rewrite)
	}
	return steps
}
