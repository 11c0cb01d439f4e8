package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const goApp = "github.com/maxence-charriere/go-app/v10"

// notInlined are the packages in which inlining buys no speed, and makes the download larger: those that lay out
// pages or read a few lines, and those that only go-app's import of net/http links.
var notInlined = []string{
	"./app/ui/...", "./app/table", "./app/query", "./app/triage", "./app/errortext", goApp + "/...",
	"github.com/parquet-go/parquet-go/encoding/thrift", "crypto/...", "math/big",
}

// compileWASM returns the gzipped viewer. Compressing takes seconds, so it
// reuses the file at previous if that holds the same program.
func compileWASM(ctx context.Context, previous string) ([]byte, error) {
	temp, err := os.MkdirTemp("", "testlore-wasm-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	path := filepath.Join(temp, "app.wasm")
	// Without VCS and build ids, equal code gives equal bytes, and sites keep the viewer they have.
	args := []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=", "-o", path}
	args = append(args, "-tags=nethttpomithttp2")
	for _, packages := range notInlined {
		args = append(args, "-gcflags="+packages+"=-l")
	}
	cmd := exec.CommandContext(ctx, "go", append(args, "./wasm")...)
	cmd.Env = append(cmd.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0")
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if packed, err := os.ReadFile(previous); err == nil && inflatesTo(packed, program) {
		return packed, nil
	}
	var packed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return nil, err
	}
	_, err = writer.Write(program)
	err = errors.Join(err, writer.Close())
	return packed.Bytes(), err
}

func inflatesTo(packed, want []byte) bool {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return false
	}
	got, err := io.ReadAll(reader)
	return err == nil && bytes.Equal(got, want)
}

// goRuntime returns the JavaScript half of the Go runtime, which must match the compiler.
func goRuntime(ctx context.Context) ([]byte, error) {
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	script, err := minify(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js"))
	const notice = "/*! Copyright The Go Authors. BSD 3-Clause licence: https://go.dev/LICENSE */\n"
	return append([]byte(notice), script...), err
}
