# Builds the library for each platform, and packs all three into one zip.
name: Package

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  BIN: godot-project/addons/quarry/bin

defaults:
  run:
    shell: bash

jobs:
  windows:
    runs-on: windows-latest
    env:
      # Players then need no Visual C++ runtime.
      RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: cargo xtask build
      - uses: actions/upload-artifact@v4
        with:
          name: library-windows
          path: ${{ env.BIN }}/quarry.dll
          if-no-files-found: error

  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - name: Build one library for both processors
        run: |
          for target in aarch64-apple-darwin x86_64-apple-darwin; do
            rustup target add "$target"
            cargo build --release --package quarry-godot --target "$target"
          done
          lipo -create -output libquarry.dylib target/*-apple-darwin/release/libquarry.dylib
          codesign --force --sign - libquarry.dylib
      - uses: actions/upload-artifact@v4
        with:
          name: library-macos
          path: libquarry.dylib
          if-no-files-found: error

  linux-and-zip:
    needs: [windows, macos]
    # A library loads only where glibc is as new as where it was built.
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - uses: actions/download-artifact@v4
        with:
          pattern: library-*
          merge-multiple: true
          path: ${{ env.BIN }}
      - run: cargo xtask package --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: quarry
          path: dist/quarry.zip
          if-no-files-found: error
