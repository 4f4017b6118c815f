name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup component add clippy rustfmt
      - run: bash .ci/run

  archive:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # An archive needs a glibc at least as new as the one that it was built with.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Put both targets' runtimes in the archive
        run: rustup target add x86_64-unknown-linux-gnu aarch64-unknown-linux-gnu
      - name: Build the archive and try it
        run: bash .ci/installs archive
      - uses: actions/upload-artifact@v4
        with:
          name: weft-${{ runner.arch }}
          path: target/dist/*.tar.gz
          if-no-files-found: error
