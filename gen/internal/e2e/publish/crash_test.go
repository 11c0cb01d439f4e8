//go:build unix

package publish

import (
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/testlore/testlore/gen/internal/storetest"
)

// runsBeforeMerge is one run short of making the next add merge segments.
const runsBeforeMerge = 7

// change is a command, and the history that it turns the base into.
type change struct {
	args  []string
	after string
}

// changesOf returns an add that merges segments, a merge of two sites, and a prune.
func changesOf(t *testing.T) (base site, changes []change) {
	base, other := newFolder(t), newFolder(t)
	for number := range runsBeforeMerge {
		base.addRuns(t, number, number, 300)
	}
	other.addRuns(t, 4, 12, 300)
	for _, args := range [][]string{
		{"add", resultFile(t, junit("shop", 20, 300))},
		{"add", other.location},
		{"prune", "--keep=3", "--now"},
	} {
		s := copyOf(t, base)
		s.run(t, args...)
		changes = append(changes, change{args, s.totals(t)})
	}
	return base, changes
}

func copyOf(t *testing.T, folder site) site {
	s := newFolder(t)
	must(t, os.CopyFS(s.location, os.DirFS(folder.location)))
	return s
}

// killAfter reports whether the command was still running. Its children, such as git, die with it.
func killAfter(t *testing.T, cmd *exec.Cmd, delay time.Duration) bool {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	time.Sleep(delay)
	// Until Wait, the id is still this process's, even if it has ended.
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	if err := cmd.Wait(); err != nil && cmd.ProcessState.Exited() {
		t.Fatalf("%s failed by itself: %v", cmd, err)
	}
	return !cmd.ProcessState.Exited()
}

// survivesKills goes on until the given number of commands were killed while running.
func survivesKills(t *testing.T, kills int, before string, changes []change, fresh newVictim) {
	lengths := make([]time.Duration, len(changes))
	for i, change := range changes {
		_, s := fresh(t)
		started := time.Now()
		s.run(t, change.args...)
		lengths[i] = time.Since(started)
	}
	random := rand.New(rand.NewPCG(1, 2))
	killed, committed := 0, 0
	for round := 0; killed < kills && !t.Failed(); round++ {
		t.Run(strconv.Itoa(round), func(t *testing.T) {
			change, length := changes[round%len(changes)], &lengths[round%len(changes)]
			s, victim := fresh(t)
			// The square root favours the end of a command, where it writes.
			delay := time.Duration(math.Sqrt(random.Float64()) * float64(*length))
			if !killAfter(t, victim.command(change.args...), delay) {
				*length = *length * 9 / 10
				return
			}
			killed, *length = killed+1, *length*21/20
			switch s.totals(t) {
			case before:
			case change.after:
				committed++
			default:
				t.Fatalf("a kill %s into %v left neither the old history nor the new", delay, change.args)
			}
			s.run(t, change.args...)
			equal(t, "the history after a rerun", s.totals(t), change.after)
			leftovers, err := filepath.Glob(filepath.Join(s.location, ".*"))
			must(t, err)
			equal(t, "temporary files after a rerun", leftovers, nil)
		})
	}
	t.Logf("of %d kills, %d came after the commit", killed, committed)
}

func TestKillLeavesTheOldHistoryOrTheNew(t *testing.T) {
	t.Parallel()
	base, changes := changesOf(t)
	before := base.totals(t)
	t.Run("folder", func(t *testing.T) {
		survivesKills(t, 10*len(changes), before, changes, func(t *testing.T) (direct, victim site) {
			s := copyOf(t, base)
			return s, s
		})
	})
	onEachRemote(t, func(t *testing.T, newRemote remote) {
		survivesKills(t, 2*len(changes), before, changes, func(t *testing.T) (direct, victim site) {
			direct, victim = newRemote(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) { relay(w, r, server) })
			direct.run(t, "add", base.location)
			return direct, victim
		})
	})
}

// The script runs on a 64 MB disk of its own, which it fills until only $FREE KiB are left.
const fullDiskScript = `
mount -t tmpfs -o size=64m tmpfs "$DISK" && cp -R "$BASE" "$DISK/report" || exit 100
head -c $((FREE * 1024)) /dev/zero >"$DISK/reserve"
cat /dev/zero >"$DISK/filler" 2>/dev/null
rm "$DISK/reserve"
"$@"
status=$?
cp -R "$DISK/report" "$COPY" || exit 100
exit $status`

func TestFullDiskStopsAnAddButNotAPrune(t *testing.T) {
	t.Parallel()
	unshare := storetest.Program(t, "unshare")
	private := []string{"--user", "--map-root-user", "--mount"}
	if result := execute(exec.Command(unshare, append(private, "true")...)); result.code != 0 {
		storetest.Unavailable(t, "this test mounts a small disk in a user namespace, which this system forbids: "+result.stderr)
	}
	base, changes := changesOf(t)
	for _, change := range changes {
		for _, free := range []int{0, 8, 24} {
			disk, s := t.TempDir(), newFolder(t)
			cmd := siteAt(t, filepath.Join(disk, "report"), "DISK="+disk, "BASE="+base.location, "COPY="+s.location, "FREE="+strconv.Itoa(free)).command(change.args...)
			cmd.Path, cmd.Args = unshare, slices.Concat([]string{unshare}, private, []string{"sh", "-c", fullDiskScript, "sh"}, cmd.Args)
			result := execute(cmd)
			if change.args[0] == "prune" {
				equal(t, "exit code of prune: "+result.stderr, result.code, 0)
				equal(t, "the pruned history", s.totals(t), change.after)
				continue
			}
			if result.code != 2 || !strings.Contains(result.stderr, "free some space") {
				t.Fatalf("%v with %d KiB free: exit %d\n%s", change.args, free, result.code, result.stderr)
			}
			if !maps.Equal(filesBelow(t, s.location), filesBelow(t, base.location)) {
				t.Errorf("%v with %d KiB free changed the site's files", change.args, free)
			}
			s.run(t, change.args...)
			equal(t, "the history after a rerun", s.totals(t), change.after)
		}
	}
}
