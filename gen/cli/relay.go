package cli

import (
	"bytes"
	"errors"
	"io"
	"os"
	"time"
)

// relay is a pipe that passes a command's output on, and shows each line to a function.
type relay struct {
	input  *os.File // the command's end
	output *os.File
	to     io.Writer
	visit  func(line []byte)
	line   []byte // so far
	done   chan struct{}
}

func newRelay(to io.Writer, visit func(line []byte)) (*relay, error) {
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	r := &relay{input: input, output: output, to: to, visit: visit, done: make(chan struct{})}
	go r.pass()
	return r, nil
}

// pipeBytes is the most that a pipe holds.
const pipeBytes = 1 << 20

func (r *relay) pass() {
	defer close(r.done)
	defer r.output.Close() // if nobody takes the output, the command finds that out as it would without a relay
	buffer := make([]byte, pipeBytes)
	err := r.passOnce(buffer)
	for err == nil {
		err = r.passOnce(buffer)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) { // a slow reader may have kept the command's last words waiting
		_ = r.output.SetReadDeadline(time.Now().Add(lingering))
		_ = r.passOnce(buffer)
	}
	r.visit(r.line)
}

func (r *relay) passOnce(buffer []byte) error {
	const longestLine = 1000 // of a longer one, the end is kept
	n, err := r.output.Read(buffer)
	if err != nil {
		return err
	}
	for piece := range bytes.Lines(buffer[:n]) {
		r.line = append(r.line, piece...)
		r.line = r.line[max(len(r.line)-longestLine, 0):]
		if piece[len(piece)-1] == '\n' {
			r.visit(r.line)
			r.line = r.line[:0]
		}
	}
	_, err = r.to.Write(buffer[:n])
	return err
}

// lingering is how long output is waited for after a command's end. A server that the tests left behind keeps it open.
const lingering = 500 * time.Millisecond

// finish waits for the output of a command that has ended.
func (r *relay) finish() {
	r.input.Close()
	if r.output.SetReadDeadline(time.Now().Add(lingering)) != nil { // Windows has no deadlines for pipes
		timer := time.AfterFunc(2*lingering, func() { r.output.Close() })
		defer timer.Stop()
	}
	<-r.done
}
