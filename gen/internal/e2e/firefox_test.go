package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/testlore/testlore/gen/internal/storetest"
)

// firefox speaks Marionette, the driver that Firefox has built in.
type firefox struct {
	t          *testing.T
	connection net.Conn
	replies    *bufio.Reader
}

// The proxy, which hangs up on everyone, keeps Firefox's own requests on this machine.
const firefoxPreferences = `user_pref("marionette.port", 0);
user_pref("network.proxy.type", 1);
user_pref("network.proxy.http", "127.0.0.1");
user_pref("network.proxy.http_port", %[1]d);
user_pref("network.proxy.ssl", "127.0.0.1");
user_pref("network.proxy.ssl_port", %[1]d);
user_pref("network.proxy.failover_direct", false);
user_pref("network.proxy.allow_bypass", false);
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
`

func startFirefox(t *testing.T) *firefox {
	program, err := exec.LookPath("firefox")
	if err != nil {
		program = storetest.Program(t, "firefox-esr")
	}
	refuser := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = refuser.Close() })
	go func() {
		for connection, err := refuser.Accept(); err == nil; connection, err = refuser.Accept() {
			_ = connection.Close()
		}
	}()
	profile := must(os.MkdirTemp("", "firefox-"))
	address, _ := refuser.Addr().(*net.TCPAddr)
	check(t, os.WriteFile(filepath.Join(profile, "user.js"), fmt.Appendf(nil, firefoxPreferences, address.Port), 0o600))
	process := exec.Command(program, "--headless", "--marionette", "--no-remote", "--profile", profile)
	process.Env = append(os.Environ(), "HOME="+profile, "TZ=UTC")
	check(t, process.Start())
	t.Cleanup(func() {
		_ = process.Process.Kill()
		_ = process.Wait()
		_ = os.RemoveAll(profile) // its children may still be writing there
	})
	f := &firefox{t: t}
	for start := time.Now(); f.connection == nil; time.Sleep(100 * time.Millisecond) {
		if port, err := os.ReadFile(filepath.Join(profile, "MarionetteActivePort")); err == nil && len(port) > 0 {
			f.connection = must(net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port))))
		} else if time.Since(start) > patience {
			t.Fatal("Firefox did not start")
		}
	}
	f.replies = bufio.NewReader(f.connection)
	f.read()
	f.call("WebDriver:NewSession", `{}`)
	return f
}

func (f *firefox) read() []byte {
	check(f.t, f.connection.SetDeadline(time.Now().Add(patience)))
	size := must(f.replies.ReadString(':'))
	message := make([]byte, must(strconv.Atoi(strings.TrimSuffix(size, ":"))))
	must(io.ReadFull(f.replies, message))
	return message
}

func (f *firefox) call(command, parameters string) json.RawMessage {
	f.t.Helper()
	message := fmt.Sprintf(`[0,1,%q,%s]`, command, parameters)
	must(fmt.Fprintf(f.connection, "%d:%s", len(message), message))
	var reply []json.RawMessage
	if check(f.t, json.Unmarshal(f.read(), &reply)); string(reply[2]) != "null" {
		f.t.Fatalf("%s %s: %s", command, parameters, reply[2])
	}
	return reply[3]
}

// after runs a script, and wants the settled page to say something.
func (f *firefox) after(script, want string) {
	f.t.Helper()
	run := func(script string) string {
		var result struct{ Value string }
		check(f.t, json.Unmarshal(f.call("WebDriver:ExecuteScript", fmt.Sprintf(`{"script":%s,"args":[]}`, must(json.Marshal(script)))), &result))
		return result.Value
	}
	run(script)
	const settled = `const main = document.querySelector('main[aria-busy="false"]');
		return main ? location.hash + " " + main.innerText + " " + main.querySelectorAll(".chart:has(canvas)").length + " charts" : ""`
	for start := time.Now(); !strings.Contains(run(settled), want); time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > patience {
			f.t.Fatalf("after %s, the page lacks %q; it says: %.1500s", script, want, run("return document.body.innerText"))
		}
	}
}

func TestMainJourneyInFirefox(t *testing.T) {
	s := demoSite(t)
	s.run("export", "--html", "one.html")
	f := startFirefox(t)
	for _, base := range []string{s.serve(nil), s.fileURL(), fileURL(filepath.Join(s.dir, "one.html"))} {
		f.call("WebDriver:Navigate", fmt.Sprintf(`{"url":%q}`, base))
		f.after("", "already broken")
		f.after(`document.querySelector(".latest a.primary").click()`, "Attempt 1")
		f.after(`location.hash = "#/tests?tz=Asia/Tokyo"`, fmt.Sprintf("%d tests", len(s.values("id", "tests"))))
		f.after(`const box = document.querySelector("[name=q]"); box.value = "discount"; box.dispatchEvent(new Event("input", {bubbles: true}))`,
			fmt.Sprintf("1–%[1]d of %[1]d", len(s.values("id", "tests", "--search", "discount"))))
		f.after(`document.querySelector("a.primary").click()`, " 2 charts")
		f.after(`history.back()`, "q=discount")
		f.after(`location.hash = "#/runs?last=7d&tz=Asia/Tokyo"`, "UTC+9")
		f.after(`location.hash = "#/trends"`, " 7 charts")
	}
}
