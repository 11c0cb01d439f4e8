package publish

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/testlore/testlore/gen/internal/posttest"
	"github.com/testlore/testlore/gen/internal/storetest"
)

// inPullRequest are the variables of a job of the pull request that posttest serves.
func inPullRequest(t *testing.T, service *posttest.Service) []string {
	events := t.TempDir()
	storetest.WriteFiles(t, events, map[string]string{"event.json": `{"repository": {"default_branch": "main"}}`})
	return []string{
		"GITHUB_ACTIONS=true", "GITHUB_REPOSITORY=acme/shop", "GITHUB_API_URL=" + service.URL,
		"GITHUB_EVENT_NAME=pull_request", "GITHUB_EVENT_PATH=" + events + "/event.json",
		"GITHUB_REF=refs/pull/7/merge", "GITHUB_HEAD_REF=topic",
	}
}

func TestActingOnRemoteStores(t *testing.T) {
	t.Parallel()
	for store, newSite := range map[string]func(*testing.T) site{"branch": newBranch, "bucket": newBucket} {
		for form, key := range map[string]string{"plain": "", "encrypted": siteKey} {
			t.Run(store+"/"+form, func(t *testing.T) {
				t.Parallel()
				checkActing(t, newSite(t).withKey(key), key != "")
			})
		}
	}
}

func checkActing(t *testing.T, s site, encrypted bool) {
	service := posttest.New(t)
	s = s.with("TESTLORE_WEBHOOK="+service.URL+"/hook/chat", "GITHUB_TOKEN="+posttest.Token)
	storetest.WriteFiles(t, s.dir, map[string]string{"CODEOWNERS": "/pay.js @acme/payments\n", "pay.js": "", "cart.js": ""})
	storetest.Git(t, s.dir, "init", "--initial-branch=main")
	storetest.Git(t, s.dir, "add", ".")
	build := func(s site, failure string) {
		storetest.Git(t, s.dir, "commit", "--allow-empty", "--message=Change")
		storetest.WriteFiles(t, s.dir, map[string]string{"junit.xml": fmt.Sprintf(`<testsuite name="shop" timestamp=%q>
			<testcase file="pay.js" name="charges" time="9">%s</testcase><testcase file="cart.js" name="sums" time="1"/>
			</testsuite>`, time.Now().UTC().Format(time.RFC3339Nano), failure)})
		s.run(t, "add", "junit.xml", "--stream=CI")
	}
	build(s, "")
	s.run(t, "notify")
	build(s, "<failure/>")
	succeedTogether(t, []*exec.Cmd{s.command("notify"), s.command("notify")})
	messages := service.TakeMessages()
	equal(t, "messages", len(messages), 1)
	contains(t, "the message", strings.Join(messages, ""), "charges")

	equal(t, "the exit code before the quarantine", execute(s.command("check")).code, 1)
	s.run(t, "quarantine", "charges", "--reason=races")
	s.run(t, "note", "charges", "being reverted")
	contains(t, "the check", s.run(t, "check").stdout, "being reverted")
	contains(t, "the owners", s.run(t, "owners", "--format=csv").stdout, "@acme/payments,1,1,")
	contains(t, "the health", s.run(t, "health", "--format=json").stdout, `"green_run_rate":0.5`)
	split := s.command("split", "--shards=2", "--format=json")
	split.Stdin = strings.NewReader("cart.js\npay.js\n")
	contains(t, "the plan", succeed(t, split).stdout, `"ms":9000,"items":["pay.js"]`)

	storetest.Git(t, s.dir, "switch", "--create", "topic")
	pull := s.with(inPullRequest(t, service)...).with("GITHUB_RUN_ID=1")
	build(pull, "<failure/>")
	pull.run(t, "comment")
	comments := service.Comments()
	if len(comments) != 1 {
		t.Fatalf("the comments are %v", comments)
	}
	body := strings.ReplaceAll(comments[0].Body, "\u200b", "")
	contains(t, "the comment", body, "1 quarantined")
	if encrypted {
		lacks(t, "the comment", body, "charges", "races", "payments")
		wantNothingReadable(t, s.storedFiles(t), "races", "being reverted", "payments", "charges")
		return
	}
	for _, line := range []string{`\n  - Owners: \S*acme/payments\S*\n`, `\n  - [^\n]*races[^:\n]*\n`, `\n  - Note: being reverted\n`} {
		if !regexp.MustCompile(line).MatchString(body) {
			t.Errorf("the comment lacks a line %s:\n%s", line, body)
		}
	}
}

func TestActionKeepsAComment(t *testing.T) {
	t.Parallel()
	g, service := newGitHub(t), posttest.New(t)
	g.environ = inPullRequest(t, service)
	inputs := map[string]string{"site": t.TempDir(), "token": posttest.Token, "report-url": "https://pages.example/"}
	g.run(t, failing, inputs).wantExit(t, 0)
	equal(t, "comments by default", len(service.Comments()), 0)

	inputs["comment"] = "true"
	inputs["results"] = "out.xml"
	inputs["run"] = copyReport
	g.run(t, failing, inputs).wantExit(t, 1)
	contains(t, "the comment", fmt.Sprint(service.Comments()), "[Tests: 1 new](https://pages.example/")
	g.run(t, passing, inputs).wantExit(t, 0)
	equal(t, "comments", len(service.Comments()), 1)
	contains(t, "the comment", fmt.Sprint(service.Comments()), "No failures")

	inputs["token"] = "without-permission"
	contains(t, "the log", g.run(t, passing, inputs).wantExit(t, 0).stdout, "comment was not updated")
}
