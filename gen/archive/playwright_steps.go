package archive

import (
	"slices"
	"strings"
	"unicode"

	"github.com/testlore/testlore/app/model"
)

type playwrightStep struct {
	Title    string           `json:"title"`
	Category string           `json:"category"`
	Steps    []playwrightStep `json:"steps"`
	playwrightStepEvidence
}

// countSteps leaves counts nil if there are no steps.
func countSteps(counts *model.Steps, steps []playwrightStep) {
	for i := range steps {
		if *counts == nil {
			*counts = make(model.Steps, len(model.StepNames))
		}
		(*counts)[slices.Index(model.StepNames[:], steps[i].kind())]++
		countSteps(counts, steps[i].Steps)
	}
}

// kind goes by the step's category, and else by the first telling word of its title.
func (s *playwrightStep) kind() string {
	switch s.Category {
	case "expect":
		return "assertions"
	case "hook", "fixture":
		return "hooks"
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(s.Title), func(r rune) bool { return !unicode.IsLetter(r) }) {
		switch word {
		case "expect", "assert", "verify":
			return "assertions"
		case "hook", "hooks", "fixture", "beforeeach", "aftereach", "beforeall", "afterall":
			return "hooks"
		case "request", "apirequestcontext", "route", "fetch", "api", "get", "post", "put", "patch", "delete":
			return "network"
		case "click", "dblclick", "fill", "type", "press", "check", "uncheck", "select", "selectoption",
			"hover", "tap", "drag", "goto", "navigate", "reload":
			return "actions"
		}
		if strings.HasPrefix(word, "wait") {
			return "waits"
		}
	}
	if s.Category == "pw:api" {
		return "actions"
	}
	return "others"
}
