package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A child's peak memory starts from its parent's, so commands are started by
// a fresh copy of this program, which meterVariable turns into a meter.
const meterVariable = "TESTLORE_BENCH_METER"

// usage is what one command took.
type usage struct {
	Ms, PeakMB float64
	CPUMs      float64 // user and system
	ExitCode   int
}

// meter runs a command with its output discarded, and prints its usage.
func meter(args []string) int {
	command := exec.Command(args[0], args[1:]...)
	command.Stderr = os.Stderr
	start := time.Now()
	err := command.Run()
	used := usage{Ms: millisecondsSince(start)}
	if command.ProcessState != nil {
		used.ExitCode = command.ProcessState.ExitCode()
		used.CPUMs = (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds() * 1000
		used.PeakMB = peakBytes(command.ProcessState) / 1e6
		err = json.NewEncoder(os.Stdout).Encode(used)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func millisecondsSince(start time.Time) float64 { return time.Since(start).Seconds() * 1000 }

// timed runs a command in dir. Its exit code may be up to worstExit.
func timed(dir string, worstExit int, args ...string) (usage, error) {
	self, err := os.Executable()
	if err != nil {
		return usage{}, err
	}
	command := exec.Command(self, args...)
	command.Dir = dir
	command.Env = append(plainEnvironment(), meterVariable+"=1")
	var used usage
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	if err == nil {
		err = json.Unmarshal(out, &used)
	}
	if err == nil && (used.ExitCode < 0 || used.ExitCode > worstExit) {
		err = fmt.Errorf("exit status %d", used.ExitCode)
	}
	if err != nil {
		return used, fmt.Errorf("%.200s: %w: %.500s", strings.Join(args, " "), err, stderr.Bytes())
	}
	return used, nil
}

// plainEnvironment leaves out CI variables, which would give every added run the same id.
func plainEnvironment() []string {
	environment := []string{"ALLURE_NO_ANALYTICS=true"}
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "GOGC", "GOMAXPROCS"} {
		if value, ok := os.LookupEnv(name); ok {
			environment = append(environment, name+"="+value)
		}
	}
	return environment
}

// repeat gives the median times and the highest peak of some tries.
func repeat(tries int, try func() (usage, error)) (usage, error) {
	var overall usage
	var elapsed, cpu []float64
	for range tries {
		used, err := try()
		if err != nil {
			return overall, err
		}
		elapsed = append(elapsed, used.Ms)
		cpu = append(cpu, used.CPUMs)
		overall.PeakMB = max(overall.PeakMB, used.PeakMB)
	}
	overall.Ms = median(elapsed)
	overall.CPUMs = median(cpu)
	return overall, nil
}

func (b *bench) testlore(site string, args ...string) (usage, error) {
	worstExit := 0
	if args[0] == "check" {
		worstExit = 1 // the run is red
	}
	return timed(b.scratch(), worstExit, append([]string{b.binary, "--site", site}, args...)...)
}

// listed holds the fields of runs and tests that the benchmarks need.
type listed struct {
	ID, File, Suite string
	Total           int
}

func (b *bench) list(site string, args ...string) ([]listed, error) {
	command := exec.Command(b.binary, append([]string{"--site", site, "--format", "json"}, args...)...)
	command.Env, command.Stderr = plainEnvironment(), os.Stderr
	out, err := command.Output()
	var rows []listed
	if err == nil {
		err = json.Unmarshal(out, &rows)
	}
	if err != nil {
		return nil, fmt.Errorf("testlore %s: %w", args[0], err)
	}
	return rows, nil
}
