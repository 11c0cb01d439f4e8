package viewer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/gofrs/flock"
)

// loadCached builds the viewer of this binary's module version, once for each user.
func loadCached(ctx context.Context, log io.Writer) (Assets, error) {
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Main.Sum == "" {
		return Assets{}, errors.New(
			"this testlore was built from a checkout without its viewer: run `make` there, or `make viewer` before `go build`",
		)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return Assets{}, fmt.Errorf("no place to keep the viewer: %w", err)
	}
	folder := filepath.Join(cache, "testlore", "viewer-"+info.Main.Version)
	if assets, err := read(os.DirFS(folder), "."); err == nil {
		return assets, nil
	}
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return Assets{}, err
	}
	lock := flock.New(folder + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return Assets{}, err
	}
	defer lock.Close()
	if assets, err := read(os.DirFS(folder), "."); err == nil {
		return assets, nil
	}
	fmt.Fprintf(log, "Building the viewer of testlore %s into %s. This happens once.\n", info.Main.Version, folder)
	if err := buildModule(ctx, info.Main, folder, log); err != nil {
		return Assets{}, fmt.Errorf(
			"cannot build the viewer, which takes Go, npm and the network once (a release archive needs none of them): %w",
			err,
		)
	}
	return read(os.DirFS(folder), ".")
}

// buildModule runs the program that make runs, from the module's own source.
func buildModule(ctx context.Context, module debug.Module, folder string, log io.Writer) error {
	goCommand := func(dir string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, "go", args...)
		cmd.Dir, cmd.Stderr = dir, log
		// The user's project may set flags, such as -mod=vendor, that do not fit ours.
		cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOFLAGS=-mod=readonly", "GOOS=", "GOARCH=", "CGO_ENABLED=0")
		return cmd
	}
	var source struct{ Dir, Sum, Error string }
	out, err := goCommand(folder, "mod", "download", "-json", module.Path+"@"+module.Version).Output()
	if json.Unmarshal(out, &source) == nil && source.Error != "" {
		return errors.New(source.Error)
	}
	if err != nil {
		return err
	}
	if source.Sum != module.Sum {
		return fmt.Errorf("the source of %s is not the one that this binary was built from", module.Version)
	}
	return goCommand(source.Dir, "run", "-trimpath", "./gen/internal/buildviewer", folder).Run()
}
