package testname_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/testname"
)

func TestTitlesLoseAddresses(t *testing.T) {
	for title, want := range map[string]string{
		"adds[shop.Cart@1b6d3586](1)":                        "adds[shop.Cart@…](1)",
		"[2] shop.Cart$Line@4e25154f, shop.Tax@70dea4e":      "[2] shop.Cart$Line@…, shop.Tax@…",
		"[1] [Ljava.lang.String;@5c647e05, [I@33909752":      "[1] [Ljava.lang.String;@…, [I@…",
		"[1] shop.T$$Lambda$14/0x0000000800c0a000@55f96302":  "[1] shop.T$$Lambda…",
		"[1] shop.T$$Lambda/0x00007f1a2c0a1000@3d4eac69":     "[1] shop.T$$Lambda…",
		"[1] Mock for Cart, hashCode: 1418481495":            "[1] Mock for Cart, hashCode: …",
		"test_a[<shop.Cart object at 0x7f3a1c2b9d60>]":       "test_a[<shop.Cart object at 0x…>]",
		"test_a[<function <lambda> at 0x000001F3A1C2B9D0>]":  "test_a[<function <lambda> at 0x…>]",
		"test_a[<MagicMock name='db' id='140312345678'>]":    "test_a[<MagicMock name='db' id='…'>]",
		"is expected to eq #<Shop::Cart:0x000055d5a1b2c3d0>": "is expected to eq #<Shop::Cart:0x…>",
		"TestAdd/{0xc000012345_2}":                           "TestAdd/{0x…_2}",
		"TestAdd/cart=0xc000012345":                          "TestAdd/cart=0x…",
		"TestAdd/(*shop.Cart)(0x1f98fb792488)":               "TestAdd/(*shop.Cart)(0x…)",
	} {
		if got := testname.Stable(model.Test{Title: title}).Title; got != want {
			t.Errorf("%s became %s, want %s", title, got, want)
		}
	}
}

func TestSuitesLoseBrowserVersions(t *testing.T) {
	for suite, want := range map[string]string{
		"Chrome Headless 130.0.6723.58 (Linux x86_64)":        "Chrome Headless (Linux x86_64)",
		"a > Chrome_Headless_130_0_6723_58_(Linux_x86_64).To": "a > Chrome_Headless_(Linux_x86_64).To",
		"HeadlessChrome 78.0.3904 (Mac OS X 10.15.7)":         "HeadlessChrome (Mac OS X)",
		"Firefox 131.0 (Windows 10)":                          "Firefox (Windows 10)",
		"TestCafe Tests: Chrome 130.0.0.0 / macOS 10.15.7":    "TestCafe Tests: Chrome / macOS",
		"Cart > chrome.130_0_6723_58.linux.Cart":              "Cart > chrome.linux.Cart",
		"Testem Tests > Chrome 130.0":                         "Testem Tests > Chrome",
		"Gradle Test Executor 12 > shop.CartTest":             "Gradle Test Executor > shop.CartTest",
	} {
		if got := testname.Stable(model.Test{Suite: suite}).Suite; got != want {
			t.Errorf("%s became %s, want %s", suite, got, want)
		}
	}
	if got := testname.Stable(model.Test{Project: "web/chrome 130.0.6723.58"}).Project; got != "web/chrome" {
		t.Errorf("the project became %s", got)
	}
}

func TestWhatAnAuthorChoseStays(t *testing.T) {
	for _, name := range []string{
		"rejects Ann@abcdef.example", "pins actions/checkout@1b6d358", "reads 0xdeadbeef", "faults at 0x7fff0000",
		"order 5f0c1c1e-8f3b-4a56-9d57-0c6f6f1d2b11", "2024-02-29 is valid", "Safari 15.4 quirks", "firefox 128.0 esr",
		"parses Chrome 130.0.1 (Linux)", "agents > Chrome 130.0", "Knowledge 1.2 (draft)", "Cart@v2",
	} {
		test := model.Test{Project: name, Suite: name, Title: name}
		if got := testname.Stable(test); got.ID() != test.ID() {
			t.Errorf("%s became %+v", name, got)
		}
	}
}

func TestAnyAddressOrVersionGivesOneLastingID(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ids := map[string]bool{}
	for range 500 {
		hash := 1<<16 + random.Int32N(1<<30)
		stable := testname.Stable(model.Test{
			Suite: fmt.Sprintf("Chrome %d.0.%d.%d (Mac OS 10.15.%d)", random.IntN(200), hash%9999, hash%99, hash%9),
			Title: fmt.Sprintf("adds(shop.Cart@%x,shop.Tax@%x) <Cart object at 0x7f%010x>", hash, hash+1, hash),
		})
		again := testname.Stable(stable)
		ids[stable.ID()] = true
		ids[again.ID()] = true
	}
	if len(ids) != 1 {
		t.Errorf("got %d ids", len(ids))
	}
}
