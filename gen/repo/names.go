package repo

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

const (
	dataFolder     = "data"
	evidenceFolder = history.EvidenceFolder
	viewerFolder   = "viewer"
)

// CopySuffix makes the name of a file's script copy, which lives as long as the file.
const CopySuffix = ".js"

// dataName holds the revision that first lists the file. A name is therefore
// never used again, and clean-up cannot take a file that a writer still needs.
func dataName(kind string, revision int, data []byte, extension string) string {
	return fmt.Sprintf("%s/%s-%d-%s.%s", dataFolder, kind, revision, model.ContentHash(data), extension)
}

func viewerName(revision int, version string) string {
	return fmt.Sprintf("%s/v-%d-%s", viewerFolder, revision, version)
}

// immutableName matches FOLDER/KIND-REVISION-HASH, then an extension or a file of the viewer.
var immutableName = regexp.MustCompile(`^(?:` +
	dataFolder + `/\w+-(\d+)-[0-9a-f]{16,32}\.(?:parquet|json|json\.gz|bin)(?:\.js)?|` +
	evidenceFolder + `/\w+-(\d+)-[0-9a-f]{16,64}\.[\w.]+|` +
	viewerFolder + `/v-(\d+)-[0-9a-f]{16}/.+)$`)

// revisionOf reads the revision from the name of an immutable file. It is false for one that testlore did not write.
func revisionOf(name string) (int, bool) {
	match := immutableName.FindStringSubmatch(name)
	if match == nil {
		return 0, false
	}
	revision, err := strconv.Atoi(strings.Join(match[1:], ""))
	return revision, err == nil
}

// Owns reports whether a name is that of the manifest, or of an immutable file that testlore writes.
func Owns(name string) bool {
	_, immutable := revisionOf(name)
	return immutable || name == history.ManifestName
}
