package repo

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

const (
	dataFolder   = "data"
	viewerFolder = "viewer"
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

// revisionOf reads the revision from the name of an immutable file. It is false for a file that testlore did not write.
func revisionOf(name string) (int, bool) {
	folder, rest, _ := strings.Cut(name, "/")
	separator := map[string]string{dataFolder: ".", viewerFolder: "/"}[folder]
	if separator == "" {
		return 0, false
	}
	stem, tail, _ := strings.Cut(rest, separator)
	if extension := strings.TrimSuffix(tail, CopySuffix); folder == dataFolder && extension != "parquet" && extension != "json" {
		return 0, false
	}
	fields := strings.Split(stem, "-")
	if len(fields) != 3 || strings.Contains(stem, "/") || len(fields[2]) != 16 || strings.Trim(fields[2], "0123456789abcdef") != "" {
		return 0, false
	}
	revision, err := strconv.Atoi(fields[1])
	return revision, err == nil
}

// Owns reports whether a name is that of the manifest, or of an immutable file that testlore writes.
func Owns(name string) bool {
	_, immutable := revisionOf(name)
	return immutable || name == history.ManifestName
}
