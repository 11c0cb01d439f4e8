// Package npm installs the packages that the viewer bundles.
package npm

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/testlore/testlore/gen/internal/release/licenses"
)

// Install returns a folder in the user's cache that holds the packages locked in
// sourceFolder, which is itself read-only after `go install`.
func Install(ctx context.Context, sourceFolder string) (string, error) {
	lockfile, err := os.ReadFile(filepath.Join(sourceFolder, "package-lock.json"))
	if err != nil {
		return "", err
	}
	manifest, err := os.ReadFile(filepath.Join(sourceFolder, "package.json"))
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(cache, "testlore", fmt.Sprintf("npm-%.8x", sha256.Sum256(lockfile)))
	if _, err := os.Stat(folder); err == nil {
		return folder, nil
	}
	if err := os.MkdirAll(filepath.Dir(folder), 0o750); err != nil {
		return "", err
	}
	temp, err := os.MkdirTemp(filepath.Dir(folder), "installing-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(temp)
	for name, content := range map[string][]byte{"package.json": manifest, "package-lock.json": lockfile} {
		if err := os.WriteFile(filepath.Join(temp, name), content, 0o600); err != nil {
			return "", err
		}
	}
	cmd := exec.CommandContext(ctx,
		"npm", "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error")
	cmd.Dir = temp
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("npm ci (npm comes with Node.js): %w\n%s", err, out)
	}
	if err := os.Rename(temp, folder); err != nil {
		if _, statErr := os.Stat(folder); statErr != nil { // else another build was quicker
			return "", err
		}
	}
	return folder, nil
}

// Notices joins the licences of the installed packages, which every copy of the bundle must carry.
func Notices(folder string) (string, error) {
	var notices strings.Builder
	modules := filepath.Join(folder, "node_modules")
	packages, err := os.ReadDir(modules)
	if err != nil {
		return "", err
	}
	for _, entry := range packages {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		text, err := licenses.In(filepath.Join(modules, entry.Name()))
		if err != nil {
			return "", err
		}
		notices.WriteString(licenses.Section(entry.Name(), text))
	}
	return notices.String(), nil
}
