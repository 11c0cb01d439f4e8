// Command dist makes the release archives. `make dist` runs it at the root of the module, after building the viewer.
package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const program = "./gen/cmd/testlore"

var allTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

type release struct{ version, folder string }

func main() {
	var r release
	flag.StringVar(&r.version, "version", "devel", "the version that the binaries report")
	flag.StringVar(&r.folder, "o", "dist", "the `folder` to write to")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = allTargets
	}
	if err := r.write(context.Background(), targets); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func (r release) write(ctx context.Context, targets []string) error {
	if err := os.MkdirAll(r.folder, 0o777); err != nil {
		return err
	}
	var checksums []byte
	for _, target := range targets {
		name, archive, err := r.archive(ctx, target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		path := filepath.Join(r.folder, name)
		if err := os.WriteFile(path, archive, 0o666); err != nil {
			return err
		}
		fmt.Printf("%s (%.1f MB)\n", path, float64(len(archive))/1e6)
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(r.folder, "SHA256SUMS"), checksums, 0o666)
}

func (r release) archive(ctx context.Context, target string) (name string, archive []byte, err error) {
	binary, pack, extension := "testlore", packTar, ".tar.gz"
	if strings.HasPrefix(target, "windows/") {
		binary, pack, extension = "testlore.exe", packZip, ".zip"
	}
	stem := strings.ReplaceAll(fmt.Sprintf("testlore-%s-%s", r.version, target), "/", "-")
	temp, err := os.MkdirTemp("", "testlore-dist-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(temp)
	contents := filepath.Join(temp, stem)
	flags := "-ldflags=-s -w -X github.com/testlore/testlore/gen/cli.Version=" + r.version
	if _, err := runGo(ctx, target, "build", "-trimpath", flags, "-o", filepath.Join(contents, binary), program); err != nil {
		return "", nil, err
	}
	if err := writeLicenses(ctx, target, contents); err != nil {
		return "", nil, err
	}
	archive, err = pack(os.DirFS(temp))
	return stem + extension, archive, err
}

// runGo runs the go command for a target such as linux/amd64.
func runGo(ctx context.Context, target string, args ...string) (string, error) {
	system, processor, _ := strings.Cut(target, "/")
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env, cmd.Stderr = append(cmd.Environ(), "GOOS="+system, "GOARCH="+processor, "CGO_ENABLED=0"), os.Stderr
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}
