package archive

import (
	"fmt"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/jsonscan"
)

// The field types here hold evidence. They skip their value unless the scanner wants extras, and
// they take a value of any shape, since odd evidence must not keep a result from being read.

// extraList is an array of objects.
type extraList[T any] struct {
	items   []T
	present bool
}

func (l *extraList[T]) ScanJSON(s *jsonscan.Scanner) error {
	if s.Peek() != jsonscan.Array {
		s.Skip()
		return nil
	}
	for range s.Elements() {
		l.present = true
		if s.Extras && s.Peek() == jsonscan.Object {
			var item T
			jsonscan.Decode(s, &item)
			l.items = append(l.items, item)
		}
	}
	return nil
}

// extraText is a string.
type extraText string

func (text *extraText) ScanJSON(s *jsonscan.Scanner) error {
	if s.Extras {
		*text = extraText(s.Text())
	} else {
		s.Skip()
	}
	return nil
}

// extraNumber is not known if it is anything but a number.
type extraNumber struct{ number }

func (n *extraNumber) ScanJSON(s *jsonscan.Scanner) error {
	n.number, _ = numberOf(s.Scalar())
	return nil
}

// extraOutput is a string, or an array of lines or of Playwright's chunks.
type extraOutput struct {
	console
	present bool
}

func (o *extraOutput) ScanJSON(s *jsonscan.Scanner) error {
	if s.Peek() != jsonscan.Array {
		text := s.Scalar()
		o.present = text != ""
		if s.Extras {
			o.add(withOwnGap(text))
		}
		return nil
	}
	for range s.Elements() {
		o.present = true
		switch {
		case !s.Extras:
		case s.Peek() == jsonscan.Object:
			o.scanChunk(s)
		default:
			o.addLine(withOwnGap(s.Scalar()))
		}
	}
	return nil
}

func (o *extraOutput) scanChunk(s *jsonscan.Scanner) {
	for key := range s.Keys() {
		if key == "text" || key == "buffer" {
			isBase64 := key == "buffer"
			o.addChunk(s.Scalar(), isBase64)
		}
	}
}

func (c *console) addChunk(text string, isBase64 bool) {
	if isBase64 {
		content, err := decodeBase64(text)
		text = string(content)
		if err != nil { // it was too long to be read whole
			text = outputGap
		}
	}
	c.add(withOwnGap(text))
}

// withOwnGap tidies the cut that the scanner has made in a long string.
func withOwnGap(text string) string {
	if len(text) < jsonscan.MaxText/8 { // escapes make a string up to six times shorter than its spelling
		return text
	}
	head, tail, isCut := strings.Cut(text, jsonscan.Gap)
	if isCut {
		return aroundGap(head, tail)
	}
	return text
}

// maxInline bounds an attachment that is written inside a report, since that one is held whole for a moment.
const maxInline = 16_000_000

// extraBody is an attachment's content, mostly in base64.
type extraBody struct {
	content  []byte
	present  bool
	tooLarge bool
}

func (b *extraBody) ScanJSON(s *jsonscan.Scanner) error {
	if !s.Extras {
		b.present = s.Scalar() != ""
		return nil
	}
	text := s.ScalarWithin(maxInline * 4 / 3)
	b.present = text != ""
	b.tooLarge = strings.Contains(text, jsonscan.Gap)
	if b.tooLarge {
		return nil
	}
	var err error
	if b.content, err = decodeBase64(text); err != nil { // older Cucumbers write text as it is
		b.content = []byte(text)
	}
	return nil
}

// attachment is the body if there is one, and else the file at a path.
func (in *input) attachment(name, contentType, path scalar, body *extraBody) model.Attachment {
	attachment := model.Attachment{Name: string(name), ContentType: string(contentType), Bytes: model.Unknown}
	switch {
	case body.tooLarge:
		attachment.Absent = fmt.Sprintf("it is larger than the limit of %d MB inside a report", maxInline/1_000_000)
	case body.present || path == "":
		return in.inline(attachment.Name, attachment.ContentType, body.content)
	default:
		attachment.Path = string(path)
	}
	return attachment
}
