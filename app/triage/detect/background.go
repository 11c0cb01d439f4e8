package detect

import "github.com/testlore/testlore/app/model"

// kind sorts streaks by how a breakage would come to look like them.
type kind int

const (
	mainOnce kind = iota
	mainTwice
	mainShort // 3 to 6 runs
	mainLong
	sideWhole // every run of the branch
	sideEdge  // its first runs, or its last
	sideInner
	kindCount
)

// kinds holds, for a project of which nothing is known, the streaks of each
// kind that breakages give a test over a timeline, and how many lengths share them.
var kinds = [kindCount]struct{ perTest, lengths float64 }{
	mainOnce:  {0.03, 1},
	mainTwice: {0.03, 1},
	mainShort: {0.07, 4},
	mainLong:  {0.07, 20},
	sideWhole: {0.05, 1},
	sideEdge:  {0.03, 1},
	sideInner: {0.01, 1},
}

func (s *streak) kind() kind {
	if s.branch != mainLine {
		edges := count(s.before == model.Unknown) + count(s.open())
		return [...]kind{sideInner, sideEdge, sideWhole}[edges]
	}
	length := len(s.runs)
	switch {
	case length == 1:
		return mainOnce
	case length == 2:
		return mainTwice
	case length <= 6:
		return mainShort
	}
	return mainLong
}

// background is how often a project's tests really break: streaks per test,
// by kind. The zero value stands for a project of which nothing is known.
type background [kindCount]float64

func (b *background) perTest(k kind) float64 { return max(b[k], kinds[k].perTest) }

// chance is the probability of a breakage that begins and ends just as s does.
func (b *background) chance(a *Analysis, s *streak) float64 {
	k := s.kind()
	expected := b.perTest(k) / kinds[k].lengths
	places := len(a.byBranch[mainLine])
	switch {
	case k == sideWhole:
		places = len(a.byBranch) - 1
	case k == sideEdge:
		places = 2 * (len(a.byBranch) - 1)
	case k == sideInner:
		places = len(a.runs) - places
	case s.open() || s.before == model.Unknown:
		// Its full length is not seen, so any longer breakage would do too.
		expected = 0
		for longer := k; longer <= mainLong; longer++ {
			expected += b.perTest(longer)
		}
	}
	return expected / float64(max(places, 5))
}

// learningRounds is enough for the background to settle.
const learningRounds = 3

// judgeAll judges every test, learning the background from the streaks that
// flakiness does not explain: where pull requests often break tests, three
// failures on three branches prove little.
func (a *Analysis) judgeAll() {
	var known background
	for range learningRounds {
		var learnt background
		for i := range a.troubled {
			h := &a.troubled[i]
			a.judge(h, &known)
			for j := range h.streaks {
				s := &h.streaks[j]
				if s.inheritedFrom == model.Unknown && s.surge == 0 {
					learnt[s.kind()] += (1 - h.suspicion*s.flakeChance) / float64(a.present+smallSuite)
				}
			}
		}
		known = learnt
	}
}

// smallSuite keeps a handful of tests from setting the background by themselves.
const smallSuite = 10
