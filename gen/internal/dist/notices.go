package main

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testlore/testlore/gen/internal/release/licenses"
	"github.com/testlore/testlore/gen/internal/release/npm"
)

// licenseFiles are our licence, and those of all that the binary and its viewer hold.
func licenseFiles(ctx context.Context, p platform) ([]file, error) {
	ours, err := os.ReadFile("LICENSE")
	if err != nil {
		return nil, err
	}
	ofGo, err := goNotices(ctx, p)
	if err != nil {
		return nil, err
	}
	packages, err := npm.Install(ctx, "static")
	if err != nil {
		return nil, err
	}
	ofNPM, err := npm.Notices(packages)
	return []file{{name: "LICENSE", data: ours}, {name: "THIRD-PARTY-LICENSES.txt", data: []byte(ofGo + ofNPM)}}, err
}

func goNotices(ctx context.Context, p platform) (string, error) {
	root, err := runGo(ctx, p, "env", "GOROOT")
	if err != nil {
		return "", err
	}
	folders := map[string]string{"Go": root}
	browser := platform{system: "js", processor: "wasm"}
	for target, main := range map[platform]string{p: program, browser: "./wasm"} {
		const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}"
		modules, err := runGo(ctx, target, "list", "-deps", "-f", format, main)
		if err != nil {
			return "", err
		}
		for line := range strings.SplitSeq(modules, "\n") {
			if name, folder, ok := strings.Cut(line, "\t"); ok {
				folders[name] = folder
			}
		}
	}
	var notices strings.Builder
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		text, err := licenses.In(folders[name])
		if err != nil && name == "Go" {
			text, err = licenses.In(filepath.Dir(root)) // where Homebrew keeps it
		}
		if err != nil {
			return "", err
		}
		notices.WriteString(licenses.Section(name, text))
	}
	return notices.String(), nil
}
