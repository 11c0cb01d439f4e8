package repo

import "testing"

func TestMergeRulesBoundFilesAndRewrites(t *testing.T) {
	const adds, rowsEach = 512, 2000
	cases := []struct {
		name                  string
		rule                  mergeRule
		mostFiles, mostWrites float64
	}{
		{"pairs", inGroupsOf(2), 9, 5.5},
		{"eights", inGroupsOf(8), 21, 3.7},
	}
	for _, c := range cases {
		var files []int
		written, mostFiles := 0, 0
		for range adds {
			tiers := planTiers(append(files, rowsEach), c.rule, func(tier) bool { return true })
			files = files[:0]
			for _, merged := range tiers {
				files = append(files, merged.rows)
			}
			written += files[len(files)-1]
			mostFiles = max(mostFiles, len(files))
		}
		writes := float64(written) / (adds * rowsEach)
		if float64(mostFiles) > c.mostFiles || writes > c.mostWrites {
			t.Errorf("%s: up to %d files, and each row written %.2f times", c.name, mostFiles, writes)
		}
	}
}
