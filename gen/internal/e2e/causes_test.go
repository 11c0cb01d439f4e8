package e2e

import "testing"

func TestFromTheOverviewToACauseAndItsTests(t *testing.T) {
	b := open(t, demoSite(t).serve(nil), "")
	b.says("main", "1 of 2 streams is red")
	equal(t, "streams", b.texts(".streams tbody a.primary"), []string{"e2e", "unit"})
	b.click(".items a.primary", "2 tests on e2e")
	b.says("h1", "2 tests on e2e", "Round prices per line instead of per order")
	b.says("main", "all in e2e/checkout.spec.ts")
	equal(t, "projects", b.texts(".list td.c-project"), []string{"chromium", "firefox"})
	b.click(".list a.primary", "applies a discount code")
	b.click(".finding a", "cause")
	b.says("h1", "2 tests on e2e")
}
