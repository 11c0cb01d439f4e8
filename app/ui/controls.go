package ui

import (
	"slices"

	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

// button does one of package live's actions.
func button(text, action string) *el.Node {
	return el.With("button", text).Set("type", "button").Set("data-action", action)
}

// goButton leads to a hash, and is disabled without one.
func goButton(text, hash string) *el.Node {
	return button(text, "go").Set("data-hash", hash).Set("data-key", text).Flag("disabled", hash == "")
}

// option is a value of a parameter and its name.
type option struct{ value, text string }

func plainOptions(values []string) (options []option) {
	for _, value := range values {
		if value != "" {
			options = append(options, option{value, value})
		}
	}
	return options
}

func hasOption(options []option, value string) bool {
	return slices.ContainsFunc(options, func(o option) bool { return o.value == value })
}

// chooser is a select that sets a parameter. The current value is always among its options.
func chooser(name, label, current string, options ...option) *el.Node {
	if !hasOption(options, current) {
		options = append(options, option{current, current})
	}
	list := el.New("select").Set("name", name).Set("aria-label", label).Set("data-key", name).
		Set("data-value", "="+current).AsWhole()
	for _, o := range options {
		item := el.With("option", table.FirstLine(o.text)).Flag("selected", o.value == current)
		item.Attrs = append(item.Attrs, el.Attr{Name: "value", Value: o.value})
		list.Add(item)
	}
	return list
}

func labelled(label string, control *el.Node) *el.Node {
	return el.New("label.field", el.With("span", label), control)
}

// input is a field that sets a parameter. The live page keeps its text in step with the URL.
func input(kind, name, label string) *el.Node {
	return el.New("input").Set("type", kind).Set("name", name).Set("aria-label", label).Set("data-key", name).
		Set("autocomplete", "off")
}

// tabs choose between views of a page by a parameter.
func (v *view) tabs(name, current string, options ...option) *el.Node {
	group := el.New("div.tabs")
	for _, o := range options {
		pairs := []string{name, o.value}
		if name == "view" {
			pairs = append(pairs, "sort", "", "status", "")
		}
		tab := v.change(o.text, pairs...).Set("data-key", name+"="+o.value)
		group.Add(tab.Flag("aria-current", o.value == current))
	}
	return group
}

// command is a line to copy.
func command(label, line string) *el.Node {
	return el.New("div.command", el.With("span.quiet", label), el.With("code", line),
		button("Copy", "copy").Set("data-text", line).Set("aria-label", "Copy: "+label))
}
