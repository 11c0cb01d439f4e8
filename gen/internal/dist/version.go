package main

import (
	"regexp"
	"strings"
)

var (
	releaseTag = regexp.MustCompile(`^v(\d+\.\d+\.\d+)(?:-(alpha|beta|rc)\.(\d+))?$`)
	notInWord  = regexp.MustCompile(`[^0-9A-Za-z]+`)
)

// packageVersions spells a version for npm and for Python. Any but a release's sorts below all releases.
func packageVersions(version string) (npm, python string) {
	tag := releaseTag.FindStringSubmatch(version)
	if tag == nil {
		word := "g" + notInWord.ReplaceAllString(version, "") // a letter first, since neither allows a leading zero
		return "0.0.0-dev." + word, "0.0.0.dev0+" + strings.ToLower(word)
	}
	phases := map[string]string{"alpha": "a", "beta": "b", "rc": "rc"}
	return version[1:], tag[1] + phases[tag[2]] + tag[3]
}
