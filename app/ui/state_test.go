package ui

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

func zones(name string) (table.Zone, bool) {
	location, err := time.LoadLocation(name)
	return table.GoZone{Location: location}, err == nil
}

func awkwardText(dice *rand.Rand) string {
	pieces := []string{"%", "%41", "+", " ", "&", "&amp;", "=", "#", "?", "/", "é", "😀", `"`, "'", "<script>", "true", `\`, "a"}
	var text strings.Builder
	for range 1 + dice.IntN(5) {
		text.WriteString(pieces[dice.IntN(len(pieces))])
	}
	return text.String()
}

func TestStateSurvivesTheURL(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		state := State{Path: []string{"runs", awkwardText(dice)}}.With("q", awkwardText(dice), "branch", awkwardText(dice), "tz", "Etc/GMT+5", "page", "3")
		got := ParseState(state.Hash(), zones)
		if !slices.Equal(got.Path, state.Path) || !maps.Equal(got.Params, state.Params) || got.Ignored != nil {
			t.Fatalf("%s came back as %+v", state.Hash(), got)
		}
	}
}

func TestMangledLinks(t *testing.T) {
	for _, c := range []struct{ link, want, ignored string }{
		{"#/runs?q=100%", "#/runs?q=100%25", ""},
		{"#runs/?from=2026-1-5&amp;to=2026-01-09", "#/runs?from=2026-01-05&to=2026-01-09", ""},
		{"#/runs?from=soon&page=0&tz=Mars&colour=red&size=5000", "#/runs", "from=soon page=0 tz=Mars colour=red size=5000"},
		{"#/runs?from=2026-02-01&to=2026-01-01", "#/runs", "ends"},
		{"#/?last=7d&from=2026-02-01", "#/?from=2026-02-01", "last=7d"},
	} {
		state := ParseState(c.link, zones)
		if state.Hash() != c.want || (c.ignored == "") != (state.Ignored == nil) {
			t.Errorf("%s: got %s, ignoring %q", c.link, state.Hash(), state.Ignored)
		}
		for word := range strings.FieldsSeq(c.ignored) {
			if !strings.Contains(strings.Join(state.Ignored, " "), word) {
				t.Errorf("%s: %q does not mention %s", c.link, state.Ignored, word)
			}
		}
	}
}

func TestCopiedLinksArePinned(t *testing.T) {
	now := time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC).UnixMilli()
	got := ParseState("#/tests?last=7d&page=2", zones).Pinned(zones, now).Hash()
	if got != "#/tests?from=2026-03-04&to=2026-03-10&tz=UTC&page=2" {
		t.Errorf("got %s", got)
	}
}

func TestTextStaysTextInHTML(t *testing.T) {
	dice := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		text := "x" + awkwardText(dice)
		document, err := html.Parse(strings.NewReader(el.With("p", text).Set("title", text).HTML()))
		if err != nil {
			t.Fatal(err)
		}
		p := document.FirstChild.LastChild.FirstChild
		if len(p.Attr) != 1 || p.Attr[0].Val != text || p.FirstChild.Data != text || p.FirstChild != p.LastChild {
			t.Fatalf("%q became %+v", text, p)
		}
	}
	for _, address := range []string{"javascript:alert(1)", " JavaScript:x", "data:text/html,x", "java\tscript:x"} {
		if got := outside(address, el.Text("x")).HTML(); got != "<span>x</span>" {
			t.Errorf("%q became %s", address, got)
		}
	}
}
