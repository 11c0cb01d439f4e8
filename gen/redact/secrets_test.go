package redact_test

import (
	"encoding/base64"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/testlore/testlore/gen/redact"
)

var (
	noVariables = redact.NewSecrets(nil)
	filler      = strings.Repeat("a1B2", 9)
	// marked is a secret in testdata/spellings.txt.
	marked = regexp.MustCompile(`«.*?»`)
)

// casesIn gives a file's lines, in which \n and \t stand for those characters.
func casesIn(t testing.TB, name string) []string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	cases := strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
	for i := range cases {
		cases[i] = strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(cases[i])
	}
	return cases
}

func runnerFailures(t testing.TB) []txtar.File {
	t.Helper()
	var failures []txtar.File
	for _, runner := range []string{"pytest", "playwright", "go", "junit"} {
		archive, err := txtar.ParseFile(filepath.Join("testdata", runner+".txtar"))
		if err != nil {
			t.Fatal(err)
		}
		failures = append(failures, archive.Files...)
	}
	return failures
}

func TestRunnersFailuresLoseTheirSecretsAndKeepTheirShape(t *testing.T) {
	for _, failure := range runnerFailures(t) {
		text := failure.Name + "\n" + string(failure.Data)
		masked := noVariables.Mask(text)
		if strings.Contains(masked, "zq7x") || strings.Count(masked, "\n") != strings.Count(text, "\n") {
			t.Errorf("%s became:\n%s", failure.Name, masked)
		}
		if !strings.Contains(text, "zq7x") && !strings.Contains(text, "Secret:") && masked != text {
			t.Errorf("%s has no secret, and became:\n%s", failure.Name, masked)
		}
	}
}

func TestSpellingsLoseExactlyTheirSecrets(t *testing.T) {
	cases := map[string]string{}
	for _, line := range casesIn(t, "spellings.txt") {
		cases[strings.NewReplacer("«", "", "»", "").Replace(line)] = marked.ReplaceAllString(line, redact.Mask)
	}
	check(t, noVariables.Mask, cases)
}

func TestOrdinaryTextStaysWhole(t *testing.T) {
	cases := map[string]string{}
	for _, line := range casesIn(t, "ordinary.txt") {
		cases[line] = ""
	}
	check(t, noVariables.Mask, cases)
}

func TestRandomSecretsAreMaskedInEverySpelling(t *testing.T) {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	random := rand.New(rand.NewPCG(1, 2))
	for _, line := range casesIn(t, "spellings.txt") {
		if !strings.Contains(line, "«Zq7xabc»") {
			continue
		}
		for range 50 {
			secret := []byte("k7")
			for range 8 + random.IntN(30) {
				secret = append(secret, alphabet[random.IntN(len(alphabet))])
			}
			random.Shuffle(len(secret), func(i, j int) { secret[i], secret[j] = secret[j], secret[i] })
			text := strings.NewReplacer("«Zq7xabc»", string(secret), "«", "", "»", "").Replace(line)
			if strings.Contains(noVariables.Mask(text), string(secret)) {
				t.Errorf("%q keeps its secret", text)
			}
		}
	}
}

func TestAValueBelowItsNameInAStringLiteral(t *testing.T) {
	check(t, noVariables.Mask, map[string]string{
		`assert 'db:\n  password:\n    opensesame\n  port: 1' == ''`: `assert 'db:\n  password:\n    ***\n  port: 1' == ''`,
		`got "token:\r\nZq7xabc"`:                                    `got "token:\r\n***"`,
		`ran 'db --password \\\n  Zq7xabc'`:                          `ran 'db --password \\\n  ***'`,
		`got "password:\nuser: bob"`:                                 "",
	})
}

func TestTokensAndKeys(t *testing.T) {
	const header, footer = "-----BEGIN RSA " + "PRIVATE KEY-----", "-----END RSA " + "PRIVATE KEY-----"
	check(t, noVariables.Mask, map[string]string{
		"with%20ghp_" + filler + ".":                              "with%20***.",
		"AKIA" + "ABCDEFGHIJKLMNOP":                               "***",
		"eyJ" + filler + "." + filler + "." + filler + " expired": "*** expired",
		"key sk-" + filler:                                        "key ***",
		"tlk_" + strings.Repeat("0f", 32):                         "***",
		"task-" + filler:                                          "",

		header + "\n" + filler + "\nabc=\n" + footer + "\n  at main":     "***\n  at main",
		`"` + header + `\n` + filler + `\n` + footer + `\n"`:             `"***\n"`,
		"E   " + header + "\nE   " + filler + "\nE   " + footer:          "E   ***",
		header + "\nProc-Type: 4,ENCRYPTED\n\n" + filler + "\n" + footer: "***",
		header + "\n" + filler + "\n    at parse (key.js:1:2)":           "***\n    at parse (key.js:1:2)",
		"no " + header + "\n\tat com.shop.Keys2.load(Keys2.java:12)":     "",
	})
}

func TestVariables(t *testing.T) {
	secrets := redact.NewSecrets([]string{
		"DB_PASSWORD=p@ss w0rd", "STRIPE_KEY=opensesame", "MYSQL_PASSWORD=example", "APP_SECRET=checkout",
		"PWD=/work/shop", "TOKEN_FILE=/run/token", "USE_TOKEN=disabled", "API_TOKEN=abc", "SONAR_PROJECT_KEY=rejects",
		"DEPLOY_TOKEN=" + filler + "zz",
	})
	check(t, secrets.Mask, map[string]string{
		"p@ss w0rd, p%40ss+w0rd, cEBzcyB3MHJk, opensesame.":         "***, ***, ***, ***.",
		base64.StdEncoding.EncodeToString([]byte("bob:opensesame")): "Ym9iOm***U=",
		"assert 'a1B2a1B2...B2a1B2zz' == ''":                        "assert '***...***' == ''",
		"rejects /work/shop, /run/token abc is disabled":            "",
		"com.example.CartTest shows an example":                     "",
		"at shop.checkout.Cart (src/checkout/checkout_test.go)":     "",
		"sent 'checkout'": "sent '***'",
	})
}

func TestAPasswordInAVariablesAddressIsMaskedAlone(t *testing.T) {
	secrets := redact.NewSecrets([]string{
		"DATABASE_URL=postgres://app:x9f2%40k1Q@db/shop", "DSN=app:Zq81mmT4@tcp(db)/shop",
		"CACHE_URL=redis://grocer:grocer@cache", "REMOTE=git@shop.test:team/shop.git",
	})
	check(t, secrets.Mask, map[string]string{
		"connect('db', 'app', 'x9f2@k1Q') with x9f2%40k1Q": "connect('db', 'app', '***') with ***",
		"denied: Zq81mmT4":            "denied: ***",
		"the grocer of team/shop.git": "",
	})
}

func TestAValueFoundInOneTextIsMaskedInARelatedOne(t *testing.T) {
	_, found := noVariables.Find("password = 'opensesame'")
	check(t, noVariables.With(found).Mask, map[string]string{"assert 'opensesame' in []": "assert '***' in []"})
}

func FuzzRedact(f *testing.F) {
	for _, line := range append(casesIn(f, "spellings.txt"), casesIn(f, "ordinary.txt")...) {
		f.Add(strings.NewReplacer("«", "", "»", "").Replace(line))
	}
	f.Add("\x1b[1mat file:///home/dev/a.js <input type=password value=x> mysql -px -----BEGIN PRIVATE KEY-----")
	secrets := redact.NewSecrets([]string{"A_TOKEN=open5esame"})
	paths := redact.Paths{Roots: []string{"/srv/shop"}, AnyHome: true}
	f.Fuzz(func(t *testing.T, text string) {
		secrets.MaskName(text)
		got := redact.Cut(paths.Relative(secrets.Mask(redact.Plain(text+" open5esame"))), 200)
		if !utf8.ValidString(got) || strings.Contains(got, "\x1b") || strings.Contains(got, "open5esame") {
			t.Errorf("%q became %q", text, got)
		}
	})
}

// Any text can be cut anywhere, so each rule must stand its end at any point.
func TestCutTextsDoNotPanic(t *testing.T) {
	texts := append(casesIn(t, "spellings.txt"), casesIn(t, "ordinary.txt")...)
	for _, failure := range runnerFailures(t) {
		texts = append(texts, strings.Split(string(failure.Data), "\n")...)
	}
	for _, text := range texts {
		text = strings.NewReplacer("«", "", "»", "").Replace(text)
		for at := range text[:min(len(text), 160)] {
			if !utf8.ValidString(noVariables.Mask(text[:at]) + noVariables.Mask(text[at:])) {
				t.Errorf("%q cut at %d is masked inside a character", text, at)
			}
		}
	}
}

func TestShuffledPiecesDoNotPanic(t *testing.T) {
	all := strings.Join(append(casesIn(t, "spellings.txt"), casesIn(t, "ordinary.txt")...), "\n")
	pieces := regexp.MustCompile(`(?s)\w+|[^«»]`).FindAllString(all, -1)
	random := rand.New(rand.NewPCG(3, 4))
	for range 50_000 {
		var text strings.Builder
		for range 1 + random.IntN(5) {
			from := random.IntN(len(pieces))
			text.WriteString(strings.Join(pieces[from:min(from+1+random.IntN(6), len(pieces))], ""))
		}
		if !utf8.ValidString(noVariables.Mask(text.String())) {
			t.Errorf("%q is masked inside a character", &text)
		}
	}
}

// BenchmarkMask includes texts that repeat what starts a rule, whose speed must not fall with their size.
func BenchmarkMask(b *testing.B) {
	var failures strings.Builder
	for _, failure := range runnerFailures(b) {
		failures.Write(failure.Data)
	}
	pieces := map[string]string{
		"log":      "2026-01-02T10:00:00Z INFO  GET /api/cart/42 200 in 12 ms\n    at Cart.total (src/cart.js:12:3)\n",
		"failures": failures.String(),
	}
	for _, piece := range []string{
		"token=", "token(", "token:", "token '", "value=a ", "<token>", "eyJ", "a://", "a:b@", "-p", "-u:", "...",
		"token:\n- a\n", "token = ", "fill(", "Bearer:", "token ", "cookie:a=", "password_", "-----BEGIN PRIVATE KEY----- ", "token.",
	} {
		pieces["repeated "+piece] = piece
	}
	for name, piece := range pieces {
		text := strings.Repeat(piece, 1<<18/len(piece))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				noVariables.Mask(text)
			}
		})
	}
}
