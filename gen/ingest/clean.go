package ingest

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/redact"
)

// The most bytes that are stored of each kind of text.
const (
	maxName    = 1 << 10
	maxMessage = 4 << 10
	maxStack   = 16 << 10
	maxCell    = 2 << 10
	maxTags    = 64
)

// cleaner makes reports fit to store: stable names, one Test per test, and redacted text.
type cleaner struct {
	options    *Options
	workspace  *workspace
	secrets    *redact.Secrets
	namePaths  redact.Paths
	sawBadText bool

	byHash               map[uint64]*knownTest // of the test as it was read
	last                 *knownTest
	interned             map[uint64]*model.Test
	levels               map[string]cleanedName // suites, files and projects, which many tests share
	texts                map[textKey]cleanedText
	unstable, stabilised model.Test // see stable
	key                  []byte
}

type knownTest struct {
	raw, test *model.Test
	hash      uint64
	root      string
	next      *knownTest // what followed last time: runs list their tests in much the same order
}

// mostKnown bounds the tests that are remembered beyond one report's, for a history whose titles keep changing.
const mostKnown = 1 << 16

func newCleaner(o *Options, w *workspace) *cleaner {
	return &cleaner{
		options: o, workspace: w, secrets: redact.NewSecrets(o.Environ), namePaths: w.paths(),
		levels: map[string]cleanedName{}, texts: map[textKey]cleanedText{},
	}
}

// clean rewrites a report's results. It gives a Sum to a report that has none.
func (c *cleaner) clean(r *archive.Report) {
	if c.byHash == nil || len(c.byHash) > mostKnown+2*len(r.Results) {
		c.last = &knownTest{}
		clear(c.levels)
		c.byHash = make(map[uint64]*knownTest, len(r.Results))
		c.interned = make(map[uint64]*model.Test, len(r.Results))
	}
	root := tidyPath(r.Root)
	var sum uint64
	for i := range r.Results {
		result := &r.Results[i]
		known := c.known(result.Test, r.Exported)
		sum += resultSum(known.hash, result)
		if result.Attempts != nil {
			c.cleanAttempts(result, known, root)
		}
		result.Test = known.test
	}
	texts := textCleaner{cleaner: c, runRoot: root}
	for i := range r.Jobs {
		r.Jobs[i].Problem = texts.within(r.Jobs[i].Problem, maxMessage)
	}
	if r.Format.HoldsRuns() {
		r.Sum = sum + runSum(r)
	}
}

func (c *cleaner) known(raw *model.Test, exported bool) *knownTest {
	known := c.last.next
	if known == nil || !isSameTest(known.raw, raw) {
		hash := c.hash(raw)
		known = c.byHash[hash]
		if known == nil {
			known = c.learn(raw, hash, exported)
			c.byHash[hash] = known
		}
		c.last.next = known
	}
	c.last = known
	return known
}

func isSameTest(a, b *model.Test) bool {
	return a == b || a.Identity() == b.Identity() && slices.Equal(a.Tags, b.Tags)
}

func (c *cleaner) hash(t *model.Test) uint64 {
	c.key = c.key[:0]
	for _, field := range [...]string{t.Project, t.File, t.Suite, t.Title} {
		c.key = append(append(c.key, field...), 0)
	}
	for _, tag := range t.Tags {
		c.key = append(append(c.key, tag...), 0)
	}
	c.key = append(append(c.key, t.Path...), t.FixedID...)
	return xxhash.Sum64(c.key)
}

func (c *cleaner) learn(raw *model.Test, hash uint64, exported bool) *knownTest {
	test, root := c.lastingNames(raw, exported)
	for _, tag := range raw.Tags[:min(len(raw.Tags), maxTags)] {
		tag = strings.TrimLeft(c.level(tag), "@")
		if tag != "" {
			test.Tags = append(test.Tags, tag)
		}
	}
	slices.Sort(test.Tags)
	test.Tags = slices.Compact(test.Tags)
	cleanHash := c.hash(&test)
	if c.interned[cleanHash] == nil {
		c.interned[cleanHash] = &test
	}
	return &knownTest{raw: raw, test: c.interned[cleanHash], hash: hash, root: root}
}
