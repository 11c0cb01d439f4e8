package detect

import (
	"slices"

	"github.com/testlore/testlore/app/model"
)

// lowMedian is the middle value, or the lower of two. It reorders values.
func lowMedian[F float32 | float64](values []F) F { return model.Percentile(values, 0.5) }

// medianOf is lowMedian on a copy.
func medianOf(values []float32) float32 { return lowMedian(slices.Clone(values)) }
