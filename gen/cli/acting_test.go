package cli_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/testlore/testlore/gen/internal/posttest"
	"github.com/testlore/testlore/gen/internal/storetest"
)

// team is a checkout, an encrypted site, a chat and GitHub. Each command is a process.
type team struct {
	t       *testing.T
	dir     string
	environ []string
	service *posttest.Service
	runs    int
}

func newTeam(t *testing.T) *team {
	m := &team{t: t, dir: t.TempDir(), service: posttest.New(t)}
	storetest.WriteFiles(t, m.dir, map[string]string{
		".github/CODEOWNERS": "* @acme/all\n/pay/ @acme/payments\n", "pay/card.test.js": "", "cart.test.js": "",
	})
	storetest.Git(t, m.dir, "init", "--initial-branch=main")
	storetest.Git(t, m.dir, "add", ".")
	m.environ = append(storetest.Environ(t),
		"TZ=UTC", "TESTLORE_SITE="+t.TempDir(), "TESTLORE_KEY="+strings.TrimSpace(string(answer(t, "", "key"))),
		"TESTLORE_WEBHOOK="+m.service.URL+"/hook/secret", "TESTLORE_REPORT_URL=https://example.com/report",
		"GITHUB_API_URL="+m.service.URL, "GITHUB_TOKEN="+posttest.Token,
	)
	return m
}

// call wants an exit code, and gives all the output.
func (m *team) call(code int, args ...string) string {
	m.t.Helper()
	command := exec.Command("testlore", args...)
	command.Dir = m.dir
	command.Env = m.environ
	output, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != code || strings.Contains(string(output), "/hook/secret") {
		m.t.Errorf("testlore %s: %v\n%s", strings.Join(args, " "), command.ProcessState, output)
	}
	return string(output)
}

// build commits, and runs the card's and the cart's test under the gate. An outcome is pass, retry or fail.
func (m *team) build(code int, card, cart string) {
	m.t.Helper()
	m.runs++
	storetest.Git(m.t, m.dir, "commit", "--allow-empty", "--message", fmt.Sprint("Change ", m.runs))
	bodies := map[string]string{"fail": `<failure message="ask @octocat"/>`, "retry": `<flakyFailure message="timeout"/>`}
	storetest.WriteFiles(m.t, m.dir, map[string]string{"next.xml": fmt.Sprintf(`<testsuite name="Shop">
<testcase file="pay/card.test.js" name="charges" time="1.%03d">%s</testcase>
<testcase file="cart.test.js" name="sums @everyone" time="1">%s</testcase></testsuite>`, m.runs, bodies[card], bodies[cart])})
	m.call(code, "run", "--results", "junit.xml", "--", "sh", "-c", "cp next.xml junit.xml; ! grep -q '<failure' junit.xml")
}

// notify calls it from three jobs at once, and wants one message with these pieces, or none.
func (m *team) notify(pieces ...string) {
	m.t.Helper()
	var jobs sync.WaitGroup
	for range 3 {
		jobs.Go(func() { m.call(0, "notify") })
	}
	jobs.Wait()
	messages := m.service.TakeMessages()
	if len(messages) != min(len(pieces), 1) {
		m.t.Errorf("after run %d, the messages are %q", m.runs, messages)
	}
	m.wantIn(strings.ReplaceAll(strings.Join(messages, ""), "\u200b", ""), pieces...)
}

func (m *team) wantIn(text string, pieces ...string) {
	m.t.Helper()
	for _, piece := range pieces {
		if !strings.Contains(text, piece) {
			m.t.Errorf("after run %d, %q is not in:\n%s", m.runs, piece, text)
		}
	}
}

func TestAFlakeFromFirstSightToRelease(t *testing.T) {
	m := newTeam(t)
	m.build(0, "pass", "pass")
	m.notify()
	for _, outcome := range []string{"retry", "pass", "retry", "retry", "pass", "retry"} {
		m.build(0, outcome, "pass")
	}
	m.service.Fail(posttest.Refusal(http.StatusInternalServerError, ""))
	m.wantIn(m.call(2, "notify"), "tries again")
	m.notify("Newly flaky", "charges", "Owners: @acme/payments", "https://example.com/report/#/tests/")
	m.notify()

	m.build(1, "fail", "pass")
	m.call(0, "quarantine", "charges", "--reason", "races", "--ticket", "https://example.com/7")
	m.wantIn(m.call(0, "check"), "quarantined", "races https://example.com/7")
	m.build(0, "retry", "pass")
	m.build(0, "fail", "pass")
	m.wantIn(m.call(0, "quarantine"), "not clean yet")

	m.build(1, "pass", "fail") // the quarantine excuses no other test
	m.build(1, "pass", "fail")
	m.notify("Broken", "sums", "Owners: @acme/all")
	m.call(0, "note", "sums", "being reverted")
	m.wantIn(m.call(1, "check"), "being reverted")
	m.wantIn(m.call(0, "owners", "--format", "csv"), "@acme/all,1,1,0,", "@acme/payments,1,0,1,")
	m.build(0, "pass", "pass")
	m.notify("Fixed", "sums")
	m.wantIn(m.call(0, "quarantine"), "clean for 3 runs")

	for range 10 {
		m.build(0, "pass", "pass")
	}
	m.notify()
	m.wantIn(m.call(0, "quarantine"), "ready to release")
	m.call(0, "quarantine", "--undo", "charges")
	m.build(1, "fail", "pass")
	m.wantIn(m.call(0, "health"), "19 of 24 runs on the main line")
}

func TestCommentOfAPullRequest(t *testing.T) {
	for _, private := range []bool{false, true} {
		m := newTeam(t)
		local := m.environ
		inActions := func(ref, event string) {
			storetest.WriteFiles(t, m.dir, map[string]string{"event.json": fmt.Sprintf(
				`{"repository": {"full_name": "acme/shop", "default_branch": "main", "private": %t}}`, private)})
			m.environ = append(slices.Clone(local), "GITHUB_ACTIONS=true", "GITHUB_WORKFLOW=CI", "GITHUB_JOB=test",
				"GITHUB_REPOSITORY=acme/shop", fmt.Sprint("GITHUB_RUN_ID=", m.runs+1), "GITHUB_REF="+ref,
				"GITHUB_EVENT_NAME="+event, "GITHUB_EVENT_PATH="+m.dir+"/event.json", "RUNNER_TEMP="+t.TempDir())
		}
		inActions("refs/heads/main", "push")
		m.build(0, "pass", "pass")
		inActions("refs/heads/main", "push")
		m.build(1, "fail", "pass")
		m.wantIn(m.call(0, "comment"), "nothing to comment on")

		storetest.Git(t, m.dir, "switch", "--create", "topic")
		for _, cart := range []string{"pass", "fail"} {
			inActions("refs/pull/7/merge", "pull_request")
			m.environ = append(m.environ, "GITHUB_HEAD_REF=topic")
			m.build(1, "fail", cart)
			m.call(0, "comment")
		}
		comments := m.service.Comments()
		if len(comments) != 1 {
			t.Fatalf("the comments are %v", comments)
		}
		body := comments[0].Body
		if private {
			m.wantIn(body, "1 new, 1 broken on main since ", "charges", "ask @octocat", "/#/causes/")
		} else if m.wantIn(body, "1 new, 1 already broken"); regexp.MustCompile(`charges|sums|octocat|Change`).MatchString(body) {
			t.Errorf("a public comment tells of an encrypted site:\n%s", body)
		}
		prose := regexp.MustCompile("(?ms)^```.*?^```|^    [^\n]*|`[^`]*`").ReplaceAllString(body, "")
		if regexp.MustCompile(`@\w`).MatchString(prose) {
			t.Errorf("the comment mentions someone:\n%s", body)
		}
	}
}
