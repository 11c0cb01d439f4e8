// Command buildviewer builds the viewer's files into a folder. Run it at the
// root of the module, which it does not change. It is a program of its own so
// that testlore does not carry a JavaScript bundler.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/testlore/testlore/gen/viewer"
)

const sourceFolder = "static"

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: buildviewer FOLDER")
		os.Exit(2)
	}
	if err := build(context.Background(), os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "buildviewer:", err)
		os.Exit(1)
	}
}

type asset struct {
	name  string
	build func() ([]byte, error)
	data  []byte
}

func build(ctx context.Context, folder string) error {
	source := func(name string) string { return filepath.Join(sourceFolder, name) }
	previous := filepath.Join(folder, viewer.WASMFile)
	assets := []*asset{
		{name: viewer.WASMFile, build: func() ([]byte, error) { return compileWASM(ctx, previous) }},
		{name: viewer.RuntimeFile, build: func() ([]byte, error) { return goRuntime(ctx) }},
		{name: viewer.ChartsFile, build: func() ([]byte, error) { return bundle(ctx, source(viewer.ChartsFile)) }},
		{name: viewer.StyleFile, build: func() ([]byte, error) { return minify(source(viewer.StyleFile)) }},
		{name: viewer.LoaderFile, build: func() ([]byte, error) { return buildLoader(source(viewer.LoaderFile)) }},
		{name: viewer.ShellFile, build: func() ([]byte, error) { return os.ReadFile(source(viewer.ShellFile)) }},
		{name: viewer.IconFile, build: func() ([]byte, error) { return os.ReadFile(source(viewer.IconFile)) }},
	}
	var group errgroup.Group
	for _, a := range assets {
		group.Go(func() (err error) {
			if a.data, err = a.build(); err != nil {
				return fmt.Errorf("%s: %w", a.name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return write(folder, assets)
}

// write replaces the folder's build. The version goes first and returns last, so a partial build has none.
func write(folder string, assets []*asset) error {
	hash := sha256.New()
	for _, a := range assets {
		fmt.Fprintf(hash, "%s %x\n", a.name, sha256.Sum256(a.data))
	}
	version := fmt.Appendf(nil, "%x", hash.Sum(nil)[:8])
	versionPath := filepath.Join(folder, viewer.VersionFile)
	old, _ := os.ReadFile(versionPath) // a folder without a version is written anew
	if bytes.Equal(old, version) && allExist(folder, assets) {
		return nil
	}
	if err := os.Remove(versionPath); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	for _, a := range append(assets, &asset{name: viewer.VersionFile, data: version}) {
		path := filepath.Join(folder, a.name)
		if err := os.WriteFile(path+".tmp", a.data, 0o644); err != nil {
			return err
		}
		if err := os.Rename(path+".tmp", path); err != nil {
			return err
		}
	}
	return nil
}

func allExist(folder string, assets []*asset) bool {
	for _, a := range assets {
		if _, err := os.Stat(filepath.Join(folder, a.name)); err != nil {
			return false
		}
	}
	return true
}
