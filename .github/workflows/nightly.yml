name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      time:
        description: How long each shard runs
        default: 2h

permissions:
  contents: read

concurrency: nightly

jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      # Arrow comes from conda-forge.
      - run: echo "$CONDA/condabin" >>"$GITHUB_PATH"
      - run: ci/setup --arrow
      - run: ci/findings --prepare && ci/findings --plan >build/findings/nightly.plan
      # The step's limit is under the job's six hours, which leaves time for the upload.
      - uses: ./.github/actions/nightly
        timeout-minutes: 320
        with:
          riffle: build/bin/riffle
          plan: build/findings/nightly.plan
          time: ${{ inputs.time || '2h' }}
          also: arrow-*

  report:
    needs: shard
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - run: ci/setup --no-build && cmake --build build --target riffle
      - uses: ./.github/actions/nightly
        with:
          step: report
          riffle: build/bin/riffle
