package jsonscan_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/testlore/testlore/gen/archive/jsonscan"
)

type named struct {
	Name string `json:"name"`
}

type node struct {
	named
	Count    int               `json:"count"`
	On       bool              `json:"on,omitzero"`
	Labels   map[string]string `json:"labels"`
	Tags     []string          `json:"tags"`
	Next     *node             `json:"next"`
	Children []node            `json:"children"`
}

// decode reads a document whose first bytes are in hand, and whose rest is yet to be read.
func decode[T any](document string, inHand int) (T, error) {
	var s jsonscan.Scanner
	var value T
	s.Reset([]byte(document[:inHand]), strings.NewReader(document[inHand:]))
	jsonscan.Decode(&s, &value)
	s.Finish()
	return value, s.Err()
}

func TestAReadMayEndAnywhere(t *testing.T) {
	const document = ` { "other": [1.5e3, {"a": "}\""}, null, true], "n\u0061me" : "caf\u00e9 \\\" \ud83d",
		"count": -120, "on": true, "labels": {"a": 1, "b": null},
		"next": {"next": null, "name": "x"}, "children": [{}, {"count": "7.0"}] } `
	want := node{
		named: named{"café \\\" \ufffd"}, Count: -120, On: true, Labels: map[string]string{"a": "1", "b": ""},
		Next: &node{named: named{"x"}}, Children: []node{{}, {Count: 7}},
	}
	for inHand := range len(document) + 1 {
		got, err := decode[node](document, inHand)
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(node{})); diff != "" || err != nil {
			t.Fatalf("split at %d: %v\n%s", inHand, err, diff)
		}
	}
}

func TestErrorsHaveAPlaceAndACause(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{`{"name":"a" `, `"count":1}`, `not valid JSON: "\"" where "," or "}" should be`},
		{`{"other":[1,`, `]}`, `not valid JSON: "]" where a value should be`},
		{`{"count":1,`, `}`, `not valid JSON: "}" where a key in quotes should be`},
		{`{"other":`, `01}`, `not valid JSON: "01" is not a value`},
		{`{"name":`, `"C:\x"}`, "not valid JSON: the string has a bad escape"},
		{`{} `, `{}`, `not valid JSON: "{" where the end of the text should be`},
		{`{}`, "\x00", `not valid JSON: "\x00" where the end of the text should be`},
		{`{"name":"a\"`, ``, "the JSON ends too early"},
		{`{"children":[{}`, ``, "the JSON ends too early"},
		{`{"children":[{},{"count":`, `1.5}]}`, `/children/1/count: "1.5" is not a valid int`},
		{`{"next":{"children":`, `{}}}`, "/next/children: holds the wrong kind of value: it should be an array"},
		{`{"other":` + strings.Repeat("[", jsonscan.MaxDepth-1), `[`, "not valid JSON: it nests deeper than the limit"},
	} {
		for _, inHand := range []int{0, len(c.before), len(c.before + c.after)} {
			_, err := decode[node](c.before+c.after, inHand)
			fault, ok := errors.AsType[*jsonscan.Error](err)
			if !ok || fault.Offset != int64(len(c.before)) || !strings.HasPrefix(err.Error(), c.want) {
				t.Errorf("%.60s: got %#v (%v), want %s", c.before+c.after, err, err, c.want)
			}
		}
	}
}

func TestASourcesErrorIsNotTakenForItsEnd(t *testing.T) {
	var s jsonscan.Scanner
	s.Reset([]byte("{}"), iotest.ErrReader(io.ErrUnexpectedEOF))
	s.Skip()
	s.Finish()
	if !errors.Is(s.Err(), io.ErrUnexpectedEOF) {
		t.Errorf("got %v", s.Err())
	}
}

func TestALongStringKeepsItsEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range [][]string{{"a"}, {`\`}, {`"`}, {"é", "世"}, {`\`, `"`, "\x01", "\n", "u", "世"}} {
		for range 6 {
			var text strings.Builder
			for range jsonscan.MaxText * (1 + random.IntN(4)) {
				text.WriteString(alphabet[random.IntN(len(alphabet))])
			}
			text.WriteString(strings.Repeat("z", 100+random.IntN(9)))
			quoted, err := json.Marshal(text.String())
			if err != nil {
				t.Fatal(err)
			}
			document := `{"other":` + string(quoted) + `,"name":` + string(quoted) + `,"count":3}`
			got, err := decode[node](document, random.IntN(len(document)))
			head, tail, cut := strings.Cut(got.Name, jsonscan.Gap)
			if err != nil || !cut || got.Count != 3 {
				t.Fatalf("%q: error %v, cut %t, count %d", alphabet, err, cut, got.Count)
			}
			areEnds := strings.HasPrefix(text.String(), head) && strings.HasSuffix(text.String(), tail)
			fits := min(len(head), len(tail)) > jsonscan.MaxText/16 && len(got.Name) < jsonscan.MaxText+100
			if !areEnds || !fits || !utf8.ValidString(got.Name) {
				t.Fatalf("%q: kept %d and %d bytes; they are its ends: %t", alphabet, len(head), len(tail), areEnds)
			}
		}
	}
}

func TestAStreamHandsOverEachElementAfresh(t *testing.T) {
	var names []string
	var document struct{ Nodes, Absent jsonscan.Stream }
	document.Nodes = jsonscan.Each(func(n *node) error {
		names = append(names, n.Name)
		if n.On {
			return errors.New("it is on")
		}
		return nil
	})
	var s jsonscan.Scanner
	s.Reset([]byte(`{"Nodes":[{"name":"a"},{},{"on":true},{"name":"unread"}]}`), nil)
	jsonscan.Decode(&s, &document)
	if got := strings.Join(names, ","); got != "a,," || !document.Nodes.Found || document.Absent.Found {
		t.Errorf("got %q, %+v", got, document)
	}
	if s.Err() == nil || s.Err().Error() != "/Nodes/2: it is on" {
		t.Errorf("got %v", s.Err())
	}
}

// randomNode draws on so few keys and values that objects often repeat each other, wholly or in part.
func randomNode(random *rand.Rand, depth int) string {
	pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	members := []string{
		`"name":` + pick(`"a"`, `"ab"`, `""`, `null`, `1`, `12`), `"count":` + pick("0", "1", "12", " 1"),
		`"other":` + pick("1", "1.5", "[]", `{"name":"x"}`), `"tags":` + pick("[]", `["a"]`, `["a","b","c"]`),
		`"labels":` + pick("{}", `{"a":"b"}`),
	}
	if depth > 0 {
		children := randomNode(random, depth-1) + "," + randomNode(random, depth-1)
		members = append(members, `"children":[`+children+"]", `"next":`+randomNode(random, depth-1))
	}
	if random.IntN(4) == 0 {
		random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	}
	return "{" + strings.Join(members[:random.IntN(len(members)+1)], pick(",", ",", ", ")) + "}"
}

func TestAnObjectDoesNotDependOnThoseBeforeIt(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var s jsonscan.Scanner
	for range 3000 {
		document := randomNode(random, random.IntN(3))
		var got node
		split := max(random.IntN(2*len(document)), len(document)/2) % (len(document) + 1)
		s.Reset([]byte(document[:split]), strings.NewReader(document[split:]))
		jsonscan.Decode(&s, &got)
		var want node
		quoted := strings.NewReplacer(`"name":12`, `"name":"12"`, `"name":1`, `"name":"1"`).Replace(document)
		if err := errors.Join(s.Err(), json.Unmarshal([]byte(quoted), &want)); err != nil {
			t.Fatal(document, err)
		}
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(node{}), cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("%s\n%s", document, diff)
		}
		// What a caller may do to its value must not reach the next one.
		got.Tags = append(got.Tags, "added")
		clear(got.Labels)
		clear(got.Children)
	}
}

// FuzzScanner compares the scanner with a strict one, on text whose strings both must accept.
func FuzzScanner(f *testing.F) {
	f.Add([]byte(`{"name":"a\u00e9","children":[{"count":-1,"other":[1e3,null,false]}]}`), uint8(9))
	f.Fuzz(func(t *testing.T, document []byte, inHand uint8) {
		split := min(int(inHand), len(document))
		_, _ = decode[node](string(document), split) // it must not panic
		var s jsonscan.Scanner
		s.Reset(document[:split], bytes.NewReader(document[split:]))
		s.Skip()
		s.Finish()
		valid := jsontext.Value(document).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		plain := !bytes.ContainsFunc(document, func(r rune) bool { return r < ' ' || r == '\\' })
		if valid != (s.Err() == nil) && (valid || plain) {
			t.Errorf("%q: valid is %t, but the error is %v", document, valid, s.Err())
		}
	})
}
