# Runs the tests on each system, builds the package, and attaches it to the release of a tag.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  checks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - run: rustup default 1.95.0
      - name: Fetch the template for the exported game
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd "$RUNNER_TEMP"
          gh release download 4.6.3-stable --repo godotengine/godot --pattern Godot_v4.6.3-stable_export_templates.tpz --output templates.zip
          unzip -j templates.zip templates/linux_release.x86_64
          echo "GODOT_TEMPLATE=$PWD/linux_release.x86_64" >> "$GITHUB_ENV"
      - run: .ci/run

  package:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - run: rustup default 1.95.0
      - run: cargo xtask package --all-platforms --out dist
      - uses: actions/upload-artifact@v6
        with:
          name: quarry
          path: dist/quarry.zip
          if-no-files-found: error

  # The smoke test loads the very library that is released.
  systems:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, windows-2025, macos-26, macos-26-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup default 1.95.0
      - uses: actions/download-artifact@v7
        with:
          name: quarry
          path: dist
      - run: cargo xtask test smoke --zip dist/quarry.zip
      - run: cargo xtask test rust
      - if: runner.os == 'Windows'
        run: cargo xtask test engine

  android:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - run: rustup default 1.95.0 && rustup target add aarch64-linux-android
      - name: Build for Android 7 and later, with pages of 16 kB
        run: |
          tools="$ANDROID_NDK_HOME/toolchains/llvm/prebuilt/linux-x86_64/bin"
          export CC_aarch64_linux_android="$tools/aarch64-linux-android24-clang"
          export AR_aarch64_linux_android="$tools/llvm-ar"
          export CARGO_TARGET_AARCH64_LINUX_ANDROID_LINKER="$CC_aarch64_linux_android"
          export CARGO_TARGET_AARCH64_LINUX_ANDROID_RUSTFLAGS="-Clink-arg=-Wl,-z,max-page-size=16384"
          cargo build --release --package quarry-godot --target aarch64-linux-android
          cp target/aarch64-linux-android/release/libquarry.so libquarry.android.so
      - uses: actions/upload-artifact@v6
        with:
          name: android
          path: libquarry.android.so
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [checks, systems]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: quarry
      - run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --generate-notes
          gh release upload "$GITHUB_REF_NAME" quarry.zip --clobber
