name: Pull request

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        script: [test, fuzz]
    steps:
      - uses: actions/checkout@v4
      # ci/test takes some linters from conda-forge.
      - if: matrix.script == 'test'
        run: echo "$CONDA/condabin" >>"$GITHUB_PATH"
      - run: ci/${{ matrix.script }}
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: cases-${{ matrix.script }}
          path: out/**/*.case
          if-no-files-found: ignore

  clusterfuzzlite:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      actions: read
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c
          sanitizer: address
          github-token: ${{ github.token }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          mode: code-change
          fuzz-seconds: 300
          sanitizer: address
          github-token: ${{ github.token }}
