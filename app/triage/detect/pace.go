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

// series is a test's log durations less the pace of their runs, or the paces themselves.
type series struct {
	runs   []int32
	values []float32
}

// paces is what the durations of many tests say of the runs that they share.
type paces struct {
	timeline *history.Timeline
	counted  []bool    // by run
	measured []bool    // by run: enough tests gave its pace
	pace     []float32 // by run, as a logarithm
	noise    float64   // standard deviation of a typical test
	spikes   float64   // share of results that are far slower than both neighbours
}

const (
	// The pace is the median of up to referenceTests tests that take
	// referenceMs or more, where rounding matters little.
	referenceTests   = 64
	referenceMs      = 8
	fewestReferences = 3
)

func newPaces(t *history.Timeline, counted []bool) *paces {
	p := &paces{timeline: t, counted: counted, measured: make([]bool, len(t.Runs)), pace: make([]float32, len(t.Runs))}
	references := p.references()
	if p.dropUntimedRuns(references) {
		references = p.references()
	}
	// The second round corrects tests that lived only while the machine was slow, or fast.
	for range 2 {
		p.refine(references)
	}
	if len(references) == 0 {
		return p
	}
	noises := make([]float64, len(references))
	for i, s := range references {
		noises[i] = noiseOf(s.values)
	}
	p.noise = lowMedian(noises)
	spikes, results := 0, 0
	for _, s := range references {
		spikes += spikesIn(s.values, p.noise)
		results += len(s.values) - 2
	}
	p.spikes = float64(spikes) / float64(results)
	return p
}

// spikesIn counts the values that stand above both neighbours by more than noise explains.
func spikesIn(values []float32, noise float64) (spikes int) {
	height := float32(max(0.5, 4.5*noise))
	for i := 1; i < len(values)-1; i++ {
		spikes += count(values[i]-max(values[i-1], values[i+1]) > height)
	}
	return spikes
}

// timed reports whether a result is a pass that ran and has a duration.
func (p *paces) timed(row int) bool {
	t := p.timeline
	return t.Outcome[row].Passing() && t.Duration[row] >= 0 && !marksOf(t, row).Cached
}

// read fills s with a test's passes in the counted runs, the slowest of each run.
func (p *paces) read(test int, s *series) {
	t := p.timeline
	logs := smallLogs()
	from, to := t.Rows(test)
	if cap(s.runs) < to-from {
		s.runs = make([]int32, to-from)
		s.values = make([]float32, to-from)
	}
	runs, values := s.runs[:to-from], s.values[:to-from]
	outcomes, durations := t.Outcome[from:to], t.Duration[from:to]
	counted, pace := p.counted, p.pace
	n := 0
	for i, run := range t.Run[from:to] {
		ms := durations[i]
		isPlainPass := outcomes[i] == model.Passed && ms >= 0 && t.Marks == nil
		if !counted[run] || !isPlainPass && !p.timed(from+i) {
			continue
		}
		var value float32
		if int(ms) < len(logs) {
			value = logs[ms]
		} else {
			value = float32(math.Log(float64(ms)))
		}
		value -= pace[run]
		if n > 0 && run == runs[n-1] {
			values[n-1] = max(values[n-1], value)
			continue
		}
		runs[n] = run
		values[n] = value
		n++
	}
	s.runs, s.values = runs[:n], values[:n]
}

// series gives the paces of the runs that have one.
func (p *paces) series() series {
	var s series
	for run, measured := range p.measured {
		if measured {
			s.runs = append(s.runs, int32(run))
			s.values = append(s.values, p.pace[run])
		}
	}
	return s
}

// references picks tests from all over the catalogue, until every run has enough.
func (p *paces) references() []series {
	const stride = 7919 // a prime
	tests := p.timeline.Tests()
	step := stride
	if tests%stride == 0 {
		step = 1
	}
	var chosen []series
	var s series
	covered := make([]int, len(p.pace))
	tried := 0
	for i := 0; i < tests && tried < 16*referenceTests; i++ {
		p.read(i*step%tests, &s)
		tried += count(len(s.runs) > 0) // the catalogue also holds the tests of other streams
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
		chosen = append(chosen, s)
		s = series{}
	}
	return chosen
}

// dropUntimedRuns stops counting the runs in which many tests that take time took none: their
// durations were lost, or cut to whole seconds. It reports whether there are any.
func (p *paces) dropUntimedRuns(references []series) (dropped bool) {
	const fewestZeros = 8
	zeros := make([]int, len(p.pace))
	results := make([]int, len(p.pace))
	for _, s := range references {
		for i, run := range s.runs {
			zeros[run] += count(s.values[i] < 0)
			results[run]++
		}
	}
	for run := range zeros {
		if zeros[run] >= fewestZeros && 3*zeros[run] > results[run] {
			p.counted[run] = false
			dropped = true
		}
	}
	return dropped
}

func (p *paces) refine(references []series) {
	offsets := make([][]float32, len(p.pace))
	for _, s := range references {
		usual := medianOf(s.values)
		for i, run := range s.runs {
			if offsets[run] == nil {
				offsets[run] = make([]float32, 0, min(len(references), referenceTests))
			}
			offsets[run] = append(offsets[run], s.values[i]-usual)
		}
	}
	shifts := make([]float32, len(p.pace))
	for run := range shifts {
		p.measured[run] = len(offsets[run]) >= fewestReferences
		if p.measured[run] {
			shifts[run] = lowMedian(offsets[run])
			p.pace[run] += shifts[run]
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

// noiseFor leans on the suite's noise where a test has few results of its own.
func (p *paces) noiseFor(values []float32) float64 {
	const suiteResults, leastNoise = 30, 0.02
	own := noiseOf(values)
	n := float64(len(values))
	return max(leastNoise, math.Sqrt((n*own*own+suiteResults*p.noise*p.noise)/(n+suiteResults)))
}
