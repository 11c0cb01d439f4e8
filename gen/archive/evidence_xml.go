package archive

import (
	"path"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/xmlscan"
)

// xmlEvidence gathers a test's output and attachments, which may come before it is known to have failed.
// One value serves test after test, so that a test that passes allocates nothing.
type xmlEvidence struct {
	stdout, stderr console
	attachments    []model.Attachment
}

func (x *xmlEvidence) reset() {
	x.stdout.reset()
	x.stderr.reset()
	x.attachments = nil
}

// readOutput adds the current element's text to a stream. Without evidence to keep, its start is enough.
func (in *input) readOutput(s *xmlscan.Scanner, stream *console) {
	const glance = 512
	if in.keepsEvidence() {
		s.CopyText(stream, xmlscan.Unlimited)
	} else {
		s.CopyText(stream, glance)
	}
	if len(stream.text) > 0 && stream.text[len(stream.text)-1] != '\n' {
		stream.add("\n")
	}
}

func (x *xmlEvidence) attach(name, file string) {
	if file != "" {
		x.attachments = append(x.attachments, model.Attachment{Name: name, Path: file, Bytes: model.Unknown})
	}
}

func (x *xmlEvidence) setEvidence(in *input, result *model.Result) {
	if !wantsEvidence(result) {
		return
	}
	e := model.Evidence{Attachments: x.attachments}
	stdout := takeAttachments(withoutEmptySections(x.stdout.String()), &e)
	stderr := takeAttachments(withoutEmptySections(x.stderr.String()), &e)
	e.Output = outputs(stdout, stderr)
	in.setEvidence(result, !e.Empty(), func() model.Evidence { return e })
}

// takeAttachments moves the [[ATTACHMENT|path]] marks of Jenkins and GitLab out of a text.
func takeAttachments(text string, e *model.Evidence) string {
	var rest strings.Builder
	for {
		before, marked, found := strings.Cut(text, "[[ATTACHMENT|")
		mark, after, closed := strings.Cut(marked, "]]")
		if !found || !closed {
			return rest.String() + text
		}
		file, _, _ := strings.Cut(mark, "|") // a description may follow
		file = strings.TrimSpace(file)
		nameExpected(e.Attachments, baseName(file))
		e.Attachments = append(e.Attachments, model.Attachment{Path: file, Bytes: model.Unknown})
		if strings.HasSuffix(before, "\n\n") || before == "\n" { // Playwright sets each mark off
			before = before[:len(before)-1]
		}
		rest.WriteString(before)
		text = after
		if before == "" || strings.HasSuffix(before, "\n") {
			text = strings.TrimPrefix(after, "\n")
		}
	}
}

// nameExpected names Playwright's snapshot as its other reporters do, if the next file is the picture that differed.
func nameExpected(attachments []model.Attachment, next string) {
	subject, isActual := strings.CutSuffix(next, "-actual.png")
	if !isActual || len(attachments) == 0 {
		return
	}
	last := &attachments[len(attachments)-1]
	if strings.HasSuffix(path.Dir(slashed(last.Path)), "-snapshots") {
		last.Name = subject + "-expected.png"
	}
}

// withoutEmptySections drops the headings that pytest writes even when it captured nothing.
func withoutEmptySections(text string) string {
	var kept strings.Builder
	heading := ""
	for line := range strings.Lines(text) {
		switch {
		case strings.HasPrefix(line, "-----") && strings.Contains(line, "- Captured "):
			heading = "--- " + strings.Trim(line, "- \r\n") + " ---\n"
		case heading == "" || strings.TrimSpace(line) != "":
			kept.WriteString(heading)
			kept.WriteString(line)
			heading = ""
		}
	}
	return kept.String()
}

// shareWithSuite gives the failed results of a suite that have no output of their own that of the whole suite.
// It is all that Gradle and Ant write.
func (x *xmlEvidence) shareWithSuite(in *input, results []model.Result) {
	var shared []model.Output
	for i := range results {
		result := &results[i]
		if !result.Outcome.Failing() || result.Last().Evidence != nil {
			continue
		}
		if shared == nil {
			shared = outputs(x.stdout.String(), x.stderr.String())
			for j := range shared {
				shared[j].Stream += " of the whole suite"
			}
		}
		in.setEvidence(result, len(shared) > 0, func() model.Evidence { return model.Evidence{Output: shared} })
	}
}
