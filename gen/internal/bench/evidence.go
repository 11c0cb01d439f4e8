package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// evidenceSize is one run in which every test fails, and leaves a screenshot and a trace.
var evidenceSize = size{name: "50 failures, 100 MB", runs: 1, tests: 50}

// evidence times an add of Allure results with their attachments, beside a plain copy and Allure's own report.
func (b *bench) evidence(size) error {
	results, site := b.scratch("allure-results"), b.scratch("site")
	if err := writeFailures(results, evidenceSize.tests); err != nil {
		return err
	}
	copied, err := b.timeAnew(b.scratch("copy"), "sh", "-c", "cp -r allure-results copy")
	if err != nil {
		return err
	}
	// testlore does not return before its files are on the disk.
	synced, err := b.timeAnew(b.scratch("copy"), "sh", "-c", "cp -r allure-results copy && sync copy/*")
	if err != nil {
		return err
	}
	added, err := repeat(b.repeats, func() (usage, error) {
		if err := emptyFolder(site); err != nil {
			return usage{}, err
		}
		if _, err := b.testlore(site, "config", "evidence", "true"); err != nil {
			return usage{}, err
		}
		return b.testlore(site, "add", results)
	})
	if err != nil {
		return err
	}
	siteMB, err := folderMB(site)
	if err != nil {
		return err
	}
	allure, allureMB, err := b.allureWithEvidence()
	if err != nil {
		return err
	}
	for _, figure := range []row{
		{work: "Add with evidence", value: added.Ms, unit: ms, peer: "cp", peerValue: copied.Ms, atMost: 2 * copied.Ms},
		{work: "The same", value: added.Ms, unit: ms, peer: "cp and sync", peerValue: synced.Ms, atMost: 2 * synced.Ms},
		{work: "The same", value: added.Ms, unit: ms, peer: "Allure", peerValue: allure.Ms},
		{work: "Its memory", value: added.PeakMB, unit: megabytes, peer: "Allure", peerValue: allure.PeakMB, atMost: 200},
		{work: "The site, viewer included", value: siteMB, unit: megabytes, peer: "Allure", peerValue: allureMB},
	} {
		figure.size = evidenceSize
		b.print(figure)
	}
	return nil
}

// timeAnew times a command that makes a folder.
func (b *bench) timeAnew(made string, args ...string) (usage, error) {
	return repeat(b.repeats, func() (usage, error) {
		if err := os.RemoveAll(made); err != nil {
			return usage{}, err
		}
		return timed(b.scratch(), 0, args...)
	})
}

func (b *bench) allureWithEvidence() (usage, float64, error) {
	if !b.peers {
		return usage{}, 0, nil
	}
	program, err := b.installAllure()
	if err != nil {
		return usage{}, 0, err
	}
	report := b.scratch("allure-report")
	used, err := b.timeAnew(report, program, "generate", "allure-results", "--output", report)
	if err != nil {
		return usage{}, 0, err
	}
	megabytes, err := folderMB(report)
	return used, megabytes, err
}

func folderMB(folder string) (float64, error) {
	files, err := listFiles(folder)
	var total float64
	for _, file := range files {
		total += float64(file.Size())
	}
	return total / 1e6, err
}

// failedResult is as much of an Allure result as a failure with evidence needs. It also serves as a step.
type failedResult struct {
	UUID        string             `json:"uuid,omitzero"`
	HistoryID   string             `json:"historyId,omitzero"`
	FullName    string             `json:"fullName,omitzero"`
	Name        string             `json:"name"`
	Status      string             `json:"status"`
	Details     map[string]string  `json:"statusDetails,omitzero"`
	Start       int64              `json:"start"`
	Stop        int64              `json:"stop"`
	Steps       []failedResult     `json:"steps,omitzero"`
	Attachments []failedAttachment `json:"attachments,omitzero"`
}

type failedAttachment struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Source string `json:"source"`
}

// writeFailures fills the attachments with random bytes, which compress as little as real ones do.
func writeFailures(folder string, tests int) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	random := rand.NewChaCha8([32]byte{})
	start := time.Now().Add(-time.Hour).UnixMilli()
	for i := range tests {
		id := strconv.Itoa(i)
		result := failedResult{
			UUID: id, HistoryID: id, FullName: "shop.CheckoutTest.case" + id, Name: "case" + id, Status: "failed",
			Details: map[string]string{"message": "Expected: 45\nReceived: " + id}, Start: start, Stop: start + 900,
		}
		for n := range 20 {
			step := failedResult{Name: fmt.Sprint("Step ", n), Status: "passed", Start: start, Stop: start + 40}
			result.Steps = append(result.Steps, step)
		}
		result.Steps[len(result.Steps)-1].Status = "failed"
		for _, kind := range []struct {
			name, contentType, extension, magic string
			bytes                               int
		}{
			{"screenshot", "image/png", "png", "\x89PNG\r\n\x1a\n", 400_000},
			{"trace", "application/zip", "zip", "PK\x03\x04", 1_600_000},
		} {
			content := make([]byte, kind.bytes)
			_, _ = random.Read(content) // it never fails
			copy(content, kind.magic)
			source := id + "-attachment." + kind.extension
			result.Attachments = append(result.Attachments, failedAttachment{kind.name, kind.contentType, source})
			if err := os.WriteFile(filepath.Join(folder, source), content, 0o644); err != nil {
				return err
			}
		}
		text, err := json.Marshal(result)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, id+"-result.json"), text, 0o644); err != nil {
			return err
		}
	}
	return nil
}
