package query

import (
	"context"

	"github.com/testlore/testlore/app/model"
)

// StripLength is how many results a strip shows.
const StripLength = 20

// Cell is one result in a strip or a grid.
type Cell struct {
	Run     *model.Run
	Outcome model.Outcome
}

// Strips gives each test's latest results, oldest first. It reads back only as
// far as it must; results says how many each test has, if that is known.
func (s *Selection) Strips(ctx context.Context, tests []int32, results func(i int) int) ([][]Cell, error) {
	strips := make([][]Cell, len(tests))
	short := func(i int) bool { return len(strips[i]) < min(StripLength, results(i)) }
	runs := s.Runs
	for step := 2 * StripLength; len(runs) > 0; step *= 4 {
		var wanted []int32
		for i, test := range tests {
			if short(i) {
				wanted = append(wanted, test)
			}
		}
		if len(wanted) == 0 {
			break
		}
		recent := Newest(runs, step)
		runs = runs[:len(runs)-len(recent)]
		chosen, err := s.Of(recent).OfTests(ctx, wanted...)
		if err != nil {
			return nil, err
		}
		timeline, err := chosen.Timeline(ctx, 0)
		if err != nil {
			return nil, err
		}
		for i, test := range tests {
			from, to := timeline.Rows(int(test))
			var older []Cell
			for row := max(from, to-(StripLength-len(strips[i]))); row < to; row++ {
				older = append(older, Cell{recent[timeline.Run[row]], timeline.Outcome[row]})
			}
			strips[i] = append(older, strips[i]...)
		}
	}
	return strips, nil
}
