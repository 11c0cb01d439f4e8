package main

import (
	"fmt"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/testlore/testlore/gen/internal/s3test"
	"github.com/testlore/testlore/gen/internal/storetest"
	"github.com/testlore/testlore/gen/sample"
)

const roundTrip = 80 * time.Millisecond

// remoteSize is the history that remote stores are measured on.
var remoteSize = size{name: "200x2000", runs: 200, tests: 2000}

// farSite is a site behind a link.
type farSite struct {
	store    string
	location string
	environ  []string
	waits    string // what count counts
	count    func() int
	// The most waits that are wanted.
	forAdd, forCheck float64
}

// remotes times add and check on a git branch and in a bucket, and measures the branch's growth.
func (b *bench) remotes(size) error {
	history, err := b.site(remoteSize)
	if err != nil {
		return err
	}
	if err := b.remoteBranch(history); err != nil {
		return err
	}
	if err := b.branchGrowth(history); err != nil {
		return err
	}
	return b.remoteBucket(history)
}

func (b *bench) git(args ...string) error {
	_, err := timed(b.scratch(), 0, append([]string{"git"}, args...)...)
	return err
}

// branchWith makes a repository whose branch holds a history.
func (b *bench) branchWith(history, repository string) (location string, err error) {
	if err := b.git("init", "--quiet", "--bare", repository); err != nil {
		return "", err
	}
	for _, setting := range []string{"http.receivepack=true", "uploadpack.allowFilter=true", "receive.autogc=false"} {
		key, value, _ := strings.Cut(setting, "=")
		if err := b.git("-C", repository, "config", key, value); err != nil {
			return "", err
		}
	}
	location = "git+" + b.scratch(repository) + "#pages"
	_, err = b.testlore(location, "add", history)
	return location, err
}

func (b *bench) remoteBranch(history string) error {
	git, err := exec.LookPath("git")
	if err != nil {
		return err
	}
	if _, err := b.branchWith(history, "far.git"); err != nil {
		return err
	}
	link := &storetest.Link{RoundTrip: roundTrip}
	server := httptest.NewServer(storetest.GitServer(git, b.scratch(), plainEnvironment(), link.Intercept))
	defer server.Close()
	return b.timeFarSite(farSite{
		store: "git", location: "git+" + server.URL + "/far.git#pages", waits: "connections", forAdd: 4, forCheck: 3,
		count: func() int { return link.Take().GitConnections },
	})
}

func (b *bench) remoteBucket(history string) error {
	weed, err := exec.LookPath("weed")
	if err != nil {
		return err
	}
	server, stop, err := s3test.Launch(weed)
	defer stop()
	if err != nil {
		return err
	}
	site := farSite{store: "S3", location: server.Location("far"), environ: server.Environ}
	if _, err := b.onFarSite(site, "add", history); err != nil {
		return err
	}
	endpoint, err := url.Parse(server.Endpoint)
	if err != nil {
		return err
	}
	link := &storetest.Link{RoundTrip: roundTrip}
	proxy := storetest.NewProxy(endpoint, link.Intercept)
	defer proxy.Close()
	return b.timeFarSite(farSite{
		store: "S3", location: site.location, environ: s3test.At(proxy.URL).Environ, waits: "rounds of requests",
		forAdd: 5, forCheck: 3, count: func() int { return link.Take().Rounds },
	})
}

func (b *bench) onFarSite(site farSite, args ...string) (usage, error) {
	command := slices.Concat([]string{"env"}, site.environ, []string{b.binary, "--site", site.location}, args)
	worstExit := 0
	if args[0] == "check" {
		worstExit = 1 // the run is red
	}
	return timed(b.scratch(), worstExit, command...)
}

func (b *bench) timeFarSite(site farSite) error {
	plan, next := remoteSize.plan(), remoteSize.runs
	add := func() (usage, error) {
		record := plan.Record(next)
		next++
		if err := os.WriteFile(b.scratch("junit.xml"), sample.AppendJUnit(nil, record), 0o644); err != nil {
			return usage{}, err
		}
		return b.onFarSite(site, "add", "junit.xml", "--run-id", record.Key, "--stream", record.Stream,
			"--branch", record.Branch, "--commit", record.Commit)
	}
	if err := b.timeFarCommand(site, "Add", site.forAdd, add); err != nil {
		return err
	}
	return b.timeFarCommand(site, "Check", site.forCheck, func() (usage, error) { return b.onFarSite(site, "check") })
}

func (b *bench) timeFarCommand(site farSite, name string, mostWaits float64, command func() (usage, error)) error {
	var waits []float64
	used, err := repeat(b.repeats, func() (usage, error) {
		used, err := command()
		waits = append(waits, float64(site.count()))
		return used, err
	})
	if err != nil {
		return err
	}
	work := name + " on " + site.store
	b.print(row{work: fmt.Sprintf("%s, %s a round trip", work, roundTrip), size: remoteSize, value: used.Ms, unit: ms})
	b.print(row{work: work + ", " + site.waits, size: remoteSize, value: median(waits), unit: inTurn, atMost: mostWaits})
	return nil
}

// branchGrowth gives the mean over many adds, as pushed and once the host has packed its repository.
func (b *bench) branchGrowth(history string) error {
	const repository = "growing.git"
	location, err := b.branchWith(history, repository)
	if err != nil {
		return err
	}
	pack := func() error { return b.git("-C", repository, "gc", "--quiet") }
	var sizes []float64
	measure := func() error {
		stored, err := listFiles(b.scratch(repository, "objects"))
		sizes = append(sizes, stored.bytesSince(nil)/1e3)
		return err
	}
	addAll := func() error {
		plan := remoteSize.plan()
		for i := range b.adds {
			if _, err := b.addJUnit(location, plan.Record(remoteSize.runs+i)); err != nil {
				return err
			}
		}
		return nil
	}
	for _, step := range []func() error{pack, measure, addAll, measure, pack, measure} {
		if err := step(); err != nil {
			return err
		}
	}
	work := fmt.Sprintf("A branch's growth for each of %d adds", b.adds)
	adds := float64(b.adds)
	b.print(row{work: work + ", as pushed", size: remoteSize, value: (sizes[1] - sizes[0]) / adds, unit: kilobytes})
	packed := (sizes[2] - sizes[0]) / adds
	b.print(row{work: work + ", packed", size: remoteSize, value: packed, unit: kilobytes, atMost: 20})
	return nil
}
