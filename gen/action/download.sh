#!/usr/bin/env bash
# At a release tag, downloads that release's binary and checks its sum. Otherwise it gives no output, and the action builds.
set -euo pipefail

[[ $ACTION_REF =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9a-z.]+)?$ ]] || exit 0

case $RUNNER_OS in
Linux) system=linux extension=tar.gz binary=testlore ;;
macOS) system=darwin extension=tar.gz binary=testlore ;;
Windows) system=windows extension=zip binary=testlore.exe ;;
*) exit 0 ;;
esac
case $RUNNER_ARCH in
X64) processor=amd64 ;;
ARM64) processor=arm64 ;;
*) exit 0 ;;
esac

stem="testlore-$ACTION_REF-$system-$processor"
archive="$stem.$extension"
folder=$(mktemp -d "$RUNNER_TEMP/testlore-release-XXXXXXXX")
cd "$folder"

for name in SHA256SUMS "$archive"; do
  if ! curl --fail --silent --show-error --location --retry 3 --max-time 300 --output "$name" \
    "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF/$name"; then
    echo "::notice title=testlore::$name of $ACTION_REF could not be downloaded, so the action builds that version."
    exit 0
  fi
done

if command -v sha256sum >/dev/null; then sum=$(sha256sum <"$archive"); else sum=$(shasum -a 256 <"$archive"); fi
if ! grep -Fxq "${sum%% *}  $archive" SHA256SUMS; then
  echo "::error title=testlore::$archive does not have the sum that SHA256SUMS gives, and was not run."
  exit 1
fi

if [[ $extension == zip ]]; then unzip -q "$archive"; else tar -xzf "$archive"; fi
echo "binary=$folder/$stem/$binary" >>"$GITHUB_OUTPUT"
