# Tests every push, builds and tests the addon on eight platforms, and publishes a tag such as v1.2.3.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: .ci/run --all

  addon:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: darwin-arm64, target: aarch64-apple-darwin, runner: macos-15 }
          - { platform: darwin-x64, target: x86_64-apple-darwin, runner: macos-15-intel }
          - { platform: win32-arm64-msvc, target: aarch64-pc-windows-msvc, runner: windows-11-arm }
          - { platform: win32-x64-msvc, target: x86_64-pc-windows-msvc, runner: windows-2025 }
          - { platform: linux-arm64-gnu, target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, glibc: "2.28" }
          - { platform: linux-x64-gnu, target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, glibc: "2.28" }
          - { platform: linux-arm64-musl, target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { platform: linux-x64-musl, target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
    env:
      TARGET: ${{ matrix.target }}
      GLIBC: ${{ matrix.glibc }}
      ADDON: honcho.${{ matrix.platform }}.node
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"

      # Zig links against musl, or against an older glibc than the runner's.
      - name: Build with Zig
        if: runner.os == 'Linux'
        run: |
          python3 -m venv "$RUNNER_TEMP/zig"
          "$RUNNER_TEMP/zig/bin/pip" install cargo-zigbuild
          PATH="$RUNNER_TEMP/zig/bin:$PATH" cargo zigbuild --locked --release --target "$TARGET${GLIBC:+.$GLIBC}"
      - name: Build
        if: runner.os != 'Linux'
        run: cargo build --locked --release --target "$TARGET"
      - name: Name the addon, and check that it leaves room for the rest of a 20 MB package
        run: |
          shopt -s nullglob
          cp "target/$TARGET/release/"*opencode_honcho_native*.{so,dylib,dll} "$ADDON"
          (($(wc -c <"$ADDON") < 18500000))

      - name: Test the addon
        if: ${{ !endsWith(matrix.platform, 'musl') }}
        run: node --test --test-concurrency=1 "__test__/addon/*.test.js"
      - name: Test the addon on Alpine
        if: endsWith(matrix.platform, 'musl')
        run: |
          docker run --rm --volume "$PWD:/plugin" --workdir /plugin node:22-alpine \
            sh -c 'apk add git libgcc libstdc++ tmux util-linux-misc && node --test --test-concurrency=1 "__test__/addon/*.test.js"'
      - name: Load the addon on the oldest glibc
        if: matrix.glibc
        run: docker run --rm --volume "$PWD:/plugin" node:20-buster-slim node /plugin/js/cli.js --version

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: ${{ env.ADDON }}
          if-no-files-found: error

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, addon]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    environment: npm
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - uses: actions/download-artifact@v5
        with:
          path: ${{ runner.temp }}/addons
          merge-multiple: true
      - name: Assemble the packages
        run: |
          test "$GITHUB_REF_NAME" = "v$(node --print 'require("./package.json").version')"
          node scripts/package.js --from "$RUNNER_TEMP/addons" >"$RUNNER_TEMP/packages"
      # The plugin goes last, so it never names a platform package that does not exist.
      - name: Publish
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry="$(npm config get registry)"
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          while read -r package; do
            id="$(jq --raw-output '.name + "@" + .version' "$package/package.json")"
            # A run that failed halfway can be repeated.
            if [[ -z "$(npm view "$id" version 2>/dev/null)" ]]; then
              npm publish "$package" --provenance --access public
            fi
          done <"$RUNNER_TEMP/packages"
