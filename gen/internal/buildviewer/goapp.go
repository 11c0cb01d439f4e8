package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const goApp = "github.com/maxence-charriere/go-app/v10"

// browserOnlyWorkspace writes a go.work in which go-app lacks its web server.
//
// The viewer never calls that server, but it shares a package with the browser
// half, and the start-up code of net/http and TLS adds 400 KB to the download.
// Should another version of go-app be laid out differently, the build fails.
func browserOnlyWorkspace(ctx context.Context, temp string) (workFile string, err error) {
	goCommand := func(args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, "go", args...)
		cmd.Stderr = os.Stderr
		out, err := cmd.Output()
		return strings.TrimSpace(string(out)), err
	}
	source, sourceErr := goCommand("list", "-f", "{{.Module.Dir}}", goApp+"/pkg/errors")
	language, languageErr := goCommand("list", "-m", "-f", "{{.GoVersion}}")
	module, moduleErr := os.Getwd()
	if err := errors.Join(sourceErr, languageErr, moduleErr); err != nil {
		return "", err
	}
	trimmed := filepath.Join(temp, "go-app")
	for _, folder := range []string{"pkg/app", "pkg/errors"} {
		if err := os.CopyFS(filepath.Join(trimmed, folder), os.DirFS(filepath.Join(source, folder))); err != nil {
			return "", err
		}
	}
	inPackage := func(name string) string { return filepath.Join(trimmed, "pkg", "app", name) }
	resolvers, err := os.ReadFile(inPackage("resource.go"))
	servingLines := regexp.MustCompile(`(?m)^.*(?:"net/http"|http\.Handler|http\.FileServer).*\n`)
	workFile = filepath.Join(temp, "go.work")
	return workFile, errors.Join(err,
		os.Remove(inPackage("http.go")), os.Remove(inPackage("wasm.go")),
		os.WriteFile(inPackage("resource.go"), servingLines.ReplaceAll(resolvers, nil), 0o600),
		os.WriteFile(filepath.Join(trimmed, "go.mod"), fmt.Appendf(nil, "module %s\n\ngo %s\n", goApp, language), 0o600),
		os.WriteFile(workFile, fmt.Appendf(nil, "go %s\n\nuse %q\nuse ./go-app\n", language, module), 0o600))
}
