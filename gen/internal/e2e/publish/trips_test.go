package publish

import (
	"strings"
	"testing"
	"time"

	"github.com/testlore/testlore/gen/internal/storetest"
)

// wantWaits counts what each command waits for on a site that has merged segments and a failure.
func wantWaits(t *testing.T, near, far site, count func() int, forAdd, forCheck int) {
	t.Helper()
	const earlier, tests = 6, 50
	near.addRuns(t, 1, earlier, tests)
	near.addRuns(t, earlier+1, earlier+1, tests)
	number := earlier + 1
	next := func() string {
		number++
		return resultFile(t, junit("shop", number, tests))
	}
	for _, c := range []struct {
		command func() []string
		most    int
	}{
		{func() []string { return []string{"add", next()} }, forAdd},
		{func() []string { return []string{"check"} }, forCheck},
		{func() []string { return []string{"check", next()} }, forCheck},
		{func() []string { return []string{"run", "--results", "new.xml", "--", "cp", next(), "new.xml"} }, forAdd},
	} {
		// A busy machine can hold a request back for a round, and never makes one early.
		const tries = 4
		for try := 1; ; try++ {
			args := c.command()
			result := execute(far.command(args...))
			if result.code != 0 && result.code != 1 {
				t.Fatalf("%s: exit %d\n%s", args, result.code, result.stderr)
			}
			waits := count()
			if waits > 0 && waits <= c.most {
				break
			}
			if try == tries {
				t.Errorf("%s waited %d times, want at most %d", strings.Join(args, " "), waits, c.most)
				break
			}
		}
	}
}

func TestFewConnectionsToAGitRemote(t *testing.T) {
	t.Parallel()
	repository, link := storetest.NewRepository(t), &storetest.Link{}
	near := siteAt(t, "git+"+string(repository)+"#pages")
	far := siteAt(t, "git+"+repository.Serve(t, link.Intercept)+"#pages")
	wantWaits(t, near, far, func() int { return link.Take().GitConnections }, 4, 3)
}

func TestFewRoundsOfRequestsToABucket(t *testing.T) {
	server, link := seaweed.Get(t), &storetest.Link{RoundTrip: 80 * time.Millisecond}
	near := siteAt(t, server.Location("rounds"), server.Environ...)
	far := siteAt(t, server.Location("rounds"), server.Through(t, link.Intercept).Environ...)
	wantWaits(t, near, far, func() int { return link.Take().Rounds }, 5, 3)
}
