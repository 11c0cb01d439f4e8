package archive

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

var allureFormat = Format{
	Name:           "allure",
	Detail:         4,
	FilePerAttempt: true,
	keys:           [][]string{{"uuid", "historyId"}, {"uuid", "fullName"}, {"uuid", "testCaseId"}, {"uuid", "name", "status", "start"}},
	suffix:         "-result.json",
	read:           readAllure,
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
	r.Results, r.HistoryID = []model.Result{result}, a.HistoryID
	r.IsRetry = slices.ContainsFunc(a.Parameters, func(p allureItem) bool { return p.Name == "Retry" && p.Excluded.on })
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
	if !a.Duration.known && a.Start.ms != 0 && a.Stop.ms != 0 {
		ms = float64(a.Stop.ms - a.Start.ms)
	}
	result := newResult(a.test(), outcome, ms, nil)
	if problem := cmp.Or(a.Details, a.Error, a.allureError); !outcome.Passing() {
		result.SetError(newError(problem.Message, problem.Trace))
	}
	return result, err
}

// test names a result by its labels, since a full name may be a line and column.
func (a *allureResult) test() *model.Test {
	test := &model.Test{Title: cmp.Or(string(a.Name), a.FullName)}
	qualifier := a.qualifier()
	parent, suite, sub, pkg := a.label("parentSuite"), a.label("suite"), a.label("subSuite"), a.label("package")
	isPlaywright := a.label("framework") == "playwright" && looksLikeScript(suite)
	switch {
	case isPlaywright:
		test.Project, test.File, test.Suite = parent, suite, sub
	case looksLikeScript(qualifier):
		test.File, test.Suite = qualifier, joinSuite(parent, suite, sub)
		// In a monorepo the label starts with the package that the path is relative to.
		if owner, ok := strings.CutSuffix(pkg, "."+strings.ReplaceAll(slashed(qualifier), "/", ".")); ok {
			test.File = owner + "/" + qualifier
		} else if !strings.Contains(pkg, path.Base(slashed(qualifier))) {
			test.Project = pkg
		}
	default:
		if test.Suite = cmp.Or(a.label("testClass"), joinSuite(parent, suite, sub), qualifier); !strings.HasPrefix(test.Suite, pkg) {
			test.File = pkg
		}
	}
	if environment := strings.TrimSpace(string(a.Environment)); environment != "" && !strings.EqualFold(environment, "default") {
		test.Project = strings.TrimSuffix(environment+"/"+test.Project, "/")
	}
	for _, label := range a.Labels {
		if label.Name == "tag" {
			test.Tags = append(test.Tags, string(label.Value))
		}
	}
	var pairs []string
	for _, p := range a.Parameters {
		if !p.Excluded.on && p.Mode != "masked" && p.Mode != "hidden" && (!isPlaywright || p.Name != "Project") {
			pairs = append(pairs, parameter(p.Name, string(p.Value)))
		}
	}
	slices.Sort(pairs)
	test.Title = withVariant(test.Title, strings.Join(pairs, ", "))
	return test
}

// qualifier is the file or class in a full name: FILE:LINE:COLUMN, FILE#TITLE or CLASS.METHOD.
func (a *allureResult) qualifier() string {
	if file := strings.TrimRight(a.FullName, "0123456789:"); looksLikeScript(file) && !strings.Contains(file, "#") {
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
