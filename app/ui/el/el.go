// Package el is the element tree that pages are made of, and its one encoding
// as HTML. go-app's own encoder does not escape attribute values, so no page
// goes through it.
package el

import (
	"html"
	"strings"
)

// Node is an element or, without a Tag, text.
type Node struct {
	Tag      string
	Text     string
	Attrs    []Attr
	Children []*Node
	// Whole marks a subtree that the live page replaces in one step. That is far
	// quicker than an update cell by cell, and keeps others' content out of it.
	Whole bool
}

// Attr is an attribute.
type Attr struct{ Name, Value string }

// New makes an element from a name such as "td.number.bad". Nil children are left out.
func New(name string, children ...*Node) *Node {
	tag, classes, _ := strings.Cut(name, ".")
	return (&Node{Tag: tag}).Class(strings.ReplaceAll(classes, ".", " ")).Add(children...)
}

// Text makes a text node.
func Text(text string) *Node { return &Node{Text: text} }

// With makes an element that holds text.
func With(name, text string) *Node { return New(name, Text(text)) }

// If gives the node, or nil.
func If(condition bool, node *Node) *Node {
	if condition {
		return node
	}
	return nil
}

// Add appends children, leaving out nil.
func (n *Node) Add(children ...*Node) *Node {
	for _, child := range children {
		if child != nil {
			n.Children = append(n.Children, child)
		}
	}
	return n
}

// Set adds an attribute, unless its value is empty.
func (n *Node) Set(name, value string) *Node {
	if value != "" {
		n.Attrs = append(n.Attrs, Attr{name, value})
	}
	return n
}

// Flag adds a boolean attribute if it is on.
func (n *Node) Flag(name string, on bool) *Node {
	if on {
		n.Set(name, "true")
	}
	return n
}

// Class adds to the element's classes.
func (n *Node) Class(class string) *Node {
	if class == "" {
		return n
	}
	for i := range n.Attrs {
		if n.Attrs[i].Name == "class" {
			n.Attrs[i].Value += " " + class
			return n
		}
	}
	return n.Set("class", class)
}

// AsWhole sets Whole.
func (n *Node) AsWhole() *Node { n.Whole = true; return n }

// HTML encodes the tree. Text and attribute values stay text.
func (n *Node) HTML() string {
	var out strings.Builder
	n.write(&out)
	return out.String()
}

func (n *Node) write(out *strings.Builder) {
	if n.Tag == "" {
		out.WriteString(html.EscapeString(n.Text))
		return
	}
	out.WriteByte('<')
	out.WriteString(n.Tag)
	for _, attr := range n.Attrs {
		out.WriteByte(' ')
		out.WriteString(attr.Name)
		out.WriteString(`="`)
		out.WriteString(html.EscapeString(attr.Value))
		out.WriteByte('"')
	}
	out.WriteByte('>')
	if n.Tag == "input" {
		return
	}
	for _, child := range n.Children {
		child.write(out)
	}
	out.WriteString("</")
	out.WriteString(n.Tag)
	out.WriteByte('>')
}
