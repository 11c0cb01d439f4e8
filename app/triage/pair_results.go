package triage

import "github.com/testlore/testlore/app/query"

// FindResultPair is FindPair for two results of one test. A name may end in @N, for the Nth result in its run.
func FindResultPair(s *query.Selection, first, second string) (a, b query.ResultRef, err error) {
	first, a.Nth = query.SplitResultName(s.History, first)
	second, b.Nth = query.SplitResultName(s.History, second)
	a.Run, b.Run, err = FindPair(s, first, second)
	return a, b, err
}
