package ui

import "github.com/testlore/testlore/app/ui/el"

// omissionNotice shows why error text is missing. It is nil for empty words.
func omissionNotice(words string) *el.Node {
	return el.If(words != "", prose("p.notice.info", words))
}
