// Command testlore keeps test history as Parquet files with a viewer beside them.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // --tz must work where the system has no zone files

	"github.com/testlore/testlore/gen/cli"
)

func main() {
	useHugePages()
	keepLeastHeap()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	dir, _ := os.Getwd()         // without one, relative paths fail with their own error
	env := cli.Env{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Environ: os.Environ(), Dir: dir}
	os.Exit(cli.Main(ctx, os.Args[1:], env))
}
