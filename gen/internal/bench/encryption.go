package main

import (
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/testlore/testlore/gen/sample"
	"github.com/testlore/testlore/gen/seal"
)

// mostEncryptionCost is the target: encrypted work takes at most this many times as long as plain.
const mostEncryptionCost = 1.1

// form is one history, plain or encrypted, with its timings.
type form struct {
	site, key string
	samples   map[string][]float64 // by work
}

// encrypting does the same work on a plain and an encrypted site in turns, so that both meet the same noise.
func (b *bench) encrypting(s size) error {
	site, err := b.siteCopy(s)
	if err != nil {
		return err
	}
	plain := &form{site: site, samples: map[string][]float64{}}
	encrypted := &form{site: b.scratch("encrypted"), key: seal.NewKey(), samples: map[string][]float64{}}
	if err := os.CopyFS(encrypted.site, os.DirFS(site)); err != nil {
		return err
	}
	if err := b.timeCommand(encrypted, "Encrypt", "encrypt"); err != nil {
		return err
	}
	b.print(row{work: "Encrypt a site, one try", size: s, value: encrypted.samples["Encrypt"][0], unit: ms})
	if err := b.loadInTurns(plain, encrypted); err != nil {
		return err
	}
	if err := b.addInTurns(s, plain, encrypted); err != nil {
		return err
	}
	for _, work := range []string{"Add", "Add, processor time", "Open #/", "Open #/tests"} {
		with := median(encrypted.samples[work])
		without := median(plain.samples[work])
		b.print(row{work: work + ", encrypted", size: s, value: with, unit: ms, peer: "plain", peerValue: without})
		b.print(row{work: work + ", against plain", size: s, value: with / without, unit: times, atMost: mostEncryptionCost})
	}
	return nil
}

func (b *bench) timeCommand(f *form, work string, args ...string) error {
	command := exec.Command(b.binary, append(args, "--site", f.site)...)
	command.Dir = b.scratch()
	command.Env = append(plainEnvironment(), "TESTLORE_KEY="+f.key)
	start := time.Now()
	output, err := command.CombinedOutput()
	if err != nil {
		return fmt.Errorf("testlore %s: %w: %.500s", args[0], err, output)
	}
	f.samples[work] = append(f.samples[work], millisecondsSince(start))
	busy := command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	work += ", processor time"
	f.samples[work] = append(f.samples[work], busy.Seconds()*1000)
	return nil
}

func (b *bench) addInTurns(s size, forms ...*form) error {
	plan := s.plan()
	for i := range b.adds {
		record := plan.Record(s.runs + i)
		if err := os.WriteFile(b.scratch("junit.xml"), sample.AppendJUnit(nil, record), 0o644); err != nil {
			return err
		}
		for _, f := range forms {
			err := b.timeCommand(f, "Add", "add", "junit.xml",
				"--run-id", record.Key, "--stream", record.Stream, "--branch", record.Branch, "--commit", record.Commit)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// loadInTurns opens pages with a cold cache until the app is live. The first turn lets the hosts compress their files.
func (b *bench) loadInTurns(forms ...*form) error {
	hosts := make([]*host, len(forms))
	for i, f := range forms {
		hosts[i] = newHost(f.site)
		defer hosts[i].Close()
	}
	for turn := range b.repeats + 1 {
		for _, route := range []string{"#/", "#/tests"} {
			for i, f := range forms {
				elapsed, err := timeUntilLive(hosts[i].over(loopback)+route, f.key)
				if err != nil {
					return err
				}
				if turn > 0 {
					f.samples["Open "+route] = append(f.samples["Open "+route], elapsed)
				}
			}
		}
	}
	return nil
}

func timeUntilLive(address, key string) (float64, error) {
	if key != "" {
		address += "?key=" + key
	}
	t, err := openTab(address)
	if err != nil {
		return 0, err
	}
	defer t.close()
	return t.firstShown(appLive)
}
