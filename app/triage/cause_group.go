package triage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/triage/detect"
)

// member is a breakage or a slowdown, as grouping sees it.
type member struct {
	Subject
	kind           Kind
	state          detect.State
	good, bad, end *model.Run // good is nil if it never passed, and end while it lasts
	signature      string
	job            string
	wide           bool
	chosen         bool // by the filter

	breakage *Breakage
	slowdown *Slowdown
}

func memberOfBreakage(b *Breakage, chosen bool) *member {
	return &member{
		Subject: b.Subject, kind: KindBroken, state: b.State, good: b.LastPassing, bad: b.FirstFailing, end: b.EndedIn,
		job: b.Job, wide: b.Sudden, chosen: chosen, breakage: b,
	}
}

func memberOfSlowdown(s *Slowdown, testChosen bool) *member {
	m := &member{
		Subject: s.Subject, kind: KindSlower, good: s.LastFast, bad: s.Since, end: s.EndedIn,
		job: s.Job, wide: s.Shared, chosen: testChosen && s.stream.reaches(s.Since, s.EndedIn), slowdown: s,
	}
	if s.EndedIn != nil {
		m.state = detect.Fixed
	}
	return m
}

func (m *member) id() string { return causeID(m.kind, m.good, m.bad, m.signature) }

// pointOf names a run's place in the history of the code.
func pointOf(run *model.Run) string { return cmp.Or(run.Commit, "run "+run.ID) }

// span is the commits after one and up to another, by their ranks.
type span struct{ good, bad int }

func (s span) overlaps(other span) bool { return s.good < other.bad && other.good < s.bad }

// spansOf puts the commits of some members in one order, across streams: by
// their commit times if git gave them all, and otherwise by their first runs.
func (w *Window) spansOf(members []*member) map[*member]span {
	first := map[string]*model.Run{}
	note := func(run *model.Run) {
		known := first[pointOf(run)]
		if known == nil || model.CompareRuns(run, known) < 0 {
			first[pointOf(run)] = run
		}
	}
	for _, m := range members {
		note(m.bad)
		note(cmp.Or(m.good, m.bad))
	}
	for _, st := range w.relatedStreams() {
		for _, run := range st.judged {
			if first[run.Commit] != nil {
				note(run)
			}
		}
	}
	order := slices.SortedFunc(maps.Values(first), model.CompareRuns)
	if !slices.ContainsFunc(order, func(run *model.Run) bool { return run.CommittedAt == 0 }) {
		slices.SortStableFunc(order, func(a, b *model.Run) int { return cmp.Compare(a.CommittedAt, b.CommittedAt) })
	}
	ranks := make(map[string]int, len(order))
	for rank, run := range order {
		ranks[pointOf(run)] = rank
	}
	spans := make(map[*member]span, len(members))
	for _, m := range members {
		bad := ranks[pointOf(m.bad)]
		// What began with no new commit, or with no pass before it, spans its own commit alone.
		spans[m] = span{min(ranks[pointOf(cmp.Or(m.good, m.bad))], bad-1), bad}
	}
	return spans
}

// nearOpen leaves out the members that can share no cause with an open one, so that their errors need not be read.
func (w *Window) nearOpen(members []*member) []*member {
	spans := w.spansOf(members)
	open := map[span]bool{}
	for _, m := range members {
		if m.state.Open() {
			open[spans[m]] = true
		}
	}
	wanted := slices.Collect(maps.Keys(open))
	return slices.DeleteFunc(members, func(m *member) bool { return !slices.ContainsFunc(wanted, spans[m].overlaps) })
}

// codeLines numbers the streams, so that those which test the same line of code share a number.
// They do if the branches that they are judged on have a commit in common.
func codeLines(streams []*stream) map[string]int {
	lines := map[string]int{}
	testedBy := map[string]string{}
	for i, st := range streams {
		lines[st.name] = i
		for _, run := range st.judged {
			if run.Commit == "" || !st.onBranch(run) {
				continue
			}
			other, seen := testedBy[run.Commit]
			testedBy[run.Commit] = st.name
			if !seen || lines[other] == i {
				continue
			}
			joined := lines[other]
			for name, line := range lines {
				if line == joined {
					lines[name] = i
				}
			}
		}
	}
	return lines
}

// group is a cause in the making.
type group struct {
	members   []*member
	tests     map[int32]bool
	span      span // what all its members' spans share
	good, bad *model.Run
	id        string
}

// group joins members of one kind, error and line of code whose spans overlap. The narrowest go
// first, so that a stream which tests seldom joins a cause, and does not bridge two.
func (w *Window) group(members []*member) []*group {
	type key struct {
		kind        Kind
		line        int
		signature   string
		neverPassed bool
	}
	spans := w.spansOf(members)
	lines := codeLines(w.relatedStreams())
	slices.SortStableFunc(members, func(a, b *member) int {
		x, y := spans[a], spans[b]
		return cmp.Or((x.bad-x.good)-(y.bad-y.good), x.bad-y.bad)
	})
	joined := newJoinedErrors()
	for _, m := range members {
		joined.add(m.Entry, m.bad, m.signature)
	}
	var groups []*group
	alike := map[key][]*group{}
	for _, m := range members {
		k := key{m.kind, lines[m.Stream], joined.signatureFor(m.bad, m.signature), m.good == nil}
		g := bestGroup(alike[k], m, spans[m])
		if g == nil {
			g = &group{tests: map[int32]bool{}, span: spans[m], good: m.good, bad: m.bad}
			alike[k] = append(alike[k], g)
			groups = append(groups, g)
		}
		g.add(m, spans[m])
	}
	for k, candidates := range alike {
		if k.kind == KindSlower {
			joinMisdated(candidates)
		}
	}
	groups = slices.DeleteFunc(groups, func(g *group) bool { return len(g.members) == 0 })
	nameGroups(groups)
	return groups
}

// joinMisdated empties each group of slowdowns into one that begins a run earlier or later, and has the
// same tests in as many streams. Noise often moves the start of a slowdown by one run.
func joinMisdated(groups []*group) {
	for _, g := range groups {
		at := slices.IndexFunc(groups, func(other *group) bool {
			adjacent := other.span.good == g.span.bad || other.span.bad == g.span.good
			return adjacent && other.outweighs(g)
		})
		if at >= 0 {
			groups[at].members = append(groups[at].members, g.members...)
			g.members = nil
		}
	}
}

// outweighs reports whether a group has each test of another in as many streams. Of two equals, the earlier does.
func (g *group) outweighs(other *group) bool {
	if len(g.members) == len(other.members) && g.span.bad > other.span.bad {
		return false
	}
	lead := map[int32]int{}
	for _, m := range g.members {
		lead[m.Test]++
	}
	for _, m := range other.members {
		lead[m.Test]--
	}
	return !slices.ContainsFunc(other.members, func(m *member) bool { return lead[m.Test] < 0 })
}

// bestGroup prefers one that has the member's test in another stream, and then one that began at its commit.
func bestGroup(groups []*group, m *member, s span) *group {
	var best *group
	bestFit := 0
	for _, g := range groups {
		fit := 1
		switch {
		case !g.span.overlaps(s):
			continue
		case g.tests[m.Test]:
			fit = 3
		case g.span.bad == s.bad:
			fit = 2
		}
		if fit > bestFit {
			best, bestFit = g, fit
		}
	}
	return best
}

func (g *group) add(m *member, s span) {
	g.members = append(g.members, m)
	g.tests[m.Test] = true
	if s.good > g.span.good {
		g.span.good = s.good
		g.good = m.good
	}
	if s.bad < g.span.bad {
		g.span.bad = s.bad
		g.bad = m.bad
	}
}

// nameGroups gives each group the id of its member that was stored first.
func nameGroups(groups []*group) {
	byAdding := func(a, b *member) int { return cmp.Compare(a.bad.Number, b.bad.Number) }
	for _, g := range groups {
		slices.SortStableFunc(g.members, byAdding)
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return byAdding(a.members[0], b.members[0]) })
	taken := map[string]bool{}
	for _, g := range groups {
		first := g.members[0]
		g.id = first.id()
		if taken[g.id] { // a stream that skipped some commits blames the same one as another cause
			g.id = causeID(first.kind, first.good, first.bad, first.signature+first.bad.ID)
		}
		taken[g.id] = true
	}
}

// cause gives nil if the filter chooses none of the group.
func (g *group) cause() *Cause {
	first := g.members[0]
	c := &Cause{
		ID: g.id, Kind: first.kind, State: detect.Removed, Signature: first.signature,
		LastGood: g.good, FirstBad: g.bad, Opened: first.bad,
	}
	var chosen []*member
	named := map[onset]bool{}
	for _, m := range g.members {
		began := onset{pointOf(m.bad), m.signature}
		if !named[began] {
			named[began] = true
			c.ids = append(c.ids, m.id())
		}
		if model.CompareRuns(m.bad, c.Opened) < 0 {
			c.Opened = m.bad
		}
		if m.chosen {
			chosen = append(chosen, m)
			c.State = min(c.State, m.state)
		}
	}
	if len(chosen) == 0 {
		return nil
	}
	slices.SortStableFunc(chosen, compareMembers)
	for _, m := range chosen {
		c.adopt(m)
	}
	counted := func(m *member) bool { return m.state == c.State || !c.State.Open() }
	c.count(slices.DeleteFunc(chosen, func(m *member) bool { return !counted(m) }))
	c.describe(slices.DeleteFunc(slices.Clone(g.members), func(m *member) bool { return !counted(m) }))
	return c
}

// compareMembers puts the most added time first, and otherwise goes by name.
func compareMembers(a, b *member) int {
	if a.slowdown != nil && a.slowdown.AddedMs() != b.slowdown.AddedMs() {
		return cmp.Compare(b.slowdown.AddedMs(), a.slowdown.AddedMs())
	}
	return cmp.Or(history.CompareEntries(a.Entry, b.Entry), strings.Compare(a.Stream, b.Stream))
}

func (c *Cause) adopt(m *member) {
	if m.breakage != nil {
		m.breakage.Cause = c
		c.Breakages = append(c.Breakages, m.breakage)
		return
	}
	m.slowdown.Cause = c
	c.Slowdowns = append(c.Slowdowns, m.slowdown)
}

// count sets the cause's tests, streams and closing.
func (c *Cause) count(members []*member) {
	listed := map[int32]bool{}
	for _, m := range members {
		if !listed[m.Test] {
			listed[m.Test] = true
			c.Tests = append(c.Tests, m.Entry)
		}
		if !slices.Contains(c.Streams, m.Stream) {
			c.Streams = append(c.Streams, m.Stream)
		}
		if m.end != nil && model.CompareRuns(m.end, cmp.Or(c.Closed, m.end)) >= 0 {
			c.Closed = m.end
		}
	}
	slices.Sort(c.Streams)
}

// describe goes by all the members, since a filter to one project must not make a cause seem that project's alone.
func (c *Cause) describe(members []*member) {
	var shared commonGround
	wide := 0
	for _, m := range members {
		shared.add(m.Entry, m.bad, m.job)
		if m.wide {
			wide++
		}
	}
	c.Shared = shared.words()
	c.Wide = 2*wide > len(members)
}
