//go:build unix

package runners

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestRunners(t *testing.T) {
	for _, r := range runners {
		for _, scenario := range scenarios {
			t.Run(r.name+"/"+scenario, func(t *testing.T) {
				t.Parallel()
				s := newSuite(t, r, scenario)
				ran := s.checkRun()
				s.checkAddThenCheck(ran)
				s.checkRepeat(ran)
			})
		}
	}
}

// isGreen says how the suite is meant to end, so that a suite that stops working does not pass unseen.
func (s *suite) isGreen() bool {
	if s.scenario == retry {
		return s.name != "go"
	}
	return s.scenario == pass || s.scenario == expected
}

func (s *suite) writesFile() bool { return !slices.Contains(s.unwritten, s.scenario) }

// checkRun has testlore run the suite, and compares the verdict and the counts with the runner's own.
func (s *suite) checkRun() storedRun {
	if s.name == "node" && s.scenario == retry {
		s.shell(s.folder, s.commandLine())
	}
	ran := s.runThroughTestlore("run-site", s.commandLine())
	stored := s.show("run-site")
	if (*stored.ExitCode == 0) != s.isGreen() {
		s.Fatalf("the runner's exit code is %d\n%s", *stored.ExitCode, ran.output())
	}
	s.wantVerdict("run", ran, s.isGreen())
	if stored.Repeat.All != "(cd app && "+s.commandLine()+")" {
		s.Errorf("the recorded command is %s", stored.Repeat.All)
	}

	if s.results == "-" {
		s.write("results.jsonl", ran.stdout)
	}
	var want counts
	if s.writesFile() {
		report, _ := os.ReadFile(filepath.Join(s.folder, "junit.xml"))
		want = s.own(ran.output() + string(report)).plus(s.beyond[s.scenario])
	}
	if stored.counts() != want {
		s.Errorf("testlore counts %+v, and the runner %+v\n%s", stored.counts(), want, ran.output())
	}
	return stored
}

// checkAddThenCheck gives the runner's file to add, without its exit code.
func (s *suite) checkAddThenCheck(ran storedRun) {
	added := s.testlore("add", "--site=../add-site", s.resultFile())
	if !s.writesFile() {
		if added.code != 2 {
			s.Errorf("add took a file that the runner did not finish\n%s", added.output())
		}
		return
	}
	if got := s.show("add-site").counts(); got != ran.counts() {
		s.Errorf("add counts %+v, and run %+v", got, ran.counts())
	}
	if s.name == "xdist" && s.scenario == interrupt { // its file has the tests that ended, and no sign of the others
		return
	}
	s.wantVerdict("check", s.testlore("check", "--site=../add-site"), s.isGreen())
}

// Every failure in a suite says "boom" and a number. A passing test that a repeat must leave out writes a file.
var boom = regexp.MustCompile(`boom-\d`)

// checkRepeat executes the commands that repeat the failures, from the root of the repository.
func (s *suite) checkRepeat(ran storedRun) {
	if !slices.Contains([]string{failure, load, hook, names}, s.scenario) || !s.writesFile() {
		return
	}
	for _, line := range slices.Compact([]string{ran.Repeat.Failures, s.show("add-site").Repeat.Failures}) {
		if line == "" {
			s.Fatal("there is no command for the failures")
		}
		bystander := filepath.Join(s.folder, "bystander")
		_ = os.Remove(bystander)
		repeated := s.shell(s.root, line)
		for _, planted := range boom.FindAllString(s.sources, -1) {
			if repeated.code == 0 || !strings.Contains(repeated.output(), planted) {
				s.Errorf("%s\ndid not run the test that fails with %s\n%s", line, planted, repeated.output())
			}
		}
		if _, err := os.Stat(bystander); err == nil {
			s.Errorf("%s\nalso ran a test that had passed", line)
		}
	}
}

// A failure that the gate would excuse is not excused where the runner stopped at it. The files do not
// say that it did, so add and check must see it from the tests that the history has and the run has not.
func TestNoExcuseCoversAStop(t *testing.T) {
	const anyFailure = "--min-pass-rate=1%"
	for _, r := range runners {
		// Jest then writes no file, node:test has no such option, and xdist's other workers go on.
		if slices.Contains([]string{"jest", "node", "xdist"}, r.name) {
			continue
		}
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			s := newSuite(t, r, stop)
			s.wantVerdict("the whole suite", s.runThroughTestlore("run-site", s.command, anyFailure), true)
			s.testlore("add", "--site=../add-site", "../run-site")

			stopped := s.runThroughTestlore("run-site", s.commandLine(), anyFailure)
			s.wantVerdict("run", stopped, false)
			s.write("results.jsonl", stopped.stdout)
			s.testlore("add", "--site=../add-site", "--started="+justNow(), s.resultFile())
			s.wantVerdict("check", s.testlore("check", "--site=../add-site", anyFailure), false)
		})
	}
}

func TestNoExcuseCoversAThreshold(t *testing.T) {
	t.Parallel()
	for _, r := range runners {
		threshold := map[string]string{
			"jest": ` --coverageThreshold={"global":{"functions":90}}`,
			"node": " --test-coverage-functions=90",
		}[r.name]
		measure := map[string]string{"jest": " --coverage", "node": " --experimental-test-coverage"}[r.name]
		if threshold == "" {
			continue
		}
		s := newSuite(t, r, "")
		s.write("cart.js", "exports.used = () => 1;\nexports.unused = () => 2;\n")
		s.write("test/cart.test.js", map[string]string{"node": `const test = require("node:test");`}[r.name]+
			`test("adds", () => { require("../cart").used(); }); test("pays", () => { throw new Error("no"); });`)
		for options, isExcused := range map[string]bool{measure: true, threshold: true, measure + threshold: false} {
			command := s.command + options
			s.wantVerdict(command, s.runThroughTestlore("site", command, "--min-pass-rate=50%"), isExcused)
		}
	}
}
