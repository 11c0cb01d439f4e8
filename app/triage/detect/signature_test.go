package detect_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/testlore/testlore/app/triage/detect"
)

func TestSignature(t *testing.T) {
	const frame = "  File \"/app/cart.py\", line 9, in total\n    return price(cart)\n"
	const traceback = "Traceback (most recent call last):\n" + frame
	for _, c := range []struct{ message, want string }{
		{"", ""},
		{"expected 3 to equal -4.25", "expected <n> to equal <n>"},
		{"connect ECONNREFUSED 127.0.0.1:41873", "connect ECONNREFUSED <n>:<n>"},
		{"Timeout of 30000ms exceeded.", "Timeout of <duration> exceeded."},
		{"took 1m30.5s, or 12µs", "took <duration>, or <duration>"},
		{"order 123e4567-e89b-12d3-a456-426614174000 lost", "order <id> lost"},
		{"commit 9fceb02 at 0xc000123456", "commit <id> at <id>"},
		{"trace 0123456789, 01234567ab", "trace <id>, <id>"},
		{"session k3J9x2Lq8Z ended on worker12", "session <id> ended on worker<n>"},
		{"expired at 2026-03-01T12:30:45.123Z", "expired at <time>"},
		{"open '/tmp/run-8f/cart.json': denied", "open '<path>': denied"},
		{`C:\Users\ci\build is locked`, "<path> is locked"},
		{"in src/cart/total.ts:41:7", "in <path>"},
		{"GET http://localhost:3000/api/orders/17 failed", "GET http://localhost:<n>/api/orders/<n> failed"},
		{"GET /api/cart and/or /api/pay", "GET /api/cart and/or /api/pay"},
		{"Größe  \t stimmt nicht", "Größe stimmt nicht"},
		{"\nboom\r\n\n  why\n    at f (a.js:1:2)", "boom\nwhy"},
		{"Request failed with status code 401", "Request failed with status code 401"},
		{"assert 404 == 200", "assert 404 == <n>"},
		{
			"expect(received).toBe(expected)\nExpected: 200\nReceived: 500",
			"expect(received).toBe(expected)\nExpected: <n>\nReceived: 500",
		},
		{"503 Service Unavailable", "503 Service Unavailable"},
		{"expected 404 to equal 17", "expected <n> to equal <n>"},
		{"GET /api/orders/404 took 123", "GET /api/orders/<n> took <n>"},
		{traceback + "KeyError: 'cart'", "KeyError: 'cart'"},
		{traceback + "ValueError: bad id 7\nsee the log", "ValueError: bad id <n>\nsee the log"},
		{traceback + "KeyError: 1\n\nDuring handling:\n\n" + traceback + "OSError: full", "OSError: full"},
		{traceback + strings.Repeat(frame, 200) + "RecursionError", "RecursionError"},
		{traceback, "File \"<path>\", line <n>, in total\nreturn price(cart)"},
		{"Setup failed\n" + traceback + "KeyError: 1", "Setup failed"},
		{"a\nb\nc\nd", "a\nb\nc"},
	} {
		got := detect.Signature(c.message)
		if got != c.want {
			t.Errorf("%q: got %q, want %q", c.message, got, c.want)
		}
	}
}

func FuzzSignatureIsShortText(f *testing.F) {
	f.Add(strings.Repeat("é1 ", 5000))
	f.Add(strings.Repeat("x", 5000))
	f.Add("1µ 0x -: ://")
	f.Fuzz(func(t *testing.T, message string) {
		got := detect.Signature(message)
		if len(got) > 250 || utf8.ValidString(message) && !utf8.ValidString(got) {
			t.Errorf("%q gave %q", message, got)
		}
	})
}
