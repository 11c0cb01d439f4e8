package testname

import (
	"fmt"
	"testing"

	"github.com/testlore/testlore/app/model"
)

func TestSuggestMask(t *testing.T) {
	tests := func(count int, format string, first int) (list []model.Test) {
		for i := range count {
			list = append(list, model.Test{File: "cart.test.js", Title: fmt.Sprintf("%c "+format, 'g'+i, first+i)})
		}
		return list
	}
	cases := []struct {
		name, format, kept string
		count              int
		want               string
	}{
		{"UUIDs", "user %08x-1a2b-4c3d-8e4f-0123456789ab", "retries %d times", 6, volatileParts[0]},
		{"times", "expires at 2026-01-02T10:00:00.%dZ", "retries %d times", 6, volatileParts[1]},
		{"long numbers", "order %d of 3", "retries %d times", 6, `\d{4,}`},
		{"hashes", "build %xfade", "retries %d times", 6, `\b[0-9a-f]{6,}\b`},
		{"numbers like those of kept tests", "in 2020, order-%d", "port 808%d", 6, `order-\d{4,}`},
		{"the same words as kept tests", "order %d", "order 100%d", 6, ""},
		{"too few", "order %d", "retries %d times", 4, ""},
	}
	for _, c := range cases {
		change := Change{
			Kept: tests(3, c.kept, 1), Gone: tests(c.count, c.format, 51000), New: tests(c.count, c.format, 72000),
		}
		got, ok := SuggestMask(change)
		if ok != (c.want != "") || ok && (got.Pattern != c.want || got.Tests != c.count) {
			t.Errorf("%s: got %+v, %t; want %s", c.name, got, ok, c.want)
		}
	}
	renamed := Change{Gone: tests(6, "adds item %d", 1), New: tests(6, "removes item %d", 1)}
	if got, ok := SuggestMask(renamed); ok {
		t.Errorf("other words are not volatile, but got %+v", got)
	}
}
