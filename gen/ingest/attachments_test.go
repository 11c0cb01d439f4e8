package ingest_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/ingest"
)

const pngStart = "\x89PNG\r\n\x1a\n"

// layOut writes files below a new folder. Content that starts with "-> " makes a link.
func layOut(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		file := filepath.Join(root, name)
		content = strings.ReplaceAll(content, "$ROOT", root)
		err := os.MkdirAll(filepath.Dir(file), 0o755)
		if target, ok := strings.CutPrefix(content, "-> "); ok && err == nil {
			err = os.Symlink(target, file)
		} else if err == nil {
			err = os.WriteFile(file, []byte(content), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func attaching(paths ...string) string {
	marks := "[[ATTACHMENT|" + strings.Join(paths, "]]\n[[ATTACHMENT|") + "]]"
	return `<testsuite><testcase name="t"><failure/><system-out>` + marks + `</system-out></testcase></testsuite>`
}

// evidenceIn reads inputs from the folder "work", and gives the first attempt's evidence, with each attachment in words.
func evidenceIn(t *testing.T, root string, inputs ...string) (*model.Evidence, []string) {
	t.Helper()
	im, err := ingest.Open(inputs, ingest.Options{Dir: filepath.Join(root, "work"), Evidence: func() bool { return true }})
	if err != nil {
		t.Fatal(err)
	}
	defer im.Close()
	for record, err := range im.Records() {
		if err != nil {
			t.Fatal(err)
		}
		evidence := record.Results[0].Attempts[0].Evidence
		var found []string
		for _, attachment := range evidence.Attachments {
			found = append(found, describeAttachment(t, &attachment))
		}
		return evidence, found
	}
	t.Fatal("there is no record")
	return nil, nil
}

func describeAttachment(t *testing.T, attachment *model.Attachment) string {
	if attachment.Absent != "" {
		return attachment.Absent
	}
	file, err := attachment.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	if err != nil || int64(len(content)) != attachment.Bytes {
		t.Fatalf("%s has %d bytes and says %d: %v", attachment.Name, len(content), attachment.Bytes, err)
	}
	return string(attachment.Form) + " " + strings.TrimPrefix(string(content), pngStart)
}

func sameAttachments(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("attachments (-want +got):\n%.2000s", diff)
	}
}

const (
	notFound = "the file was not found"
	outside  = "the file is outside the inputs and the workspace"
	hidden   = "the file is hidden, or in a hidden folder"
)

func TestAReportAttachesOnlyWhatItMay(t *testing.T) {
	cases := [][2]string{
		{"beside.txt", "txt beside"},
		{"../shots/a.txt", "txt a"},
		{"shots/a.txt", "txt a"},
		{"$ROOT/work/shots/a.txt", "txt a"},
		{"inner-link.txt", "txt a"},
		{"$ROOT/private.txt", outside},
		{"../../private.txt", outside},
		{"file://$ROOT/private.txt", outside},
		{"outer-link.txt", outside},
		{"../linked/b.txt", outside},
		{"../.env", hidden},
		{"../.git/config", hidden},
		{"hidden-link.txt", hidden},
		{"../shots", "it is not a regular file"},
		{"gone.png", notFound},
		{"", notFound},
	}
	var paths, want []string
	for _, c := range cases {
		paths = append(paths, c[0])
		want = append(want, c[1])
	}
	root := layOut(t, map[string]string{
		"work/results/junit.xml": attaching(paths...), "work/results/beside.txt": "beside", "work/shots/a.txt": "a",
		"work/results/inner-link.txt": "-> ../shots/a.txt", "work/results/outer-link.txt": "-> $ROOT/private.txt",
		"work/results/hidden-link.txt": "-> ../.env", "work/linked": "-> $ROOT/elsewhere",
		"work/.env": "secret", "work/.git/config": "secret", "private.txt": "secret", "elsewhere/b.txt": "secret",
	})
	for _, inputs := range [][]string{{"results"}, {"results/junit.xml"}, {"results", "linked"}} {
		_, got := evidenceIn(t, root, inputs...)
		sameAttachments(t, got, want...)
	}
}

func TestAResultFileDoesNotOpenUpASharedFolder(t *testing.T) {
	root := layOut(t, map[string]string{
		"junit.xml": attaching("private.txt"), "private.txt": "secret", "work/a": "",
		"download/junit.xml": attaching("shot.txt"), "download/shot.txt": "shot",
	})
	_, got := evidenceIn(t, root, "../junit.xml")
	sameAttachments(t, got, outside)
	_, got = evidenceIn(t, root, "../download/junit.xml")
	sameAttachments(t, got, "txt shot")
}

func TestAnotherMachinesPathsAreFoundInAZip(t *testing.T) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, content := range map[string]string{
		"report/junit.xml": attaching(
			"/home/runner/work/shop/shop/test-results/pays/failed.png", `D:\a\shop\test-results\adds\failed.png`,
			"/home/runner/work/shop/shop/test-results/lost/failed.png", "/home/runner/shop/.auth/user.json"),
		"pays/failed.png": pngStart + "pays", "adds/failed.png": pngStart + "adds", ".auth/user.json": "{}",
	} {
		file, _ := w.Create(name)
		fmt.Fprint(file, content)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	_, got := evidenceIn(t, layOut(t, map[string]string{"work/artifact.zip": archive.String()}), "artifact.zip")
	sameAttachments(t, got, "png pays", "png adds", notFound, hidden)
}

func TestContentDecidesTheFormAndTextIsMasked(t *testing.T) {
	filler := strings.Repeat("a line of the log\n", 30_000)
	const key = "-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEAq3Jx8Vb2kLm9Pz4Yt7Rc1Nd6Hs0Wf5Ge\n-----END RSA PRIVATE KEY-----\n"
	root := layOut(t, map[string]string{
		"work/junit.xml": attaching("page.png", "logo.svg", "shot.txt", "wide.log", "core", "large.zip", "long.log"),
		"work/page.png":  "<html><script>alert(1)</script>", "work/logo.svg": "<svg onload='alert(1)'/>",
		"work/shot.txt": pngStart + "shot", "work/wide.log": "\xff\xfeo\x00k\x00", "work/core": "\x00\x01", "work/large.zip": "",
		// The key lies across the end of the first piece.
		"work/long.log": filler[:256<<10-40] + "\n" + key + filler + "password=hunter2-secret\n",
	})
	if err := os.Truncate(filepath.Join(root, "work/large.zip"), 50_000_001); err != nil {
		t.Fatal(err)
	}
	_, got := evidenceIn(t, root, "junit.xml")
	sameAttachments(t, got[:6], "txt <html><script>alert(1)</script>", "txt <svg onload='alert(1)'/>", "png shot", "txt ok",
		"bin \x00\x01", "it is larger than the limit of 50 MB")
	if strings.Contains(got[6], "hunter2") || strings.Contains(got[6], "MIIEow") || !strings.Contains(got[6], filler) {
		t.Errorf("the long log has %d bytes, and ends %q", len(got[6]), got[6][len(got[6])-60:])
	}
}

func TestAllureFixturesOutputAndImageDiffs(t *testing.T) {
	root := layOut(t, map[string]string{
		"work/1-result.json": `{"uuid":"1","name":"t","fullName":"a.t","status":"failed","attachments":[
			{"name":"stdout","type":"text/plain","source":"2-attachment.txt"},
			{"name":"home","type":"application/vnd.allure.image.diff","source":"3-attachment.json"}]}`,
		"work/2-attachment.txt":  "token=hunter2-secret",
		"work/3-attachment.json": `{"actual":"data:image/png;base64,iVBORw0KGgph","expected":"data:image/png;base64,iVBORw0KGgpl"}`,
		"work/4-container.json": `{"uuid":"4","children":["1"],"afters":[{"name":"browser","status":"passed",
			"attachments":[{"name":"last","source":"5-attachment.png"}]}]}`,
		"work/5-attachment.png": pngStart + "last",
	})
	evidence, got := evidenceIn(t, root, ".")
	sameAttachments(t, got, "png e", "png a", "png last")
	if got := fmt.Sprint(evidence.Output, evidence.Steps[0].Title, evidence.Steps[0].Steps[0].Title); got != "[{stdout token=***}]Tear downbrowser" {
		t.Errorf("the output and steps are %s", got)
	}
}

func TestWhatPlaywrightAttachedIsNotReadAsResults(t *testing.T) {
	const attached = "pays/attachments/reply-0123456789abcdef0123456789abcdef01234567.xml"
	root := layOut(t, map[string]string{"work/junit.xml": attaching(attached), "work/" + attached: "<testsuite><testcase"})
	im, err := ingest.Open([]string{"."}, ingest.Options{Dir: filepath.Join(root, "work")})
	if err != nil {
		t.Fatal(err)
	}
	defer im.Close()
	for _, err := range im.Records() {
		if err != nil {
			t.Fatal(err)
		}
	}
	if report := im.Report(); report.PassedOver != 1 || report.Broken != nil {
		t.Errorf("%d files were passed over, and these are broken: %v", report.PassedOver, report.Broken)
	}
}

func TestALogWithControlCharactersIsMasked(t *testing.T) {
	const secret = " password=hunter2-secret"
	const binary = "\b\xff\xfe\xfd\xfc\xfb"
	root := layOut(t, map[string]string{
		"work/junit.xml": attaching("console", "docker.LOG", "data"),
		"work/console":   "10%\b\b\b\a" + secret, "work/docker.LOG": "\x01\x00\x00\x00up" + secret, "work/data": binary,
	})
	_, got := evidenceIn(t, root, "junit.xml")
	sameAttachments(t, got, "txt 10% password=***", "txt up password=***", "bin "+binary)
}
