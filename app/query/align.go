package query

// match is an item of list A beside one of list B. Either index is -1 for an item that stands alone.
type match struct{ a, b int }

const alone = -1

// align pairs the items of two lists without changing their order, so that the pairs' weights have the
// largest sum. A pair of weight zero is never made. Where items stand alone, those of A come first.
func align(lengthA, lengthB int, weight func(a, b int) float64) []match {
	width := lengthB + 1
	best := make([]float64, (lengthA+1)*width) // for the items from a and b on
	paired := make([]bool, len(best))
	for a := lengthA - 1; a >= 0; a-- {
		for b := lengthB - 1; b >= 0; b-- {
			at := a*width + b
			best[at] = max(best[at+width], best[at+1])
			w := weight(a, b)
			if w > 0 && w+best[at+width+1] >= best[at] {
				best[at] = w + best[at+width+1]
				paired[at] = true
			}
		}
	}
	var matches []match
	a, b := 0, 0
	for a < lengthA || b < lengthB {
		at := a*width + b
		switch {
		case paired[at]:
			matches = append(matches, match{a, b})
			a++
			b++
		case b == lengthB, a < lengthA && best[at+width] >= best[at+1]:
			matches = append(matches, match{a, alone})
			a++
		default:
			matches = append(matches, match{alone, b})
			b++
		}
	}
	return matches
}

// itemAt gives the zero value for the missing side of a match.
func itemAt[T any](list []T, i int) (item T) {
	if i == alone {
		return item
	}
	return list[i]
}
