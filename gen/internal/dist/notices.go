package main

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testlore/testlore/gen/internal/release/licenses"
	"github.com/testlore/testlore/gen/internal/release/npm"
)

// writeLicenses puts our licence into folder, and those of all that the binary and its viewer hold.
func writeLicenses(ctx context.Context, target, folder string) error {
	ours, err := os.ReadFile("LICENSE")
	if err != nil {
		return err
	}
	ofGo, err := goNotices(ctx, target)
	if err != nil {
		return err
	}
	packages, err := npm.Install(ctx, "static")
	if err != nil {
		return err
	}
	ofNPM, err := npm.Notices(packages)
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(folder, "LICENSE"), ours, 0o666),
		os.WriteFile(filepath.Join(folder, "THIRD-PARTY-LICENSES.txt"), []byte(ofGo+ofNPM), 0o666),
	)
}

func goNotices(ctx context.Context, target string) (string, error) {
	root, err := runGo(ctx, target, "env", "GOROOT")
	if err != nil {
		return "", err
	}
	folders := map[string]string{"Go": root}
	for _, build := range []struct{ target, main string }{{target, program}, {"js/wasm", "./wasm"}} {
		const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}"
		modules, err := runGo(ctx, build.target, "list", "-deps", "-f", format, build.main)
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
