package store

import (
	"path"
	"strings"
)

// isImmutable reports whether a name always has the same content. Only the manifest and the pages, at the top, change.
func isImmutable(name string) bool { return strings.Contains(name, "/") }

// CacheControl is the Cache-Control header to serve a file of a site with.
func CacheControl(name string) string {
	if isImmutable(name) {
		// Not "public", which would let a shared cache keep a site that is behind a login.
		return "max-age=31536000, immutable"
	}
	return "no-cache"
}

// ContentType is the Content-Type header to serve a file of a site with.
// Package mime is no use here: its answers depend on the machine.
func ContentType(name string) string {
	switch path.Ext(name) {
	case ".html":
		return "text/html; charset=utf-8"
	case ".js":
		return "text/javascript; charset=utf-8"
	case ".css":
		return "text/css; charset=utf-8"
	case ".json":
		return "application/json"
	case ".svg":
		return "image/svg+xml"
	case ".parquet":
		return "application/vnd.apache.parquet"
	case ".txt":
		return "text/plain; charset=utf-8"
	case ".png", ".jpeg", ".gif", ".webp":
		return "image/" + path.Ext(name)[1:]
	case ".webm", ".mp4":
		return "video/" + path.Ext(name)[1:]
	case ".zip":
		return "application/zip"
	case ".gz":
		return "application/gzip" // and no Content-Encoding: the page inflates it
	}
	return "application/octet-stream"
}
