#!/usr/bin/env bash
# Builds testlore from the action's own source, as `make` does. Windows runners may lack make.
set -euo pipefail
cd "$GITHUB_ACTION_PATH"

binary="$RUNNER_TEMP/testlore-bin/testlore"
if [[ $RUNNER_OS == Windows ]]; then binary+=.exe; fi

case $1 in
describe)
  digest=$(find go.mod go.sum app gen static wasm \( -name node_modules -o -name built \) -prune -o -type f -print0 |
    LC_ALL=C sort -z | xargs -0 git hash-object -- | git hash-object --stdin)
  {
    echo "binary=$binary"
    echo "key=testlore-$RUNNER_OS-$RUNNER_ARCH-$digest"
    if command -v go >/dev/null; then echo has-go=true; else echo has-go=false; fi
  } >>"$GITHUB_OUTPUT"
  ;;
build)
  # The job's own Go settings are for its own code.
  export GOTOOLCHAIN=auto GOWORK=off GOFLAGS=-buildvcs=false GOOS='' GOARCH='' CGO_ENABLED=0
  go run -trimpath ./gen/internal/buildviewer static/built
  go build -trimpath -ldflags='-s -w' -o "$binary" ./gen/cmd/testlore
  ;;
esac
