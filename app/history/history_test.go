package history

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/app/model"
)

func TestIDsAreFixedForever(t *testing.T) {
	test := model.Test{Project: "chromium", File: "e2e/checkout.spec.ts", Suite: "Checkout", Title: "applies a discount code", Tags: []string{"any"}}
	if id := test.ID(); id != "53f60def5fafafa8" {
		t.Errorf("the id is %s; links to tests would break", id)
	}
	if (&model.Test{Suite: "a", Title: "b"}).ID() == (&model.Test{Suite: "", Title: "ab"}).ID() {
		t.Error("fields run together")
	}
}

func TestPercentileIsTheNearestRank(t *testing.T) {
	for seed := range uint64(500) {
		dice := rand.New(rand.NewPCG(seed, 0))
		values := make([]int32, 1+dice.IntN(200))
		for i := range values {
			values[i] = dice.Int32N(1 + int32(seed))
		}
		want := slices.Sorted(slices.Values(values))[int(math.Ceil(float64(95*len(values))/100))-1]
		if got := model.Percentile(values, 0.95); got != want {
			t.Fatalf("seed %d: got %d, want %d", seed, got, want)
		}
	}
}

func TestDurationsSurviveTheirFile(t *testing.T) {
	for seed := range uint64(300) {
		dice := rand.New(rand.NewPCG(seed, 1))
		b := &Block{Start: []int32{0}}
		for test := range 1 + dice.Int32N(9) {
			for scale, n := dice.IntN(32), 1+dice.IntN(90); n > 0; n-- {
				b.Duration = append(b.Duration, []int32{model.Unknown, 0, math.MaxInt32, dice.Int32() >> scale, dice.Int32() >> scale}[dice.IntN(5)*int(min(seed%9, 1))])
			}
			b.Tests, b.Start = append(b.Tests, test), append(b.Start, int32(len(b.Duration)))
		}
		data, err := b.EncodeDurations(0, len(b.Tests))
		if got, decodeErr := decodeDurations(data); err != nil || decodeErr != nil || !slices.Equal(got, b.Duration) {
			t.Fatalf("seed %d: got %v, want %v (%v, %v)", seed, got, b.Duration, err, decodeErr)
		}
	}
}

func TestAttemptsSurviveTheirFile(t *testing.T) {
	timedOut := model.Attempt{Outcome: model.TimedOut, DurationMs: model.Unknown, SupersededJob: 2}
	timedOut.Error = model.Error{Message: "m", Stack: "s", File: "b.ts", Line: 9}
	for _, attempts := range [][]model.Attempt{
		{{Error: model.Error{Message: "boom 7", Stack: "Error: boom 7\n  at x", File: "a.ts", Line: 3}}},
		{{Error: model.Error{Message: "same", Stack: "same"}}},
		{{Error: model.Error{Stack: "only a stack"}}},
		{timedOut, {Outcome: model.Failed}, {}},
		{{Page: &model.Page{Right: 1, Tables: []model.Table{{{{Text: "a", Status: "pass"}}}}}}},
	} {
		data, err := DetailSchema().Encode(AppendDetails(nil, 1, 2, 0, &model.Result{Attempts: attempts}))
		rows, decodeErr := DetailSchema().Decode(data)
		var got model.Result
		readAttempts(&got, rows)
		if err != nil || decodeErr != nil || !reflect.DeepEqual(got.Attempts, attempts) {
			t.Errorf("got %+v, want %+v (%v, %v)", got.Attempts, attempts, err, decodeErr)
		}
	}
}

func TestManifestsThatAreRefused(t *testing.T) {
	for manifest, want := range map[string]string{
		`{"name":"My app"}`:                    "not written by testlore",
		`[1]`:                                  "not written by testlore",
		`{"testlore_format":3,"runs":"other"}`: "upgrade testlore",
		`{"testlore_format":1,"revi`:           "is damaged",
		``:                                     "is damaged",
		`{"testlore_format":1,"revision":3}`:   "lacks the revision or a list",
	} {
		if _, err := ParseManifest([]byte(manifest)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", manifest, err, want)
		}
	}
}

func TestAliasesChainAndKeepOldIDs(t *testing.T) {
	entries := []Entry{{Number: 0, ID: "new"}, {Number: 2, ID: "oldest"}, {Number: 3, ID: "old"}, {Number: 4, ID: "other"}}
	data, err := EntrySchema().Encode(entries)
	if err != nil {
		t.Fatal(err)
	}
	file, _, err := decodeEntryFile(data)
	if err != nil {
		t.Fatal(err)
	}
	c := newCatalogue(newTestIndex([]*entryFile{file}, []Alias{{"old", "new"}, {"oldest", "old"}}))
	if !slices.Equal(c.TestOf, []int32{0, model.Unknown, 0, 0, 1}) || c.Tests[0].ID != "new" {
		t.Fatalf("got %v, named %s", c.TestOf, c.Tests[0].ID)
	}
	if test, ok := c.Find("oldest"); !ok || test != 0 {
		t.Error("an old link no longer leads to the test")
	}
}
