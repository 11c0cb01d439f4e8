package store_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/testlore/testlore/gen/internal/storetest"
	"github.com/testlore/testlore/gen/store"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func withUser(address, user string) string { return strings.Replace(address, "://", "://"+user+"@", 1) }

func TestWebRetriesAndAsksForAFreshManifest(t *testing.T) {
	var requests atomic.Int32
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch requests.Add(1) {
		case 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 2:
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "cut short")
		default:
			_, password, _ := r.BasicAuth()
			_, _ = io.WriteString(w, strings.Join([]string{r.URL.String(), r.Header.Get("Cache-Control"), password}, " "))
		}
	})
	state := open(t, connect(t, withUser(address, "u:pw")+"/site/index.html?key=1#/runs", nil), store.ForReading)
	equal(t, "the request", string(state.Manifest()), "/site/manifest.json?key=1 no-cache pw")
}

func TestWebExplainsFailuresWithoutCredentials(t *testing.T) {
	for advice, handler := range map[string]http.HandlerFunc{
		"user:password@": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"needs a login": func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, "<!DOCTYPE html><title>Sign in")
		},
		"EOF": func(http.ResponseWriter, *http.Request) { storetest.HangUp() },
	} {
		_, err := connect(t, withUser(serve(t, handler), "s3cret")+"/?key=s3cret", nil).Open(t.Context(), store.ForReading)
		wantError(t, err, advice)
		if strings.Contains(err.Error(), "s3cret") {
			t.Errorf("the error shows a secret: %v", err)
		}
	}
}
