package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/testlore/testlore/app/ui"
	"github.com/testlore/testlore/gen/internal/release/npm"
)

// minify shrinks one script or style sheet, and keeps its top-level names.
func minify(path string) ([]byte, error) {
	return esbuild(api.BuildOptions{EntryPoints: []string{path}})
}

// buildLoader makes one classic script of the loader's modules, and tells it what each page needs.
func buildLoader(path string) ([]byte, error) {
	ahead, err := ui.AheadJSON()
	if err != nil {
		return nil, err
	}
	return esbuild(api.BuildOptions{
		EntryPoints: []string{path}, Bundle: true, Format: api.FormatIIFE,
		Define: map[string]string{"AHEAD": string(ahead)},
	})
}

// bundle joins a script and the parts of npm packages that it uses into one classic script.
func bundle(ctx context.Context, path string) ([]byte, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	packages, err := npm.Install(ctx, sourceFolder)
	if err != nil {
		return nil, err
	}
	notices, err := npm.Notices(packages)
	if err != nil {
		return nil, err
	}
	return esbuild(api.BuildOptions{
		Stdin:  &api.StdinOptions{Contents: string(source), Sourcefile: path, ResolveDir: packages},
		Bundle: true,
		Format: api.FormatIIFE,
		Define: map[string]string{"process.env.NODE_ENV": `"production"`},
		Footer: map[string]string{"js": "/*!\n" + strings.ReplaceAll(notices, "*/", "* /") + "*/"},
	})
}

func esbuild(options api.BuildOptions) ([]byte, error) {
	options.MinifyWhitespace = true
	options.MinifyIdentifiers = true
	options.MinifySyntax = true
	options.Target = api.ES2022
	result := api.Build(options)
	if len(result.Errors) > 0 {
		return nil, errors.New(strings.Join(api.FormatMessages(result.Errors, api.FormatMessagesOptions{}), ""))
	}
	return result.OutputFiles[0].Contents, nil
}
