package ingest_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/ingest"
)

func importText(t *testing.T, name, content string, environ ...string) []model.Result {
	t.Helper()
	dir := files{name: content}.write(t)
	return importOne(t, ingest.Options{Dir: dir, Environ: environ}, filepath.Join(dir, name)).Results
}

func TestTitlesThatMaskAlikeStayTwoTests(t *testing.T) {
	const parameters = `{"results":{"tool":{"name":"x"},"summary":{},"tests":[
		{"name":"signs in","status":"failed","duration":1,"parameters":{"password":"first, try"}},
		{"name":"signs in","status":"passed","duration":1,"parameters":{"password":"second try"}}]}}`
	for want, results := range map[string][]model.Result{
		"opens ?token=***":          importText(t, "a.xml", junit(morning, "!opens ?token=k1x9", "opens ?token=p7q2")),
		"uses redis://***@db":       importText(t, "a.xml", junit(morning, "!uses redis://a:b@db", "uses redis://c:d@db")),
		`signs in [password="***"]`: importText(t, "a.json", parameters),
	} {
		equal(t, []string{results[0].Test.Title, results[1].Test.Title}, []string{want, want})
		equal(t, []model.Outcome{results[0].Outcome, results[1].Outcome}, []model.Outcome{model.Failed, model.Passed})
		if results[0].Test.ID() == results[1].Test.ID() {
			t.Errorf("both tests named %q have one id", want)
		}
	}
}

func TestAnIDDependsOnNoVariable(t *testing.T) {
	const report = `<testsuite name="com.%[1]s.CartTest"><testcase classname="com.%[1]s.CartTest" name=%[2]q/></testsuite>`
	for _, c := range []struct{ password, title, wantTitle, formerTitle string }{
		{"example", "shows an example", "shows an example", "shows an ***"},
		{"grocer", "signs in with grocer", "signs in with ***", "signs in with ***"},
	} {
		content := fmt.Sprintf(report, c.password, c.title)
		without := importText(t, "a.xml", content)[0].Test
		with := importText(t, "a.xml", content, "DB_PASSWORD="+c.password)[0].Test

		equal(t, with.ID(), without.ID())
		equal(t, []string{with.Suite, with.Title}, []string{without.Suite, c.wantTitle})
		equal(t, with.Former.ID(), model.HashID("", "", "com.***.CartTest", c.formerTitle))
	}
}

func TestASecretNamedInOneTextIsMaskedInTheResultsOthers(t *testing.T) {
	const report = `<testsuite name="shop">
		<testcase name="a"><failure message="assert 'opensesame' in []">password = 'opensesame'</failure></testcase>
		<testcase name="b"><failure message="assert 'opensesame' in []">word = 'opensesame'</failure></testcase>
		<testcase name="c?token=k1x9p7"><failure message="refused k1x9p7"/></testcase></testsuite>`
	var messages []string
	for _, result := range importText(t, "a.xml", report) {
		messages = append(messages, result.Last().Message)
	}
	equal(t, messages, []string{"assert '***' in []", "assert 'opensesame' in []", "refused ***"})
}
