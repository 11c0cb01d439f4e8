package sample

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// area is a part of the shop, and what its browser tests check.
type area struct {
	name, suite string
	titles      []string
}

var areas = []area{
	{"cart", "Cart", []string{
		"adds a product", "removes a product", "updates the quantity", "keeps its items after a reload",
		"merges a guest cart on sign-in", "shows the free shipping threshold", "saves an item for later",
		"warns when stock runs low",
	}},
	{"checkout", "Checkout", []string{
		"places an order as a guest", "applies a discount code", "rejects an expired discount code",
		"validates the postcode", "remembers the last address", "adds VAT for EU addresses",
		"offers express delivery", "shows the order summary",
	}},
	{"payment", "Payment", []string{
		"pays by card", "completes a 3-D Secure challenge", "explains a declined card", "pays with a gift card",
		"saves a card for next time", "charges once on a double click", "pays by invoice",
	}},
	{"search", "Search", []string{
		"finds a product by name", "suggests as you type", "corrects a typo", "filters by price range",
		"sorts by rating", "shows an empty state", "keeps filters in the address",
	}},
	{"catalog", "Catalog", []string{
		"lists a category", "loads more on scroll", "opens the image gallery", "switches size and colour",
		"marks sold-out variants", "shows related products", "compares two products",
	}},
	{"account", "Account", []string{
		"signs in", "signs out everywhere", "registers with an email address", "resets a forgotten password",
		"changes the delivery address", "turns on two-step sign-in", "deletes the account",
	}},
	{"orders", "Orders", []string{
		"lists past orders", "tracks a parcel", "downloads an invoice", "cancels before dispatch", "starts a return",
		"exports the order history", "orders the same items again",
	}},
	{"reviews", "Reviews", []string{
		"posts a review", "uploads a photo", "marks a review as helpful", "hides a reported review",
		"shows the average rating",
	}},
	{"wishlist", "Wishlist", []string{
		"adds from a product page", "moves an item to the cart", "shares a link", "announces a price drop",
	}},
	{"admin", "Admin", []string{
		"creates a product", "imports stock levels", "refunds an order", "schedules a sale",
		"shows the sales dashboard", "limits staff by role",
	}},
}

var (
	topics = []string{"redesign", "cleanup", "caching", "validation", "translations", "a11y", "api-v2", "metrics"}
	units  = []string{
		"service", "repository", "validator", "mapper", "handler", "policy", "cache", "client", "formatter",
		"events", "scheduler",
	}
	methods = []string{"create", "update", "remove", "list", "find", "merge", "validate"}
	actions = []string{
		"returns", "rejects", "keeps", "ignores", "logs", "rounds", "caches", "retries", "sorts", "reports",
		"restores",
	}
	objects = []string{
		"an empty list", "a duplicate entry", "the default currency", "a negative amount", "an unknown id",
		"the newest version", "a missing field", "an expired token", "the second page", "a locked record",
		"the total", "an archived item", "a partial update",
	}
	clauses = []string{
		"", " for a guest", " when the cache is cold", " after a timeout", " in another locale",
		" without a session", " under concurrent writes",
	}

	commitMessages = []string{
		"Simplify the %s state", "Fix a race in the %s API", "Add metrics to %s", "Translate the %s pages",
		"Cache %s responses", "Remove dead code from %s", "Improve keyboard focus in %s", "Validate %s input on the server",
		"Update the %s dependencies", "Tidy the %s styles", "Log slow %s queries", "Handle empty %s responses",
	}
)

// catalogue makes distinct unit tests, 24 to a file. The lists' lengths share
// no factor, so titles repeat only after a thousand tests.
func catalogue(size int) []model.Test {
	const perFile, perSuite = 24, 6
	tests := make([]model.Test, size)
	for i := range tests {
		file := i / perFile
		area := areas[file%len(areas)]
		unit := units[file%len(units)]
		folder := "src/" + area.name
		round := file / (len(areas) * len(units))
		if round > 0 {
			folder = fmt.Sprintf("services/%s-%d/%s", topics[round%len(topics)], round, folder)
		}
		class := area.suite + strings.ToUpper(unit[:1]) + unit[1:]
		tests[i] = model.Test{
			File:  folder + "/" + unit + ".test.ts",
			Suite: class + model.SuiteSeparator + methods[i/perSuite%len(methods)],
			Title: actions[i%len(actions)] + " " + objects[i%len(objects)] + clauses[i%len(clauses)],
		}
	}
	return tests
}

const timeoutMessage = "Test timeout of"

// Error messages vary in {n}, {port} and {id}, and name the test's own {thing}.
var stockErrors = []string{
	"AssertionError: expected {n} to equal {n}",
	"TypeError: Cannot read properties of undefined (reading '{thing}')",
	"Error: expect(received).toHaveLength(expected)\n\nExpected length: {n}\nReceived length: {n}",
	"Error: {thing} request {id} failed with status 500",
	"QueryFailedError: duplicate key value violates unique constraint \"{thing}_pkey\" (id={n})",
	"Error: ENOENT: no such file or directory, open '/tmp/shop-{id}/{thing}.json'",
	"Error: {thing} did not answer within {n}ms",
	"ValidationError: {thing} must not be empty",
}

const outageError = "Error: connect ECONNREFUSED 127.0.0.1:{port}"

// errorOf gives the template of the message with which a test fails.
func (p *Plan) errorOf(index int, outage, broken bool) string {
	test := &p.Tests[index]
	switch {
	case outage:
		return outageError
	case !broken && test.FlakeError != "":
		return test.FlakeError
	case test.Error != "":
		return test.Error
	case p.Mix.Errors != nil:
		return p.Mix.Errors[index%len(p.Mix.Errors)]
	}
	return stockErrors[index%len(stockErrors)]
}

// fillIn turns a template into a message of the test with an index.
func fillIn(dice *rand.Rand, template string, index int) string {
	var message []byte
	for template != "" {
		text, rest, _ := strings.Cut(template, "{")
		message = append(message, text...)
		var field string
		field, template, _ = strings.Cut(rest, "}")
		switch field {
		case "n":
			message = fmt.Append(message, dice.IntN(500))
		case "port":
			message = fmt.Append(message, 32768+dice.IntN(28000))
		case "id":
			message = fmt.Appendf(message, "%012x", dice.Uint64()>>16)
		case "thing":
			message = fmt.Appendf(message, "%s_%s", areas[index/24%len(areas)].name, units[index%len(units)])
		}
	}
	return string(message)
}
