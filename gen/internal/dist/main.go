// Command dist makes the files of a release: archives, npm packages and Python wheels.
// `make dist` runs it at the root of the module, after building the viewer.
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	repository = "github.com/testlore/testlore"
	program    = "./gen/cmd/testlore"
	summary    = "Test history with no server: what broke at which commit, what is flaky and what got slower."
	// description is the page that a registry shows.
	description = "# testlore\n\n" + summary + "\n\n    testlore add test-results/\n\n" +
		"The manual is at <https://" + repository + ">.\n"
)

type release struct{ version, folder string }

func main() {
	var r release
	flag.StringVar(&r.version, "version", "devel", "the version that the binaries report")
	flag.StringVar(&r.folder, "o", "dist", "the `folder` to write to")
	flag.Parse()
	chosen, err := choosePlatforms(flag.Args())
	if err == nil {
		err = r.write(context.Background(), chosen)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func (r release) write(ctx context.Context, chosen []platform) error {
	var checksums []byte
	for _, p := range chosen {
		contents, err := r.build(ctx, p)
		if err != nil {
			return fmt.Errorf("%s: %w", p.target(), err)
		}
		archive, err := r.archive(p, contents)
		if err != nil {
			return err
		}
		if err := errors.Join(r.save(archive), r.savePackages(p, contents)); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive.data), archive.name)
	}
	launcher, err := r.npmLauncherPackage()
	if err != nil {
		return err
	}
	return r.save(launcher, file{name: "SHA256SUMS", data: checksums})
}

// contents are what every form of a release holds for one platform.
type contents struct {
	binary   file
	licenses []file
}

func (c contents) all() []file { return append(slices.Clone(c.licenses), c.binary) }

func (r release) build(ctx context.Context, p platform) (c contents, err error) {
	temp, err := os.MkdirTemp("", "testlore-dist-")
	if err != nil {
		return c, err
	}
	defer os.RemoveAll(temp)
	c.binary = file{name: p.binaryName(), executable: true}
	output := filepath.Join(temp, c.binary.name)
	flags := "-ldflags=-s -w -X " + repository + "/gen/cli.Version=" + r.version
	if _, err := runGo(ctx, p, "build", "-trimpath", flags, "-o", output, program); err != nil {
		return c, err
	}
	if c.binary.data, err = os.ReadFile(output); err != nil {
		return c, err
	}
	c.licenses, err = licenseFiles(ctx, p)
	return c, err
}

func (r release) archive(p platform, c contents) (file, error) {
	stem := fmt.Sprintf("testlore-%s-%s-%s", r.version, p.system, p.processor)
	if p.system == "windows" {
		return packZip(stem+".zip", inFolder(stem, c.all()...))
	}
	return packTar(stem+".tar.gz", inFolder(stem, c.all()...))
}

func (r release) savePackages(p platform, c contents) error {
	if !slices.Contains(platforms, p) {
		return nil
	}
	forNPM, npmErr := r.npmPlatformPackage(p, c)
	wheel, wheelErr := r.wheel(p, c)
	if err := errors.Join(npmErr, wheelErr); err != nil {
		return err
	}
	return r.save(forNPM, wheel)
}

func (r release) save(files ...file) error {
	for _, f := range files {
		path := filepath.Join(r.folder, f.name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, f.data, 0o666); err != nil {
			return err
		}
		fmt.Printf("%s (%.1f MB)\n", path, float64(len(f.data))/1e6)
	}
	return nil
}

func runGo(ctx context.Context, p platform, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env = append(cmd.Environ(), "GOOS="+p.system, "GOARCH="+p.processor, "CGO_ENABLED=0")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}
