package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
)

// wheel holds the binary as a script, which pip puts on PATH as it is. It has no Python code.
func (r release) wheel(p platform, c contents) (file, error) {
	_, version := packageVersions(r.version)
	stem := "testlore-" + version
	info := stem + ".dist-info"

	metadata := []byte("Metadata-Version: 2.4\nName: testlore\nVersion: " + version + "\nSummary: " + summary +
		"\nProject-URL: Repository, https://" + repository + "\nLicense-Expression: MIT\n")
	for _, license := range c.licenses {
		metadata = fmt.Appendf(metadata, "License-File: %s\n", license.name)
	}
	metadata = fmt.Appendf(metadata, "Description-Content-Type: text/markdown\n\n%s", description)

	tags := []byte("Wheel-Version: 1.0\nGenerator: testlore\nRoot-Is-Purelib: false\n")
	for tag := range strings.SplitSeq(p.wheelTags, ".") {
		tags = fmt.Appendf(tags, "Tag: py3-none-%s\n", tag)
	}

	files := slices.Concat(
		inFolder(stem+".data/scripts", c.binary),
		inFolder(info+"/licenses", c.licenses...),
		inFolder(info, file{name: "METADATA", data: metadata}, file{name: "WHEEL", data: tags}))
	files = append(files, recordOf(info+"/RECORD", files))
	return packZip(fmt.Sprintf("wheels/%s-py3-none-%s.whl", stem, p.wheelTags), files)
}

// recordOf lists each file with its hash and size, and itself without.
func recordOf(name string, files []file) file {
	record := file{name: name}
	for _, f := range files {
		sum := sha256.Sum256(f.data)
		hash := base64.RawURLEncoding.EncodeToString(sum[:])
		record.data = fmt.Appendf(record.data, "%s,sha256=%s,%d\n", f.name, hash, len(f.data))
	}
	record.data = fmt.Appendf(record.data, "%s,,\n", name)
	return record
}
