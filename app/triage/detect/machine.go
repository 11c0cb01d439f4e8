package detect

import (
	"math"
	"sync"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// Durations are compared as logarithms, where noise and slowdowns add up.
var smallLogs = sync.OnceValue(func() *[4096]float32 {
	var logs [4096]float32
	for ms := range logs {
		logs[ms] = float32(math.Log(max(float64(ms), 0.5)))
	}
	return &logs
})

// series is a test's log durations, less the pace of the machine.
type series struct {
	runs   []int32
	values []float32
}

// machine is what the durations of many tests say of the runs they share.
type machine struct {
	timeline *history.Timeline
	counted  []bool    // by run
	pace     []float32 // by run: the log of how much slower than usual everything was
	noise    float64   // standard deviation of a typical test
	spikes   float64   // share of results that are far slower than both neighbours
}

const (
	// The pace is the median of up to referenceTests tests that take
	// referenceMs or more, where rounding matters little.
	referenceTests   = 64
	referenceMs      = 8
	fewestReferences = 3

	spikeHeight = 0.5
)

func newMachine(t *history.Timeline, counted []bool) *machine {
	m := &machine{timeline: t, counted: counted, pace: make([]float32, len(t.Runs))}
	references := m.references()
	// The second round corrects tests that lived only while the machine was slow, or fast.
	for range 2 {
		m.refinePace(references)
	}
	var noises []float64
	spikes, results := 0, 1
	for _, s := range references {
		noises = append(noises, noiseOf(s.values))
		for i := 1; i < len(s.values)-1; i++ {
			spikes += count(s.values[i]-max(s.values[i-1], s.values[i+1]) > spikeHeight)
			results++
		}
	}
	if len(noises) > 0 {
		m.noise = lowMedian(noises)
	}
	m.spikes = float64(spikes) / float64(results)
	return m
}

// read fills s with a test's passes in the counted runs, one to a run.
func (m *machine) read(test int, s *series) {
	t, logs := m.timeline, smallLogs()
	from, to := t.Rows(test)
	if cap(s.runs) < to-from {
		s.runs, s.values = make([]int32, to-from), make([]float32, to-from)
	}
	runs, values := s.runs[:to-from], s.values[:to-from]
	outcomes, durations := t.Outcome[from:to], t.Duration[from:to]
	n, previous := 0, int32(model.Unknown)
	for i, run := range t.Run[from:to] {
		ms := durations[i]
		if !m.counted[run] || !outcomes[i].Passing() || ms < 0 {
			continue
		}
		var value float32
		if int(ms) < len(logs) {
			value = logs[ms]
		} else {
			value = float32(math.Log(float64(ms)))
		}
		value -= m.pace[run]
		if run == previous {
			values[n-1] = max(values[n-1], value)
			continue
		}
		runs[n], values[n], previous = run, value, run
		n++
	}
	s.runs, s.values = runs[:n], values[:n]
}

// references picks tests from all over the catalogue, until every run has enough.
func (m *machine) references() []series {
	const stride = 7919 // a prime
	tests := m.timeline.Tests()
	step := stride
	if tests%stride == 0 {
		step = 1
	}
	var chosen []series
	var s series
	covered := make([]int, len(m.pace))
	for i := range min(tests, 16*referenceTests) {
		m.read(i*step%tests, &s)
		if len(s.runs) < fewestFastRuns || s.values[len(s.values)/2] < smallLogs()[referenceMs] {
			continue
		}
		needed := 0
		for _, run := range s.runs {
			needed += count(covered[run] < referenceTests/2)
		}
		if len(chosen) >= referenceTests && needed == 0 {
			continue
		}
		for _, run := range s.runs {
			covered[run]++
		}
		chosen, s = append(chosen, s), series{}
	}
	return chosen
}

func (m *machine) refinePace(references []series) {
	offsets := make([][]float32, len(m.pace))
	for _, s := range references {
		usual := medianOf(s.values)
		for i, run := range s.runs {
			if offsets[run] == nil {
				offsets[run] = make([]float32, 0, min(len(references), referenceTests))
			}
			offsets[run] = append(offsets[run], s.values[i]-usual)
		}
	}
	shifts := make([]float32, len(m.pace))
	for run := range shifts {
		if len(offsets[run]) >= fewestReferences {
			shifts[run] = lowMedian(offsets[run])
			m.pace[run] += shifts[run]
		}
	}
	for _, s := range references {
		for i, run := range s.runs {
			s.values[i] -= shifts[run]
		}
	}
}

// noiseOf estimates a standard deviation from successive differences, which a step hardly moves.
func noiseOf(values []float32) float64 {
	const medianDifferenceToDeviation = 1.048
	differences := make([]float64, len(values)-1)
	for i := range differences {
		differences[i] = math.Abs(float64(values[i+1] - values[i]))
	}
	return medianDifferenceToDeviation * lowMedian(differences)
}
