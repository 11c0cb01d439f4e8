package testpath_test

import (
	"maps"
	"path"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/ingest/testpath"
)

var monorepo = fstest.MapFS{
	"services/auth/tests/test_health.py":         {},
	"services/auth/tests/test_login.py":          {},
	"services/pay/tests/test_health.py":          {},
	"services/pay/Tests/Unit/test_card.py":       {},
	"core/src/test/java/shop/CartTest.java":      {},
	"core/src/test/java/shop/SharedTest.java":    {},
	"app/src/test/java/shop/SharedTest.java":     {},
	"app/src/androidTest/kotlin/shop/PayTest.kt": {},
	"app/src/main/java/Cart.java":                {},
	"web/e2e/cart.spec.ts":                       {},
	"net/Shop.Tests/TaxTests.cs":                 {},
	"api/go.mod":                                 {Data: []byte("// The API.\nmodule example.com/shop\n")},
	"api/cart/cart_test.go":                      {Data: []byte("package cart\n\nfunc TestAdds(t *testing.T) {}\n")},
	"api/cart/a_linux_test.go":                   {Data: []byte("package cart\n\nfunc TestOS(t *testing.T) {}\n")},
	"api/cart/a_windows_test.go":                 {Data: []byte("package cart\n\nfunc TestOS(t *testing.T) {}\n")},
}

func TestFind(t *testing.T) {
	health := model.Test{Suite: "tests.test_health"}
	goTest := func(title string) model.Test { return model.Test{File: "example.com/shop/cart", Title: title} }
	for name, c := range map[string]struct {
		tool, report, dir string
		test              model.Test
		want              string
		listsFiles        bool
	}{
		"beside the report": {"pytest", "services/pay/out/junit.xml", ".", health, "services/pay/tests/test_health.py", false},
		"working directory": {"pytest", "out/junit.xml", "services/pay", health, "services/pay/tests/test_health.py", false},
		"named report":      {"pytest", "out/junit-auth.xml", ".", health, "services/auth/tests/test_health.py", true},
		"part of a word":    {"pytest", "out/payments.xml", ".", health, "", true},
		"ambiguous module":  {"pytest", "junit.xml", ".", health, "", true},
		"class in a module": {
			"pytest", "junit.xml", ".", model.Test{Suite: "Tests.Unit.test_card.TestVisa.TestDebit"},
			"services/pay/Tests/Unit/test_card.py", true,
		},
		"nested class": {
			"maven", "core/target/surefire-reports/TEST-a.xml", ".", model.Test{Suite: "shop.CartTest$Empty"},
			"core/src/test/java/shop/CartTest.java", false,
		},
		"class of two modules": {
			"", "app/build/test-results/test/TEST-a.xml", ".", model.Test{Suite: "shop.SharedTest"},
			"app/src/test/java/shop/SharedTest.java", false,
		},
		"ambiguous class": {"", "all.xml", ".", model.Test{Suite: "shop.SharedTest"}, "", true},
		"other source set": {
			"", "all.xml", ".", model.Test{Suite: "Pixel > shop.PayTest"}, "app/src/androidTest/kotlin/shop/PayTest.kt", true,
		},
		"describe block": {"", "all.xml", ".", model.Test{Suite: "Cart"}, "", false},
		"from testDir":   {"playwright", "junit.xml", "web", model.Test{File: "cart.spec.ts"}, "web/e2e/cart.spec.ts", true},
		"outside":        {"jest", "junit.xml", ".", model.Test{File: "../web/e2e/cart.spec.ts"}, "", true},
		"assembly": {
			"dotnet", "a.trx", ".", model.Test{File: "Shop.Tests.dll", Suite: "Shop.TaxTests+Rates"},
			"net/Shop.Tests/TaxTests.cs", true,
		},
		"subtest":        {"go", "results.jsonl", "api", goTest("TestAdds/two"), "api/cart/cart_test.go", false},
		"distant module": {"go", "results.jsonl", ".", goTest("TestAdds"), "api/cart/cart_test.go", true},
		"declared twice": {"go", "results.jsonl", "api", goTest("TestOS"), "", false},
	} {
		listed := false
		finder := testpath.New(monorepo, c.dir, func() []string {
			listed = true
			return slices.Collect(maps.Keys(monorepo))
		})
		report := testpath.Report{Name: c.report, Folder: path.Dir(c.report), Tool: c.tool}
		got := finder.Find(report, []*model.Test{&c.test})[0]
		if got != c.want || listed != c.listsFiles {
			t.Errorf("%s: got %q, want %q; listed the files: %v", name, got, c.want, listed)
		}
	}
}

func TestAnAmbiguousTestGoesWithTheOthersOfItsReport(t *testing.T) {
	finder := testpath.New(monorepo, ".", func() []string { return slices.Collect(maps.Keys(monorepo)) })
	tests := []*model.Test{{Suite: "tests.test_health"}, {Suite: "tests.test_login"}}

	got := finder.Find(testpath.Report{Name: "junit.xml", Folder: ".", Tool: "pytest"}, tests)

	if got[0] != "services/auth/tests/test_health.py" {
		t.Errorf("got %q", got)
	}
}
