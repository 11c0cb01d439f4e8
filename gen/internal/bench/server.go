package main

import (
	"bytes"
	"compress/gzip"
	"mime"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/testlore/testlore/gen/store"
)

// host serves a folder on loopback as a static host would: text and WASM
// gzipped, over one link of limited speed. Both tools' reports get the same.
type host struct {
	*httptest.Server
	dir           string
	sent          atomic.Int64
	bitsPerSecond atomic.Int64 // 0 for no limit
	roundTrip     atomic.Int64 // a time.Duration

	mutex    sync.Mutex
	gzipped  map[string][]byte
	linkFree time.Time
}

func newHost(dir string) *host {
	h := &host{dir: dir, gzipped: map[string][]byte{}}
	h.Server = httptest.NewServer(h)
	return h
}

func (h *host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	time.Sleep(time.Duration(h.roundTrip.Load()))
	name := path.Clean(r.URL.Path)
	if name == "/" {
		name = "/index.html"
	}
	compress := slices.Contains([]string{".html", ".js", ".css", ".json", ".svg", ".wasm"}, path.Ext(name))
	data, err := h.read(name, compress)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
	w.Header().Set("Cache-Control", store.CacheControl(name[1:]))
	if compress {
		w.Header().Set("Content-Encoding", "gzip")
	}
	for chunk := range slices.Chunk(data, 32<<10) {
		time.Sleep(h.reserve(len(chunk)))
		if _, err := w.Write(chunk); err != nil {
			return
		}
		h.sent.Add(int64(len(chunk)))
	}
}

func (h *host) read(name string, compress bool) ([]byte, error) {
	if !compress {
		return os.ReadFile(h.dir + name)
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.gzipped[name] == nil {
		data, err := os.ReadFile(h.dir + name)
		if err != nil {
			return nil, err
		}
		h.gzipped[name] = gzipped(data)
	}
	return h.gzipped[name], nil
}

// reserve books the link for some bytes, and says how long until they are through.
func (h *host) reserve(size int) time.Duration {
	rate := h.bitsPerSecond.Load()
	if rate == 0 {
		return 0
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	// A little slack keeps late wake-ups from slowing the link.
	idle := time.Now().Add(-2 * time.Millisecond)
	if h.linkFree.Before(idle) {
		h.linkFree = idle
	}
	h.linkFree = h.linkFree.Add(time.Duration(int64(size) * 8 * int64(time.Second) / rate))
	return time.Until(h.linkFree)
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write(data) // a buffer never fails to write
	_ = writer.Close()
	return out.Bytes()
}
