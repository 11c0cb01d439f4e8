//go:build unix

package publish

import (
	"math"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"strconv"
	"sync/atomic"
	"testing"
	"time"
)

// newVictim makes an empty site, and a way to it on which the server finishes a request whose client was killed.
type newVictim func(t *testing.T) (direct, victim site)

// serving counts the victims' requests that a server is still working on.
var serving atomic.Int32

// awaitServers lets a killed writer's last request take effect, so that the site holds still while it is checked.
func awaitServers() {
	for idle := false; !idle; idle = serving.Load() == 0 {
		time.Sleep(50 * time.Millisecond)
	}
}

func onEachVictim(t *testing.T, test func(t *testing.T, kills int, fresh newVictim)) {
	t.Run("folder", func(t *testing.T) {
		test(t, 9, func(t *testing.T) (direct, victim site) {
			s := newFolder(t)
			return s, s
		})
	})
	onEachRemote(t, func(t *testing.T, newRemote remote) {
		test(t, 3, func(t *testing.T) (direct, victim site) {
			return newRemote(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				serving.Add(1)
				defer serving.Add(-1)
				relay(w, r, server)
			})
		})
	})
}

// killRepeatedly kills the commands that prepare gives until enough were still running, and checks after each.
func killRepeatedly(t *testing.T, kills int, prepare func(t *testing.T) (victim *exec.Cmd, check func())) {
	untouched, check := prepare(t)
	started := time.Now()
	succeed(t, untouched)
	length := time.Since(started)
	check()
	random := rand.New(rand.NewPCG(3, 4))
	for round := 0; kills > 0 && !t.Failed(); round++ {
		t.Run(strconv.Itoa(round), func(t *testing.T) {
			victim, check := prepare(t)
			// The square root favours the end of a command, where it writes.
			delay := time.Duration(math.Sqrt(random.Float64()) * float64(length))
			if killAfter(t, victim, delay) {
				kills--
			} else {
				length = length * 3 / 4
			}
			awaitServers()
			check()
		})
	}
}

func TestKillLeavesFormat1WholeOrMigrated(t *testing.T) {
	t.Parallel()
	add := addToOwnStream(t, 0)
	reference := newFolder(t).putReleased(t, "format-1")
	totals := map[int]string{1: reference.tests(t)}
	reference.run(t, add...)
	totals[2] = reference.totals(t)
	onEachVictim(t, func(t *testing.T, kills int, fresh newVictim) {
		killRepeatedly(t, kills, func(t *testing.T) (*exec.Cmd, func()) {
			s, victim := fresh(t)
			s.putReleased(t, "format-1")
			return victim.command(add...), func() {
				equal(t, "the history after a kill", s.tests(t), totals[s.head(t).Format])
				s.run(t, add...)
				equal(t, "the history after a rerun", s.totals(t), totals[2])
			}
		})
	})
}

func TestKillLeavesASiteWholeInOneForm(t *testing.T) {
	t.Parallel()
	base := newFolder(t)
	base.addRuns(t, 0, 5, 50)
	want := base.totals(t)
	conversions := []struct{ command, from, to string }{
		{"encrypt", "", siteKey}, {"encrypt", siteKey, nextKey}, {"decrypt", siteKey, ""},
	}
	onEachVictim(t, func(t *testing.T, kills int, fresh newVictim) {
		turn := 0
		killRepeatedly(t, kills, func(t *testing.T) (*exec.Cmd, func()) {
			c := conversions[turn%len(conversions)]
			turn++
			s, victim := fresh(t)
			s.withKey(c.from).run(t, "add", base.location)
			keys := []string{"TESTLORE_OLD_KEY=" + c.from, "TESTLORE_KEY=" + c.to}
			if c.command == "decrypt" {
				keys = []string{"TESTLORE_KEY=" + c.from}
			}
			return victim.with(keys...).command(c.command), func() {
				now := s.withKey(c.to)
				if execute(now.command("config")).code != 0 {
					now = s.withKey(c.from)
				}
				equal(t, "the history after a kill", now.totals(t), want)
				s.with(keys...).run(t, c.command)
				equal(t, "the history after a rerun", s.withKey(c.to).totals(t), want)
				if c.to != "" {
					wantNothingReadable(t, s.storedFiles(t), errorText)
					lacks(t, "verify", s.withKey(c.to).run(t, "verify").stderr, "does not protect")
				}
			}
		})
	})
}
