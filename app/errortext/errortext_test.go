package errortext_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/testlore/testlore/app/errortext"
)

// marked lists the lines that have a side, with « and » around the difference.
func marked(message string) (list []string) {
	for _, line := range errortext.Lines(message) {
		text := line.Text
		if line.To > 0 {
			text = text[:line.From] + "«" + text[line.From:line.To] + "»" + text[line.To:]
		}
		if line.Side != "" {
			list = append(list, string(line.Side[:1])+"|"+text)
		}
	}
	return list
}

var messages = map[string]struct {
	message string
	want    []string
}{
	"Playwright": {
		"Error: failed\n\nExpected: \"$45.00\"\nReceived: \"$49.50\"\n\nCall log:\n  - waiting",
		[]string{`e|Expected: "$«45.00»"`, `a|Received: "$«49.50»"`},
	},
	"Jest's diff": {
		"Error: toEqual\n\n- Expected  - 1\n+ Received  + 1\n\n  Object {\n-   \"n\": 1,\n+   \"n\": -2,\n  }\nCall log:\n- x",
		[]string{"e|- Expected  - 1", "a|+ Received  + 1", `e|-   "n": «1»,`, `a|+   "n": «-2»,`},
	},
	"Mocha's diff": {
		"AssertionError\n  + expected - actual\n\n  -1\n  +2",
		[]string{"e|  + expected - actual", "a|  -«1»", "e|  +«2»"},
	},
	"pytest's diff": {
		"AssertionError: assert 'Save 1%' == 'Save 10%'\n  \n  - Save 10%\n  ?       -\n  + Save 1%",
		[]string{"e|  - Save «10»%", "a|  + Save «1»%"},
	},
	"pytest's items": {
		"AssertionError: assert {'a': ...} == {'a': ...}\n  Differing items:\n  {'off': 0.5} != {'off': 5.0}",
		[]string{"e|Expected: 'off': «5.0»", "a|Actual:   'off': «0.5»"},
	},
	"pytest's values": {
		"assert 3 == 4\n +  where 3 = add(1, 2)",
		[]string{"e|Expected: «4»", "a|Actual:   «3»"},
	},
	"JUnit":        {"expected: <é1> but was: <è1>", []string{"e|Expected: «é1»", "a|Actual:   «è1»"}},
	"NUnit":        {"  Expected: 4\n  But was:  5", []string{"e|  Expected: «4»", "a|  But was:  «5»"}},
	"Go":           {"Sum(1, 2) = 4, want 3", []string{"e|Expected: «3»", "a|Actual:   «4»"}},
	"a call log":   {"Timeout\nCall log:\n  - expected element\n  - waiting", nil},
	"a lone label": {"Expected: an element", nil},
}

func TestLinesMarkTheValues(t *testing.T) {
	for name, c := range messages {
		if diff := cmp.Diff(c.want, marked(c.message)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestMarksNeverSplitACharacter(t *testing.T) {
	pieces := []string{"Expected: ", "got: ", "\n", "- ", "+ ", "- Expected\n", "assert ", " == ", "é", "è", "a", " ", "-"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var message strings.Builder
		for range random.IntN(14) {
			message.WriteString(pieces[random.IntN(len(pieces))])
		}
		if lines := strings.Join(marked(message.String()), "\n"); !utf8.ValidString(lines) {
			t.Fatalf("%q gave %q", message.String(), lines)
		}
	}
}

func TestOwnFrames(t *testing.T) {
	for _, c := range []struct {
		stack string
		want  []string
	}{
		{
			"Error: db.example.com:80\n  at f (node_modules/a/b.js:1:2)\n  at total (tests/page.js:3:43)\n" +
				"  at tests/cart.spec.js:27:13\n  at run (node:internal/x.js:1:1)\n  at g (C:\\x\\y.js:1:1)",
			[]string{"tests/page.js:3 total", "tests/cart.spec.js:27 "},
		},
		{
			"tests/test_a.py:22: \n_ _ _\nshop/price.py:7: in quote\n~/env/json/decoder.py:361: KeyError",
			[]string{"shop/price.py:7 quote", "tests/test_a.py:22 "},
		},
		{
			"Traceback\n  File \"a.py\", line 1, in main\n  File \"/usr/lib/x.py\", line 2, in f\n  File \"b.py\", line 3, in g",
			[]string{"b.py:3 g", "a.py:1 main"},
		},
		{
			"\tat org.junit.Assert.fail(Assert.java:89)\n\tat app//com.example.Cart.total(Cart.java:12)",
			[]string{"Cart.java:12 com.example.Cart.total"},
		},
		{`   at Shop.Cart.Total() in src\Cart.cs:line 12`, []string{"src/Cart.cs:12 Shop.Cart.Total()"}},
		{"    cart_test.go:12: got 1\n\t/usr/go/testing.go:1 +0x1d", []string{"cart_test.go:12 "}},
		{"# ./spec/cart_spec.rb:5:in `block'", []string{"spec/cart_spec.rb:5 block"}},
		{" ❯ total src/cart.ts:4:9", []string{"src/cart.ts:4 total"}},
	} {
		var got []string
		for _, frame := range errortext.OwnFrames(c.stack, "com.example.shop.CartTest") {
			got = append(got, frame.Place()+" "+frame.Function)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%q (-want +got):\n%s", c.stack, diff)
		}
	}
}
