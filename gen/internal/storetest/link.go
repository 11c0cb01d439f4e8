package storetest

import (
	"net/http"
	"path"
	"sync"
	"time"
)

// Link stands for the network between a client and a far server. It delays requests, and counts the waits.
type Link struct {
	// RoundTrip delays each request. A new connection takes two more, for TCP and TLS.
	RoundTrip time.Duration

	mutex       sync.Mutex
	clients     map[string]bool // by address, which is new for each connection
	answered    int             // the latest round of which a request has been answered
	connections int
}

// Intercept is the link's Interceptor.
func (l *Link) Intercept(w http.ResponseWriter, r *http.Request, server http.Handler) {
	l.mutex.Lock()
	round := l.answered + 1
	delay := l.RoundTrip
	if !l.clients[r.RemoteAddr] {
		delay += 2 * l.RoundTrip
	}
	if l.clients == nil {
		l.clients = map[string]bool{}
	}
	l.clients[r.RemoteAddr] = true
	if path.Base(r.URL.Path) == "refs" {
		l.connections++
	}
	l.mutex.Unlock()

	time.Sleep(delay)
	l.mutex.Lock()
	l.answered = max(l.answered, round)
	l.mutex.Unlock()
	server.ServeHTTP(w, r)
}

// Waits are what a client waited for, one after another.
type Waits struct {
	// Rounds counts the requests of the longest chain in which each began after the one before had ended.
	Rounds         int
	GitConnections int
}

// Take gives the waits since it was last called.
func (l *Link) Take() Waits {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	waits := Waits{Rounds: l.answered, GitConnections: l.connections}
	l.answered = 0
	l.connections = 0
	return waits
}
