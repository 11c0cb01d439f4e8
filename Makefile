# Needs Go, Node.js with npm, and make.

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
GO_BUILD := -trimpath -ldflags='-s -w -X github.com/testlore/testlore/gen/cli.Version=$(VERSION)'
# The packages with code for the browser alone. The tests of the others use the generator, which is not built for it.
BROWSER_PACKAGES := ./app/ui/live/... ./wasm/...

export CGO_ENABLED ?= 0

.PHONY: build viewer demo test lint bench install dist clean

# bin/testlore, with the viewer embedded.
build: viewer
	go build $(GO_BUILD) -o bin/ ./gen/cmd/testlore

# Only the viewer. After this, plain `go build` and `go test` embed it too.
viewer:
	go run -trimpath ./gen/internal/buildviewer static/built

demo: build
	bin/testlore demo

# ARGS goes to go test, as in: make test ARGS='-run Branch -v'
test: build gen/internal/e2e/node_modules/.package-lock.json
	go run -trimpath ./gen/internal/getbrowser
	go test -count=1 -timeout=40m $(ARGS) ./...

# Needs golangci-lint 2.
lint: static/node_modules/.package-lock.json
	go vet ./...
	GOOS=js GOARCH=wasm go vet $(BROWSER_PACKAGES)
	golangci-lint run ./...
	GOOS=js GOARCH=wasm golangci-lint run $(BROWSER_PACKAGES)
	static/node_modules/.bin/tsc --project static

bench: build
	go run ./gen/internal/bench $(ARGS)

# Into Go's bin folder or, with PREFIX=/usr/local, into /usr/local/bin.
install: viewer
	$(if $(PREFIX),GOBIN="$(abspath $(DESTDIR)$(PREFIX))/bin") go install $(GO_BUILD) ./gen/cmd/testlore

# Archives, npm packages and wheels in dist/, for every platform or for TARGETS='linux/amd64 darwin/arm64'.
dist: viewer
	go run -trimpath ./gen/internal/dist -version '$(VERSION)' $(TARGETS)

clean:
	rm -rf bin dist static/built/* static/node_modules gen/internal/e2e/node_modules

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm ci --ignore-scripts --no-audit --no-fund
