package testname

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/testlore/testlore/app/model"
)

func TestSuggestMask(t *testing.T) {
	tests := func(count int, format string, first int) (list []model.Test) {
		for i := range count {
			list = append(list, model.Test{File: "cart.test.js", Title: string(rune('g'+i)) + " " + fmt.Sprintf(format, first+i)})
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
		{"two parts", "order-%[1]d of %08[1]x-1a2b-4c3d-8e4f-0123456789ab", "retries %d times", 6,
			volatileParts[0] + `|\d{4,}`},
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
	statuses := func(first int) (list []model.Test) {
		for i := range 6 {
			list = append(list, model.Test{Title: fmt.Sprintf("test_status[%d]", first+i)})
		}
		return list
	}
	justMasked := tests(6, "order %d", 72000)
	for i := range justMasked {
		justMasked[i] = masked(justMasked[i], regexp.MustCompile(`\d+`))
	}
	for name, change := range map[string]Change{
		"other words":              {Gone: tests(6, "adds item %d", 1), New: tests(6, "removes item %d", 1)},
		"a mask that was just set": {Gone: tests(6, "order %d", 51000), New: justMasked},
		"numbers that tell apart":  {Gone: statuses(200), New: statuses(400)},
	} {
		if got, ok := SuggestMask(change); ok {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
