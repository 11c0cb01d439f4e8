package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// unit is how a figure is printed.
type unit string

const (
	ms        unit = "ms"
	megabytes unit = "MB"
	kilobytes unit = "KB"
	perResult unit = "bytes a result"
	perSecond unit = "MB/s"
	times     unit = "x"
	inTurn    unit = "in turn"
)

func (u unit) format(value float64) string {
	digits := 0
	if value < 10 {
		digits = 2
	} else if value < 100 {
		digits = 1
	}
	if u == inTurn {
		digits = 0
	}
	if u == times {
		return fmt.Sprintf("%.*fx", digits, value)
	}
	return fmt.Sprintf("%.*f %s", digits, value, u)
}

// row is one figure. A zero bound or peer figure means there is none.
type row struct {
	work  string
	size  size
	value float64
	unit  unit

	peer      string
	peerValue float64

	atMost, atLeast float64
	ahead           float64 // the least ratio of the peer's figure to ours
}

// report prints rows as they are measured.
type report struct {
	out      io.Writer
	failures []error
}

func (r *report) heading(name string) {
	fmt.Fprintf(
		r.out,
		"\n### %s\n\n| Work | Size | testlore | Peer | Ratio | Target | Met |\n|---|---|--:|--:|--:|---|---|\n",
		name,
	)
}

func (r *report) line(cells ...string) { fmt.Fprintf(r.out, "| %s |\n", strings.Join(cells, " | ")) }

func (r *report) print(figure row) {
	var peer, ratio, target, met string
	verdict := func(ok bool) string { return map[bool]string{true: "yes", false: "**no**"}[ok] }
	if figure.peerValue > 0 {
		peer = figure.peer + ": " + figure.unit.format(figure.peerValue)
		ratio = times.format(figure.peerValue / figure.value)
	}
	switch {
	case figure.atMost > 0:
		target = "at most " + figure.unit.format(figure.atMost)
		met = verdict(figure.value <= figure.atMost)
	case figure.atLeast > 0:
		target = "at least " + figure.unit.format(figure.atLeast)
		met = verdict(figure.value >= figure.atLeast)
	case figure.ahead > 0:
		target = times.format(figure.ahead) + " ahead"
		met = "peer not run"
		if figure.peerValue > 0 {
			met = verdict(figure.peerValue >= figure.ahead*figure.value)
		}
	}
	r.line(figure.work, figure.size.name, figure.unit.format(figure.value), peer, ratio, target, met)
}

func (r *report) fail(work string, size size, err error) {
	r.failures = append(r.failures, fmt.Errorf("%s on %s: %w", work, size.name, err))
	r.line(work, size.name, "**failed**", "", "", "", "")
}

// compare prints how a figure grew from a smaller history, if that was measured too.
func (b *bench) compare(work string, value float64, small string, large size, atMost float64) {
	b.figures[work+large.name] = value
	base := b.figures[work+small]
	if base > 0 && atMost > 0 {
		b.print(row{work: work + ", against " + small, size: large, value: value / base, unit: times, atMost: atMost})
	}
}

// quantile takes the nearest rank.
func quantile(values []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[max(0, int(q*float64(len(sorted))+0.999)-1)]
}

func median(values []float64) float64 { return quantile(values, 0.5) }
