package ingest

import (
	"encoding/base64"
	"encoding/json"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
)

// Allure keeps in files of their own what other formats have in the result: fixtures, output and comparisons.

// fixturesBeside reads the containers in a result's folder, the first time that a failure there needs them.
func (a *attacher) fixturesBeside(result inputFile) archive.AllureFixtures {
	folder := path.Dir(result.path)
	fixtures, ok := a.fixtures[folder]
	if ok {
		return fixtures
	}
	var containers []archive.File
	for i := range a.inputs.sources {
		s := &a.inputs.sources[i]
		isContainer := strings.HasSuffix(s.Path, archive.AllureContainerSuffix)
		if isContainer && path.Dir(s.Path) == folder {
			containers = append(containers, s.File)
		}
	}
	a.fixtures[folder] = archive.ReadAllureFixtures(containers)
	return a.fixtures[folder]
}

// takeOutput makes an attachment part of the output, where it can be searched, if its name says that it is.
func takeOutput(evidence *model.Evidence, attachment *model.Attachment) bool {
	isStream := slices.Contains([]string{"stdout", "stderr", "log"}, attachment.Name)
	if !isStream || attachment.ContentType != "text/plain" || attachment.Open == nil {
		return false
	}
	content, err := attachment.Open()
	if err != nil {
		return false
	}
	defer content.Close()
	text, err := archive.ReadOutput(content)
	if err == nil && strings.TrimSpace(text) != "" {
		evidence.Output = append(evidence.Output, model.Output{Stream: attachment.Name, Text: text})
	}
	return err == nil
}

// expand gives the pictures in an Allure image diff, unless the attempt has them anyway. Any other attachment stays.
func (a *attacher) expand(attachment model.Attachment, all []model.Attachment) []model.Attachment {
	const largest = 16_000_000 // it is held whole
	itself := []model.Attachment{attachment}
	isDiff := attachment.ContentType == "application/vnd.allure.image.diff"
	if !isDiff || attachment.Open == nil || attachment.Bytes > largest {
		return itself
	}
	nameOf := func(role string) string { return attachment.Name + "-" + role + ".png" }
	if slices.ContainsFunc(all, func(other model.Attachment) bool { return other.Name == nameOf(model.ActualPicture) }) {
		return nil
	}
	content, err := attachment.Open()
	if err != nil {
		return itself
	}
	defer content.Close()
	var addresses map[string]string
	if json.NewDecoder(io.LimitReader(content, largest)).Decode(&addresses) != nil {
		return itself
	}
	var pictures []model.Attachment
	for _, role := range []string{model.ExpectedPicture, model.ActualPicture, model.DifferencePicture} {
		if _, encoded, ok := strings.Cut(addresses[role], ";base64,"); ok {
			piece, err := a.spool().Add(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
			if err != nil {
				return itself
			}
			pictures = append(pictures, model.Attachment{Name: nameOf(role), Bytes: piece.Size, Open: piece.Open})
		}
	}
	return pictures
}
