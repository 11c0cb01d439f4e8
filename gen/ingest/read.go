package ingest

import (
	"io"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/internal/spool"
)

// reading is a report from a source or, when report is nil, the end of that source.
// One without a source only says that time has passed.
type reading struct {
	source *source
	report *archive.Report
	format *archive.Format // nil if it was not recognised
	err    error
}

// readAll reads sources on several cores and yields them in order. It runs only
// a little ahead of its consumer, which bounds memory.
func readAll(sources []source, query string, attachments *spool.Spool) iter.Seq[reading] {
	return func(yield func(reading) bool) {
		const mostWorkers, bytesPerTask, filesPerTask = 4, 256 << 10, 64
		type task struct {
			sources []source
			out     chan reading
		}
		workers := min(runtime.GOMAXPROCS(0), mostWorkers, len(sources))
		tasks, ordered, stop := make(chan task), make(chan task, 2*workers), make(chan struct{})
		var running sync.WaitGroup
		defer running.Wait()
		defer close(stop)

		running.Go(func() {
			defer close(tasks)
			defer close(ordered)
			for rest := sources; len(rest) > 0; {
				n := 0
				for size := int64(0); n < min(len(rest), filesPerTask) && size < bytesPerTask; n++ {
					size += rest[n].size
				}
				t := task{rest[:n], make(chan reading, 2*n+2)}
				if rest = rest[n:]; !send(ordered, t, stop) || !send(tasks, t, stop) {
					return
				}
			}
		})
		for range workers {
			running.Go(func() {
				reader := &archive.Reader{Query: query, Attachments: attachments}
				for t := range tasks {
					for i := range t.sources {
						readOne(reader, &t.sources[i], t.out, stop)
					}
					close(t.out)
				}
			})
		}
		tick := time.NewTicker(200 * time.Millisecond)
		defer tick.Stop()
		for t := range ordered {
			for open := true; open; {
				var r reading
				select {
				case r, open = <-t.out:
				case <-tick.C:
				}
				if open && !yield(r) {
					return
				}
			}
		}
	}
}

func readOne(reader *archive.Reader, s *source, out chan<- reading, stop <-chan struct{}) {
	end := reading{source: s, err: s.err}
	if end.err == nil {
		file := s.File
		file.Open = func() (io.ReadCloser, error) {
			content, err := s.Open()
			s.read.Store(0)
			return counted{content, s.read}, err
		}
		end.format, end.err = reader.Read(file, func(report *archive.Report) error {
			if !send(out, reading{source: s, report: report}, stop) {
				return errStopped
			}
			return nil
		})
	}
	send(out, end, stop)
}

type counted struct {
	io.ReadCloser
	bytes *atomic.Int64
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.bytes.Add(int64(n))
	return n, err
}

func send[T any](to chan<- T, value T, stop <-chan struct{}) bool {
	select {
	case to <- value:
		return true
	case <-stop:
		return false
	}
}
