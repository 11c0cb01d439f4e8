package archive

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/redact"
)

var allureFormat = Format{
	Name:           "allure",
	Detail:         4,
	FilePerAttempt: true,
	keys: [][]string{
		{"uuid", "historyId"}, {"uuid", "fullName"}, {"uuid", "testCaseId"}, {"uuid", "name", "status", "start"},
	},
	suffix: "-result.json",
	read:   readAllure,
}

// allureResult is one attempt in a results folder, or one result in a history line.
type allureResult struct {
	Name        scalar       `json:"name"`
	FullName    string       `json:"fullName"`
	HistoryID   string       `json:"historyId"`
	Environment scalar       `json:"environment"`
	Status      string       `json:"status"`
	Start       moment       `json:"start"`
	Stop        moment       `json:"stop"`
	Duration    number       `json:"duration"`
	Labels      []allureItem `json:"labels"`
	Parameters  []allureItem `json:"parameters"`
	Details     allureError  `json:"statusDetails"`
	Error       allureError  `json:"error"`
	allureError
	UUID extraText `json:"uuid"`
	allureEvidence
}

type allureError struct {
	Message string `json:"message"`
	Trace   string `json:"trace"`
}

type allureItem struct {
	Name     string `json:"name"`
	Value    scalar `json:"value"`
	Excluded flag   `json:"excluded"`
	Mode     string `json:"mode"`
}

func readAllure(in *input) (*Report, error) {
	var a allureResult
	if err := decodeJSON(in, &a); err != nil {
		return nil, err
	}
	r := newReport(a.label("framework"))
	result, err := a.result()
	a.setEvidence(in, &result)
	r.allureID = string(a.UUID)
	r.Results = []model.Result{result}
	r.HistoryID = a.HistoryID
	isRetryMark := func(p allureItem) bool { return p.Name == "Retry" && p.Excluded.on }
	r.IsRetry = slices.ContainsFunc(a.Parameters, isRetryMark)
	r.setSpan(span{r.at(a.Start), r.at(a.Stop)})
	return r, err
}

func (a *allureResult) label(name string) string {
	for i := range a.Labels {
		if a.Labels[i].Name == name {
			return string(a.Labels[i].Value)
		}
	}
	return ""
}

func (a *allureResult) result() (model.Result, error) {
	outcome, err := parseOutcome(cmp.Or(a.Status, "unknown"))
	ms := a.Duration.float()
	hasEnds := a.Start.ms != 0 && a.Stop.ms != 0
	if !a.Duration.known && hasEnds {
		ms = float64(a.Stop.ms - a.Start.ms)
	}
	result := newResult(a.test(), outcome, ms, nil)
	if !outcome.Passing() {
		problem := cmp.Or(a.Details, a.Error, a.allureError)
		result.SetError(newError(problem.Message, problem.Trace))
	}
	return result, err
}

// test names a result by its labels, since a full name may be a line and column.
func (a *allureResult) test() *model.Test {
	test := a.container()
	environment := strings.TrimSpace(string(a.Environment))
	if environment != "" && !strings.EqualFold(environment, "default") {
		test.Project = strings.TrimSuffix(environment+"/"+test.Project, "/")
	}
	for _, label := range a.Labels {
		if label.Name == "tag" {
			test.Tags = append(test.Tags, string(label.Value))
		}
	}
	name := cmp.Or(string(a.Name), a.FullName)
	variant, isComplete := a.variant()
	test.Title = withVariant(name, variant)
	// pytest appends an id for the parameters, which its author may change while they stay the same.
	function, _, hasID := strings.Cut(name, "[")
	if hasID && isComplete && strings.HasSuffix(a.FullName, "#"+function) {
		keepFormerNames(test)
		test.Title = withVariant(function, variant)
	}
	return test
}

func (a *allureResult) isPlaywright() bool {
	return a.label("framework") == "playwright" && looksLikeScript(a.label("suite"))
}

// container gives a test with its project, file and suite.
func (a *allureResult) container() *model.Test {
	if a.isPlaywright() {
		return &model.Test{Project: a.label("parentSuite"), File: a.label("suite"), Suite: a.label("subSuite")}
	}
	suite := joinSuite(a.label("parentSuite"), a.label("suite"), a.label("subSuite"))
	qualifier := a.qualifier()
	pkg := a.label("package")
	if !looksLikeScript(qualifier) {
		test := &model.Test{Suite: cmp.Or(a.label("testClass"), suite, qualifier)}
		if !strings.HasPrefix(test.Suite, pkg) {
			test.File = pkg
		}
		return test
	}
	test := &model.Test{File: qualifier, Suite: suite}
	// In a monorepo the label starts with the package that the path is relative to.
	owner, hasOwner := strings.CutSuffix(pkg, "."+strings.ReplaceAll(slashed(qualifier), "/", "."))
	switch {
	case hasOwner:
		test.File = owner + "/" + qualifier
	case !strings.Contains(pkg, path.Base(slashed(qualifier))):
		test.Project = pkg
	}
	return test
}

// variant spells the test's parameters. It is complete if it alone tells them from any others.
func (a *allureResult) variant() (text string, isComplete bool) {
	var pairs []string
	isComplete = true
	for _, p := range a.Parameters {
		switch {
		case p.Excluded.on, p.Name == "Project" && a.isPlaywright():
		case p.Mode == "masked" || p.Mode == "hidden":
			isComplete = false
		default:
			pairs = append(pairs, parameter(p.Name, string(p.Value)))
			isOpaque := redact.SecretName(p.Name) || strings.HasPrefix(string(p.Value), "<")
			isComplete = isComplete && !isOpaque && !strings.Contains(string(p.Value), " at 0x")
		}
	}
	slices.Sort(pairs)
	return strings.Join(pairs, ", "), isComplete && len(pairs) > 0
}

// qualifier is the file or class in a full name: FILE:LINE:COLUMN, FILE#TITLE or CLASS.METHOD.
func (a *allureResult) qualifier() string {
	file := strings.TrimRight(a.FullName, "0123456789:")
	if looksLikeScript(file) && !strings.Contains(file, "#") {
		return file
	}
	if container, _, ok := strings.Cut(a.FullName, "#"); ok {
		return container
	}
	if container, ok := strings.CutSuffix(a.FullName, string(a.Name)); ok {
		return strings.TrimRight(container, ". :")
	}
	method, _, _ := strings.Cut(a.FullName, "(")
	return method[:max(0, strings.LastIndexByte(method, '.'))]
}
