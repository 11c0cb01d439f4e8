package main

import "testing"

func TestPackageVersions(t *testing.T) {
	for version, want := range map[string][2]string{
		"v1.2.3":            {"1.2.3", "1.2.3"},
		"v2.0.0-rc.1":       {"2.0.0-rc.1", "2.0.0rc1"},
		"v2.0.0-beta.10":    {"2.0.0-beta.10", "2.0.0b10"},
		"v1.2.3-4-g0a1-Odd": {"0.0.0-dev.gv1234g0a1Odd", "0.0.0.dev0+gv1234g0a1odd"},
		"0123456":           {"0.0.0-dev.g0123456", "0.0.0.dev0+g0123456"},
	} {
		npm, python := packageVersions(version)
		if [2]string{npm, python} != want {
			t.Errorf("%s gives %s and %s, want %v", version, npm, python, want)
		}
	}
}
