package ui

import (
	"cmp"
	"path"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

// Pictures and videos carry the name of their file, and no address. Package live
// gives them one when they come into view, as an encrypted file must be opened first.

func picture(file, description string) *el.Node {
	return el.New("img").Set("data-evidence", file).Set("alt", description)
}

// enlargeable is a picture that opens at its full size.
func enlargeable(file, description string) *el.Node {
	return el.New("button.picture", picture(file, description)).Set("type", "button").Set("data-action", "enlarge")
}

// loadTexts fetches the text attachments that are shown in place.
func (v *view) loadTexts(evidence []history.StoredEvidence) (map[string]string, error) {
	var files []*history.EvidenceRow
	room := 4 * history.MaxShownText
	for i := range evidence {
		for j := range evidence[i].Attachments {
			file := evidence[i].FileOf(&evidence[i].Attachments[j])
			if file != nil && file.ReadByPage() && file.Bytes <= room {
				files = append(files, file)
				room -= file.Bytes
			}
		}
	}
	contents, err := v.History.ReadEvidenceFiles(v.ctx, files)
	texts := map[string]string{}
	for i, content := range contents {
		texts[files[i].Name] = string(content)
	}
	return texts, err
}

// comparison is the pictures of one screenshot assertion. The difference may be nil.
type comparison struct {
	subject                      string
	expected, actual, difference *model.Attachment
}

// splitComparisons takes out the pictures that belong to a comparison with at least two of its three.
func splitComparisons(attachments []model.Attachment) (comparisons []comparison, others []*model.Attachment) {
	for i := range attachments {
		attachment := &attachments[i]
		others = append(others, attachment)
		subject, role := attachment.Comparison()
		if role == "" || attachment.Absent != "" {
			continue
		}
		at := slices.IndexFunc(comparisons, func(c comparison) bool { return c.subject == subject && *c.slot(role) == nil })
		if at < 0 {
			at = len(comparisons)
			comparisons = append(comparisons, comparison{subject: subject})
		}
		*comparisons[at].slot(role) = attachment
	}
	comparisons = slices.DeleteFunc(comparisons, func(c comparison) bool { return len(c.pictures()) < 2 })
	for _, c := range comparisons {
		others = slices.DeleteFunc(others, func(a *model.Attachment) bool { return slices.Contains(c.pictures(), a) })
	}
	return comparisons, others
}

func (c *comparison) slot(role string) **model.Attachment {
	switch role {
	case model.ExpectedPicture:
		return &c.expected
	case model.ActualPicture:
		return &c.actual
	}
	return &c.difference
}

func (c *comparison) pictures() []*model.Attachment {
	all := []*model.Attachment{c.expected, c.actual, c.difference}
	return slices.DeleteFunc(all, func(a *model.Attachment) bool { return a == nil })
}

func (a *attemptView) comparisons(list []comparison) (nodes []*el.Node) {
	for _, c := range list {
		row := el.New("div.comparison",
			a.figure(c.expected, "Expected"), a.figure(c.actual, "Actual"), a.figure(c.difference, "Difference"))
		nodes = append(nodes, row, a.slider(&c))
	}
	return nodes
}

// slider lays the actual picture over the expected one.
func (a *attemptView) slider(c *comparison) *el.Node {
	if c.expected == nil || c.actual == nil {
		return nil
	}
	handle := el.New("input").Set("type", "range").Set("data-slider", "true").
		Set("aria-label", "Where the expected picture ends and the actual one begins")
	return el.New("details", el.With("summary", "Compare under a slider"),
		el.New("div.slider",
			el.New("div.slider-handle", el.With("span.quiet", "Expected"), handle, el.With("span.quiet", "Actual")),
			el.New("div.slider-pictures",
				picture(a.evidence.FileOf(c.expected).Name, "Expected"),
				picture(a.evidence.FileOf(c.actual).Name, "Actual"))))
}

func (a *attemptView) figure(attachment *model.Attachment, role string) *el.Node {
	if attachment == nil {
		return nil
	}
	caption := el.New("figcaption", el.If(role != "", el.With("strong", role+" ")), a.download(attachment))
	return el.New("figure", enlargeable(a.evidence.FileOf(attachment).Name, cmp.Or(role, attachment.Name)), caption)
}

func isShownPicture(attachment *model.Attachment) bool {
	return attachment.Form.IsPicture() && attachment.Absent == ""
}

// pictures shows the last one taken at full width, since it is nearest to the failure.
func (a *attemptView) pictures(attachments []*model.Attachment) *el.Node {
	gallery := el.New("div.pictures").AsWhole()
	for _, attachment := range slices.Backward(attachments) {
		if isShownPicture(attachment) {
			gallery.Add(a.figure(attachment, ""))
		}
	}
	return el.If(len(gallery.Children) > 0, gallery)
}

func (a *attemptView) download(attachment *model.Attachment) *el.Node {
	file := a.evidence.FileOf(attachment).Name
	return el.With("a", attachment.Name).Set("href", "./"+file).Set("download", saveName(attachment, file)).
		Set("data-download", file).Set("target", "_blank").Set("rel", "noopener")
}

// saveName is unique for a trace, so that its command cannot open one that was downloaded earlier.
func saveName(attachment *model.Attachment, file string) string {
	if attachment.IsTrace() {
		stored := model.Attachment{Name: path.Base(file), Form: attachment.Form}
		return stored.FileName()
	}
	return attachment.FileName()
}

// files lists every attachment that is not shown as a picture, and those that are absent.
func (a *attemptView) files(attachments []*model.Attachment) *el.Node {
	hasPicture := a.evidence.Thumbnail() != nil
	list := el.New("ul.attachments")
	for _, attachment := range attachments {
		if !isShownPicture(attachment) {
			list.Add(a.file(attachment, hasPicture))
		}
	}
	return el.If(len(list.Children) > 0, el.New("div", el.With("h3", "Attachments"), list).AsWhole())
}

func (a *attemptView) file(attachment *model.Attachment, hasPicture bool) *el.Node {
	facts := el.With("span.quiet", " "+query.AttachmentWords(attachment))
	if attachment.Absent != "" {
		return el.New("li.absent", el.With("span", attachment.Name), facts)
	}
	file := a.evidence.FileOf(attachment).Name
	item := el.New("li", a.download(attachment), facts)
	opening := func(action string, content *el.Node) *el.Node {
		return el.New("details", el.With("summary", action).Set("aria-label", action+" "+attachment.Name), content)
	}
	switch {
	case attachment.Form.IsVideo():
		video := el.New("video").Set("data-evidence", file).Flag("controls", true).Set("preload", "metadata")
		item.Add(opening("Play", video).Flag("open", !hasPicture))
	case attachment.IsTrace():
		item.Add(command("Download it, then", query.TraceCommand(saveName(attachment, file))))
	case a.texts[file] != "":
		item.Add(opening("Show", el.With("pre.output", a.texts[file]).Set("tabindex", "0")))
	}
	return item
}

// thumbnail is the picture of a result's failure as a link to its page, or nil. It needs WithDetails.
// The index of evidence is fetched only for a result that has some, and a list does without it if that fails.
func (v *view) thumbnail(result *history.Stored) *el.Node {
	if result == nil || result.EvidenceID() == "" {
		return nil
	}
	index, err := v.History.EvidenceIndex(v.ctx)
	if err != nil {
		return nil
	}
	file := index.Find(result.EvidenceID(), history.RoleThumbnail)
	if file == nil {
		return nil
	}
	shot := picture(file.Name, "Screenshot of "+table.FirstLine(result.Entry.Title))
	link := v.around(query.ResultRoute(result.Run.ID, result.Entry.ID), shot)
	return link.Class("thumbnail").Set("tabindex", "-1").AsWhole()
}
