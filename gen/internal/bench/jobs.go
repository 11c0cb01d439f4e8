package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"os"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
)

var jobNames = []string{"unit", "api", "browser", "smoke"}

// jobPages opens the lists under the filter of one job in four, which no stored total covers.
func (b *bench) jobPages(s size) error {
	site, err := b.siteOfJobs(s)
	if err != nil {
		return err
	}
	h := newHost(site)
	defer h.Close()
	for _, list := range []string{"runs", "tests", "files", "flaky"} {
		t, err := openApp(h.over(loopback))
		if err != nil {
			return err
		}
		err = b.page(t, s, loopback, view{name: list + " of one job", hash: "#/" + list + "?job=" + jobNames[0]})
		t.close()
		if err != nil {
			return err
		}
	}
	return nil
}

// siteOfJobs gives the folder of a history whose test files are dealt out among jobs.
func (b *bench) siteOfJobs(s size) (string, error) {
	site := b.path("sites", s.name+"-jobs")
	if _, err := os.Stat(site); err != nil {
		fmt.Fprintf(os.Stderr, "Building history %s with jobs\n", s.name)
		if err := writeJobs(site, s); err != nil {
			return "", err
		}
	}
	_, err := b.testlore(site, "prune") // writes this binary's viewer
	return site, err
}

func writeJobs(site string, s size) error {
	folder, err := store.New(site, nil, "")
	if err != nil {
		return err
	}
	plan := s.plan()
	records := func(yield func(*model.Record, error) bool) {
		for i := range s.runs {
			if !yield(dealtOut(plan.Record(i)), nil) {
				return
			}
		}
	}
	_, err = (&repo.Site{Store: folder}).Add(context.Background(), repo.Input{Records: records})
	return err
}

func dealtOut(record *model.Record) *model.Record {
	whole := record.Jobs[0]
	record.Jobs = nil
	for _, name := range jobNames {
		job := whole
		job.Name = name
		job.Digest = model.HashID(whole.Digest, name)
		record.Jobs = append(record.Jobs, job)
	}
	for i := range record.Results {
		result := &record.Results[i]
		result.Job = uint16(crc32.ChecksumIEEE([]byte(result.Test.File)) % uint32(len(jobNames)))
	}
	return record
}
