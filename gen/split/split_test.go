package split

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

func TestEachNameIsInOneShardWhateverItsPlace(t *testing.T) {
	for seed := range uint64(200) {
		dice := rand.New(rand.NewPCG(seed, 0))
		var items []Item
		var names []string
		var total, longest int64
		for i := range 1 + dice.IntN(60) {
			items = append(items, Item{fmt.Sprint("t", i), dice.Int64N(1<<dice.IntN(16)) - 1})
			names = append(names, items[i].Name)
			longest = max(longest, items[i].Ms)
		}
		shards := 1 + dice.IntN(9)
		plan := Plan(items, shards)
		dice.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		var planned []string
		for i, again := range Plan(items, shards) {
			if !slices.Equal(slices.Sorted(slices.Values(again.Names)), slices.Sorted(slices.Values(plan[i].Names))) {
				t.Fatalf("seed %d: the order of the names changes shard %d", seed, i+1)
			}
			planned = append(planned, again.Names...)
			total += again.Ms
		}
		if !slices.Equal(slices.Sorted(slices.Values(planned)), slices.Sorted(slices.Values(names))) {
			t.Fatalf("seed %d: planned %v of %v", seed, planned, names)
		}
		for _, shard := range plan {
			if shard.Ms > total/int64(shards)+longest+int64(len(items)) {
				t.Fatalf("seed %d: a shard takes %d of %d ms", seed, shard.Ms, total)
			}
		}
	}
}

func TestWithoutAHistoryShardsGetEqualNumbers(t *testing.T) {
	for i, shard := range Plan(Unknown([]string{"a", "b", "c", "d", "e"}), 2) {
		if len(shard.Names) != 3-i || shard.Ms != model.Unknown {
			t.Errorf("shard %d is %+v", i+1, shard)
		}
	}
}

func TestNamesAsRunnersListThem(t *testing.T) {
	pytest := history.Entry{Suite: "tests.test_cart.TestTotals", Title: "test_sum[1-2]"}
	script := history.Entry{File: "web/e2e/cart.spec.ts", Suite: "cart > totals", Title: "rounds up"}
	java := history.Entry{Suite: "com.shop.CartTest$Nested", Title: "adds"}
	inService := history.Entry{Path: "api/tests/test_health.py", Suite: "tests.test_health", Title: "test_up"}
	for _, c := range []struct {
		unit  Unit
		test  history.Entry
		names []string
		want  int
	}{
		{ByFile, pytest, []string{"tests/test_carts.py", "tests/test_cart.py"}, 1},
		{ByFile, pytest, []string{`.\api\tests\test_cart.py`}, 0},
		{ByFile, script, []string{"/home/ci/shop/web/e2e/cart.spec.ts"}, 0},
		{ByFile, script, []string{"cart.spec.ts"}, 0},
		{ByFile, script, []string{"cart.spec.ts", "./web/e2e/cart.spec.ts"}, 1},
		{ByFile, script, []string{"admin/cart.spec.ts"}, noName},
		{ByFile, java, []string{"src/test/java/com/shop/CartTest.java"}, 0},
		{ByFile, java, []string{"com.shop.CartTest", "com.shop.PayTest"}, 0},
		{ByFile, history.Entry{File: "example.com/shop/cart", Title: "TestA"}, []string{"example.com/shop", "example.com/shop/cart"}, 1},
		{ByFile, inService, []string{"web/tests/test_health.py", "api/tests/test_health.py"}, 1},
		{ByTest, pytest, []string{"tests/test_cart.py::TestTotals::test_sum[12]", "tests/test_cart.py::TestTotals::test_sum[1-2]"}, 1},
		{ByTest, script, []string{"cart totals rounds up"}, 0},
		{ByTest, script, []string{"rounds down", "rounds up"}, 1},
		{ByTest, history.Entry{Suite: "com.shop.CartTest", Title: "adds"}, []string{"com.shop.CartTest#adds"}, 0},
		{ByTest, history.Entry{Suite: "com.shop.CartTest", Title: "adds"}, []string{"com.shop.CartTest.adds"}, 0},
	} {
		got := newNameIndex(c.names, c.unit).find(&c.test)
		if got != c.want {
			t.Errorf("%s among %q: got %d, want %d", c.test.FullName(), c.names, got, c.want)
		}
	}
}
