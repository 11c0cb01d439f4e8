package redact_test

import (
	"testing"

	"github.com/testlore/testlore/gen/redact"
)

func check(t *testing.T, rewrite func(string) string, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if want == "" {
			want = text
		}
		if got := rewrite(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestPlain(t *testing.T) {
	check(t, redact.Plain, map[string]string{
		"\x1b[38;5;1mred\x1b[0m\x00\r\nb\rc":           "red\nb\nc",
		"#x1B[31mred#x1B[0m #1":                        "red #1",
		"\x1b]8;;http://x\x1b\\link\x1b]8;;\a \ufeffé": "link é",
		"a\xffb\x1b": "a\ufffdb",
	})
}

func TestPaths(t *testing.T) {
	check(t, redact.Paths{Roots: []string{"/srv/shop", "C:/work/shop"}, Home: "/data/me", AnyHome: true}.Relative, map[string]string{
		"at f (/srv/shop/a.js:1) in /srv/shop":                     "at f (a.js:1) in .",
		`at c:\work\shop\a.cs and "C:\\work\\shop\\b.cs"`:          `at a.cs and "b.cs"`,
		"file:///srv/shop/a.js file:///C:/work/shop/b.js":          "a.js b.js",
		"/home/runner/work/x/x/a.js:1":                             "a.js:1",
		`/home/dev/.m2/a.jar:/data/me/b C:\Users\Some One\c`:       `~/.m2/a.jar:~/b ~\c`,
		"file:/Users/dev/a.png":                                    "~/a.png",
		"/srv/shopping/a http://x/home/dev/a src/home/dev/a /home": "",
	})
}
