package detect_test

import (
	"slices"
	"testing"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/triage/detect"
	"github.com/testlore/testlore/gen/sample"
)

func TestSuggestRenames(t *testing.T) {
	test := func(project, file, suite, title string) *model.Test {
		return &model.Test{Project: project, File: file, Suite: suite, Title: title}
	}
	removed := []*model.Test{
		test("chromium", "cart.ts", "Cart", "adds an item"),
		test("firefox", "cart.ts", "Cart", "adds an item"),
		test("", "pay.ts", "Pay", "by card"),
		test("", "user.ts", "Login", "locks the account"),
		test("", "user.ts", "Login", "shows a captcha"),
		test("", "table.ts", "Sum", "case 1"),
		test("", "a.ts", "Parser", "works"),
	}
	added := []*model.Test{
		test("firefox", "cart.ts", "Cart", "adds an item to the cart"),
		test("chromium", "cart.ts", "Cart", "adds an item to the cart"),
		test("", "payment/card.ts", "Pay", "by card"),
		test("", "user.ts", "Sign in", "locks the account"),
		test("", "user.ts", "Login", "remembers the device"),
		test("", "table.ts", "Sum", "case 2"),
		test("", "table.ts", "Sum", "case 3"),
		test("", "mail/queue.ts", "Outbox", "works"),
	}
	var got [][2]int
	for _, rename := range detect.SuggestRenames(removed, added) {
		got = append(got, [2]int{rename.Removed, rename.Added})
	}
	slices.SortFunc(got, func(x, y [2]int) int { return x[0] - y[0] })
	if want := [][2]int{{0, 1}, {1, 0}, {2, 2}, {3, 3}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSuggestRenamesAfterAFolderMoves(t *testing.T) {
	var removed, added []*model.Test
	for _, test := range (sample.Shape{Tests: 5000}).Plan().Tests {
		moved := test.Test
		moved.File = "packages/" + moved.File
		removed, added = append(removed, &test.Test), append(added, &moved)
	}
	renames := detect.SuggestRenames(removed, added)
	if len(renames) != len(removed) || slices.ContainsFunc(renames, func(r detect.Rename) bool { return r.Removed != r.Added }) {
		t.Errorf("got %d pairs, want each of %d tests paired with itself", len(renames), len(removed))
	}
}
