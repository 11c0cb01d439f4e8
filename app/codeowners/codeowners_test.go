package codeowners_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/app/codeowners"
)

func checkOwners(t *testing.T, dialect codeowners.Dialect, text string, want map[string]string) {
	t.Helper()
	matcher := codeowners.NewMatcher(codeowners.Parse(text, dialect))
	for file, owners := range want {
		got := strings.Join(matcher.Owners(file), " ")
		if got != owners {
			t.Errorf("%s is owned by %q, want %q", file, got, owners)
		}
	}
}

func TestGitHub(t *testing.T) {
	checkOwners(t, codeowners.GitHub, strings.ReplaceAll(`# a comment
*            @shop/all
*.py         @shop/python qa@shop.example # @not-an-owner
/e2e/        @shop/web
/e2e/legacy
unit/*       @shop/unit
cart/        @shop/cart
**/fixtures  @shop/data
my\ tests/   @shop/spaces
app/\[id\]/  @shop/routes
!*.py        @shop/negated
*.[ch]       @shop/range
*.go         not-an-owner
`, "\n", "\r\n"), map[string]string{
		"a.ts": "@shop/all", "api/test_a.py": "@shop/python qa@shop.example", "api/A.PY": "@shop/all",
		"e2e/pay/a.ts": "@shop/web", "web/e2e/a.ts": "@shop/all", "e2e/legacy/a.ts": "",
		"unit/a.ts": "@shop/unit", "unit/deep/a.ts": "@shop/all", "web/unit/a.ts": "@shop/all",
		"web/cart/deep/a.ts": "@shop/cart", "web/cart": "@shop/all", "a/fixtures/b/c.ts": "@shop/data",
		"my tests/a.ts": "@shop/spaces", "app/[id]/a.ts": "@shop/routes", "a.c": "@shop/all", "a.go": "@shop/all",
	})
}

func TestGitLab(t *testing.T) {
	checkOwners(t, codeowners.GitLab, `* @all
!generated/
generated/kept.rb @ignored
unit/cart.rb @cart @@maintainer

[Browser tests][2] @web
/e2e/
/e2e/pay/ @pay

^[Data]
*.sql @data
/db @nobody

[browser TESTS]
/e2e/pay/old.ts @legacy
`, map[string]string{
		"a.rb": "@all", "x/generated/a.rb": "", "generated/kept.rb": "", "x/unit/cart.rb": "@cart @@maintainer",
		"e2e/a/b.ts": "@all @web", "e2e/pay/b.ts": "@all @pay", "e2e/pay/old.ts": "@all @legacy",
		"e2e/seed.sql": "@all @web @data", "generated/a.sql": "@data", "db/a.rb": "@all",
	})
}

// Apart from a final "/*", GitHub's patterns are those of gitignore.
func TestPatternsAgreeWithGit(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 1))
	join := func(from ...string) string {
		names := make([]string, 1+dice.IntN(3))
		for i := range names {
			names[i] = from[dice.IntN(len(from))]
		}
		return strings.Join(names, "/")
	}
	repository := t.TempDir()
	git := func(input string, args ...string) string {
		command := exec.Command("git", append([]string{"-C", repository}, args...)...)
		command.Stdin = strings.NewReader(input)
		out, _ := command.Output() // check-ignore fails if nothing matches
		return string(out)
	}
	git("", "init")
	var files []string
	for range 60 {
		files = append(files, join("a", "b", "ab", "a.go")+"/"+join("a", "x.go"))
	}
	matched := 0
	for range 100 {
		pattern := []string{"", "/"}[dice.IntN(2)] + join("a", "b", "a*", "*.go", "**", "?") + []string{"", "/"}[dice.IntN(2)]
		writeFile(t, repository+"/.gitignore", pattern)
		ignored := strings.Fields(git(strings.Join(files, "\n"), "check-ignore", "--stdin"))
		matched += len(ignored)
		matcher := codeowners.NewMatcher(codeowners.Parse(pattern+" @team", codeowners.GitHub))
		for _, file := range files {
			if (matcher.Owners(file) != nil) != slices.Contains(ignored, file) {
				t.Fatalf("%s and %s: git says %t", pattern, file, slices.Contains(ignored, file))
			}
		}
	}
	if matched == 0 {
		t.Fatal("git matched nothing")
	}
}

func writeFile(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
