name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+", "v[0-9]+.[0-9]+.[0-9]+-*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: make dist VERSION="$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v7
        with:
          name: dist
          path: dist

  # The action downloads its binary from here.
  github:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: dist
      - run: |
          if [[ $GITHUB_REF_NAME == *-* ]]; then prerelease=true; else prerelease=false; fi
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$prerelease" \
            ./*.tar.gz ./*.zip SHA256SUMS npm/* wheels/*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

  # Each registry must first trust this workflow. Then set the repository variable PUBLISH_PACKAGES to true.
  registries:
    if: vars.PUBLISH_PACKAGES == 'true'
    needs: github
    runs-on: ubuntu-latest
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: dist
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: Publish the binaries to npm, and then the package that depends on them
        run: |
          if [[ $GITHUB_REF_NAME == *-* ]]; then tag=next; else tag=latest; fi
          for package in ./npm/testlore-[a-z]*.tgz ./npm/testlore-[0-9]*.tgz; do npm publish --tag "$tag" "$package"; done
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
