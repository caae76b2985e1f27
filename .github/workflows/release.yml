# A tag makes a release. A run by hand builds the same files and publishes nothing. See docs/releasing.md.
name: Release

on:
  push:
    tags: ["v[0-9]+.*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      AWS_LC_SYS_PREBUILT_NASM: "1" # Windows runners have no assembler
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Check that the tag is the crate's version
        if: github.event_name == 'push'
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml

      - name: Install the C compiler for musl
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools

      - name: Install Rust
        run: rustup default 1.95 && rustup target add "$TARGET"

      - name: Build, run the demo and write the man pages
        run: |
          cargo build --release --locked --target "$TARGET"
          .ci/demo "target/$TARGET/release/tfaudit"
          "target/$TARGET/release/tfaudit" man man

      - name: Make the archive and its checksum
        uses: taiki-e/upload-rust-binary-action@v1
        with:
          bin: tfaudit
          target: ${{ matrix.target }}
          archive: $bin-$target
          include: README.md,LICENSE-APACHE,LICENSE-MIT,completions,man
          tar: all # the action and cargo binstall take this on Windows too
          checksum: sha256
          dry-run: true # nothing is uploaded until every target has been built

      # A static binary runs under either C library, so one Linux wheel carries both tags.
      - name: Make the wheel
        env:
          TAGS: ${{ runner.os == 'Linux' && 'manylinux2014 musllinux_1_1' || 'pypi' }}
        run: |
          read -ra tags <<<"$TAGS"
          pipx run 'maturin>=1.9,<2' build --release --target "$TARGET" --out . --compatibility "${tags[@]}"

      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: tfaudit-*
          if-no-files-found: error

  release:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes tfaudit-*
        env:
          GH_TOKEN: ${{ github.token }}

  try-action:
    if: ${{ !github.event.repository.private }}
    needs: release
    strategy:
      matrix:
        runner: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./
        with:
          releases: ${{ github.server_url }}/${{ github.repository }}/releases/download
          args: fixtures/demo --replay fixtures/demo/live.json --fail-on never

  pypi:
    if: vars.PUBLISH_TO_PYPI == 'true'
    needs: release
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write # for trusted publishing
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - run: mkdir dist && mv ./*.whl dist
      - uses: pypa/gh-action-pypi-publish@release/v1
