package main

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/sample"
)

//go:embed package.json package-lock.json
var npmFiles embed.FS

// installAllure installs the pinned version unless it is there, and gives its command.
func (b *bench) installAllure() (string, error) {
	lock, err := npmFiles.ReadFile("package-lock.json")
	if err != nil {
		return "", err
	}
	dir := b.path("allure", model.ContentHash(lock))
	program := filepath.Join(dir, "node_modules", ".bin", "allure")
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	fmt.Fprintln(os.Stderr, "Installing Allure with npm")
	if err := emptyFolder(b.path("allure")); err != nil {
		return "", err
	}
	if err := os.CopyFS(dir, npmFiles); err != nil {
		return "", err
	}
	npm := exec.Command("npm", "ci", "--ignore-scripts")
	npm.Dir, npm.Stdout, npm.Stderr = dir, os.Stderr, os.Stderr
	if err := npm.Run(); err != nil {
		return "", fmt.Errorf("npm ci: %w", err)
	}
	return program, nil
}

// allureSize is the history that Allure gets beside one of ours: its own is too large past peerSize.
func (b *bench) allureSize(s size) size {
	if s.runs*s.tests < b.peerSize.runs*b.peerSize.tests {
		return s
	}
	return b.peerSize
}

// allureReport has Allure add the next JUnit run to a history and build its report. It does so once per size.
func (b *bench) allureReport(s size) (report string, used usage, err error) {
	dir := b.path("allure-reports", s.name)
	report = filepath.Join(dir, "report")
	if used, ok := b.allureUsage[s]; ok {
		return report, used, nil
	}
	program, err := b.installAllure()
	if err != nil {
		return "", used, err
	}
	if err := writeAllureProject(dir, s); err != nil {
		return "", used, err
	}
	if used, err = timed(dir, 0, program, "generate", "results"); err != nil {
		return "", used, err
	}
	if err := checkAllureHistory(report); err != nil {
		return "", used, err
	}
	b.allureUsage[s] = used
	return report, used, os.Remove(filepath.Join(dir, "history.jsonl"))
}

// checkAllureHistory makes sure that Allure did the whole job, and gave tests their past results.
func checkAllureHistory(report string) error {
	results, err := listFiles(filepath.Join(report, "data", "test-results"))
	if err != nil {
		return err
	}
	for path := range results {
		if data, err := os.ReadFile(path); err != nil || bytes.Contains(data, []byte(`"history":[{`)) {
			return err
		}
	}
	return errors.New("no test in Allure's report has a history")
}

func writeAllureProject(dir string, s size) error {
	if err := emptyFolder(dir); err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(dir, "results"), 0o755); err != nil {
		return err
	}
	plan := s.plan()
	var lines []byte
	for i := range s.runs {
		lines = sample.AppendAllureHistory(lines, plan.Record(i))
	}
	for name, data := range map[string][]byte{
		"history.jsonl":     lines,
		"results/junit.xml": sample.AppendJUnit(nil, plan.Record(s.runs)),
		"allurerc.mjs":      []byte(`export default { output: "./report", historyPath: "./history.jsonl" };`),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// duckDB times a query in the scratch folder. It gives zero figures without peers.
func (b *bench) duckDB(tries int, query string) (usage, error) {
	if !b.peers {
		return usage{}, nil
	}
	if _, err := exec.LookPath("duckdb"); err != nil {
		return usage{}, fmt.Errorf("put DuckDB on PATH, or pass -peers=false: %w", err)
	}
	return repeat(tries, func() (usage, error) {
		return timed(b.scratch(), 0, "duckdb", "-json", "-c", "SET autoinstall_known_extensions = false; "+query)
	})
}
