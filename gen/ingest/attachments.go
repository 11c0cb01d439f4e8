package ingest

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/internal/spool"
)

const (
	// maxAttachment is half of what GitHub accepts in a branch, and the size above which it warns.
	maxAttachment = 50_000_000
	// Text is masked a piece at a time. A piece grows past the first size only to reach the end of a line.
	textPiece    = 256 << 10
	maxTextPiece = 16 << 20
)

var (
	errTooLarge = fmt.Errorf("it is larger than the limit of %d MB", maxAttachment/1_000_000)
	errLongLine = errors.New("it has a line too long to mask")
)

// attacher makes attachments ready to store: found, of a known form, and masked if they are text.
type attacher struct {
	inputs   *inputs
	cleaner  *cleaner
	finder   *attachmentFinder                 // nil until a report has evidence
	fixtures map[string]archive.AllureFixtures // by folder
}

// newAttacher gives nil if no evidence is wanted.
func newAttacher(in *inputs, c *cleaner) *attacher {
	if in.options.Evidence == nil || !in.options.Evidence() {
		return nil
	}
	return &attacher{inputs: in, cleaner: c, fixtures: map[string]archive.AllureFixtures{}}
}

// spool is where readers put the content that reports hold, or nil if they need read no evidence.
func (a *attacher) spool() *spool.Spool {
	if a == nil {
		return nil
	}
	return &a.inputs.attachments
}

// attach never fails. An attachment that cannot be stored says why.
func (a *attacher) attach(r *archive.Report, from inputFile) {
	if a == nil {
		return
	}
	if r.NeedsFixtures() {
		a.fixturesBeside(from).AddTo(r)
	}
	for i := range r.Results {
		var texts *textCleaner
		for _, attempt := range r.Results[i].Attempts {
			if attempt.Evidence == nil {
				continue
			}
			if texts == nil {
				texts = &textCleaner{cleaner: a.cleaner, runRoot: tidyPath(r.Root)}
				texts.learnFrom(r.Results[i])
			}
			a.complete(attempt.Evidence, from, texts, strings.HasPrefix(r.Format.Name, "allure"))
		}
	}
}

func (a *attacher) complete(evidence *model.Evidence, from inputFile, texts *textCleaner, isAllure bool) {
	if a.finder == nil {
		a.finder = newAttachmentFinder(a.inputs, a.cleaner.workspace)
	}
	var attachments []model.Attachment
	for _, attachment := range evidence.Attachments {
		a.locate(&attachment, from, texts.runRoot)
		if !isAllure || !takeOutput(evidence, &attachment) {
			attachments = append(attachments, a.expand(attachment, evidence.Attachments)...)
		}
	}
	for i := range attachments {
		attachment := &attachments[i]
		if attachment.Absent == "" && attachment.Form == "" {
			leaveOut(attachment, a.inspect(attachment, texts))
		}
	}
	evidence.Attachments = attachments
}

// locate gives an attachment a name, and its content or the reason why it has none.
func (a *attacher) locate(attachment *model.Attachment, from inputFile, root string) {
	name := attachment.Path
	attachment.Path = ""
	if name == "" {
		attachment.Name = cmp.Or(attachment.Name, "attachment")
	} else {
		attachment.Name = cmp.Or(attachment.Name, path.Base(tidyPath(name)))
	}
	if attachment.Open != nil || attachment.Absent != "" {
		return
	}
	found, err := a.finder.find(name, from, root)
	if err == nil {
		attachment.Bytes = found.size
		attachment.Open = found.open
	}
	leaveOut(attachment, err)
}

// leaveOut does nothing without a reason.
func leaveOut(attachment *model.Attachment, reason error) {
	if reason != nil {
		attachment.Absent = withoutPath(reason).Error()
		attachment.Open = nil
	}
}

func (a *attacher) inspect(attachment *model.Attachment, texts *textCleaner) error {
	if attachment.Bytes > maxAttachment {
		return errTooLarge
	}
	file, err := attachment.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	const sniffed = 512
	buffered := bufio.NewReaderSize(io.LimitReader(file, attachment.Bytes), sniffed)
	head, err := buffered.Peek(sniffed)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	attachment.Form, attachment.ContentType = formOf(head, attachment.Name, attachment.ContentType)
	if attachment.Form != model.FormText {
		return nil
	}
	masked, err := a.spool().Write(func(w io.Writer) error { return copyMasked(w, buffered, texts) })
	attachment.Open = masked.Open
	if err == nil {
		attachment.Bytes = masked.Size
	}
	return err
}

// terminalControls are bytes that a terminal's output holds, and that a browser takes for a sign of binary content.
const terminalControls = "\a\b\v\x0e\x0f"

// formOf goes by the content, as a browser would. What a report says can only make a file count as text.
func formOf(head []byte, name, declared string) (model.Form, string) {
	found, _, _ := strings.Cut(http.DetectContentType(head), ";")
	form := model.FormOf(found)
	if form != model.FormBinary {
		return form, found
	}
	if isTextType(found) || isTextType(declared) {
		return model.FormText, cmp.Or(declared, found)
	}
	isUnknown := found == "application/octet-stream"
	if isUnknown && isLog(head, name) {
		return model.FormText, "text/plain"
	}
	return model.FormBinary, cmp.Or(declared, found)
}

func isTextType(contentType string) bool {
	isStructured := strings.HasSuffix(contentType, "json") || strings.HasSuffix(contentType, "xml")
	return isStructured || strings.HasPrefix(contentType, "text/")
}

// isLog knows text that has control characters, by its name or by their being a terminal's.
func isLog(head []byte, name string) bool {
	if slices.Contains([]string{".log", ".txt"}, strings.ToLower(path.Ext(name))) {
		return true
	}
	printed := slices.DeleteFunc(slices.Clone(head), func(c byte) bool {
		return strings.IndexByte(terminalControls, c) >= 0
	})
	const cutCharacter = utf8.UTFMax - 1 // the head may end inside one
	isUTF8 := len(bytes.ToValidUTF8(printed, nil)) >= len(printed)-cutCharacter
	return isUTF8 && isTextType(http.DetectContentType(printed))
}

func copyMasked(w io.Writer, text io.Reader, texts *textCleaner) error {
	pieces := bufio.NewScanner(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))
	pieces.Buffer(nil, maxTextPiece)
	pieces.Split(splitForMasking)
	for pieces.Scan() {
		if _, err := io.WriteString(w, texts.whole(pieces.Text())); err != nil {
			return err
		}
	}
	if errors.Is(pieces.Err(), bufio.ErrTooLong) {
		return errLongLine
	}
	return pieces.Err()
}

// splitForMasking ends a piece with a line, and not inside a private key, which is recognised by its first line.
func splitForMasking(data []byte, atEOF bool) (advance int, piece []byte, err error) {
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	if len(data) < textPiece {
		return 0, nil, nil
	}
	const longestKey = 16 << 10
	end := bytes.LastIndexByte(data, '\n') + 1
	begin := bytes.LastIndex(data[:end], []byte("-----BEGIN"))
	if begin >= 0 && end-begin < longestKey {
		end = bytes.LastIndexByte(data[:begin], '\n') + 1
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}
