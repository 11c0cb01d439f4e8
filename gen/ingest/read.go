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

// task is some sources for one worker, and where it puts what it reads.
type task struct {
	sources []source
	out     chan reading
}

// nextTask takes several sources if they are small, as Allure's are.
func nextTask(sources []source) task {
	const mostBytes, mostFiles = 256 << 10, 64
	n := 0
	for size := int64(0); n < min(len(sources), mostFiles) && size < mostBytes; n++ {
		size += sources[n].size
	}
	return task{sources[:n], make(chan reading, 2*n+2)}
}

// readAll reads sources on several cores and yields them in order. It runs only
// a little ahead of its consumer, which bounds memory.
func readAll(sources []source, query string, attachments *spool.Spool) iter.Seq[reading] {
	return func(yield func(reading) bool) {
		const mostWorkers = 4
		workers := min(runtime.GOMAXPROCS(0), mostWorkers, len(sources))
		waiting := make(chan task)
		ordered := make(chan task, 2*workers)
		stop := make(chan struct{})
		var running sync.WaitGroup
		defer running.Wait()
		defer close(stop)

		running.Go(func() {
			defer close(waiting)
			defer close(ordered)
			for rest := sources; len(rest) > 0; {
				t := nextTask(rest)
				rest = rest[len(t.sources):]
				if !send(ordered, t, stop) || !send(waiting, t, stop) {
					return
				}
			}
		})
		for range workers {
			running.Go(func() {
				reader := &archive.Reader{Query: query, Attachments: attachments}
				for t := range waiting {
					for i := range t.sources {
						readOne(reader, &t.sources[i], t.out, stop)
					}
					close(t.out)
				}
			})
		}
		yieldInOrder(ordered, yield)
	}
}

// yieldInOrder also yields an empty reading now and then, so that progress can be shown.
func yieldInOrder(tasks <-chan task, yield func(reading) bool) {
	tick := time.NewTicker(200 * time.Millisecond)
	defer tick.Stop()
	for t := range tasks {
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

// counted adds up the bytes that are read.
type counted struct {
	io.ReadCloser
	bytes *atomic.Int64
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.bytes.Add(int64(n))
	return n, err
}

// send reports false if it was stopped first.
func send[T any](to chan<- T, value T, stop <-chan struct{}) bool {
	select {
	case to <- value:
		return true
	case <-stop:
		return false
	}
}
