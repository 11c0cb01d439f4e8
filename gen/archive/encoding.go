package archive

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/xmlscan"
)

// xml scans the input in the encoding that it declares.
func (in *input) xml() *xmlscan.Scanner {
	var text io.Reader = in
	if !in.hasMark {
		in.encoding = declaredEncoding(in.head)
	}
	if in.encoding != nil {
		text = in.encoding.NewDecoder().Reader(in)
	}
	return xmlscan.New(text, in.buffer)
}

var encodingAttribute = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']*)`)
})

// declaredEncoding is nil for text that needs no decoding. A declaration of UTF-16
// that can be read byte by byte is wrong: .NET writes one into UTF-8.
func declaredEncoding(head []byte) encoding.Encoding {
	declaration, _, _ := bytes.Cut(head, []byte(">"))
	if bytes.Contains(declaration, []byte(`"UTF-8"`)) {
		return nil
	}
	match := encodingAttribute().FindSubmatch(declaration)
	if match == nil {
		return nil
	}
	label := strings.ToLower(string(match[1]))
	if strings.HasPrefix(label, "utf") || strings.HasSuffix(label, "ascii") {
		return nil
	}
	declared, _ := htmlindex.Get(label) // an unknown one is read as UTF-8
	return declared
}

// keepUndecodedNames gives each test the names that release 1 read, which decoded nothing.
func keepUndecodedNames(results []model.Result, declared encoding.Encoding) {
	encoder := encoding.ReplaceUnsupported(declared.NewEncoder())
	for _, result := range results {
		keepFormerNames(result.Test)
		result.Test.Former.RewriteText(func(_ model.TextKind, name string) string {
			raw, _ := encoder.String(name) // unsupported characters are replaced
			return raw
		})
	}
}
