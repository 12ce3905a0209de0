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
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: out/corpus
          key: corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus-
      # The step's limit is under the job's six hours, which leaves time for the upload.
      - timeout-minutes: 340
        env:
          TIME: ${{ inputs.time || '2h' }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: ci/nightly --time "$TIME" --shard "$SHARD" --seed "$GITHUB_RUN_ID"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: out/nightly
          overwrite: true

  report:
    needs: shard
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: ci/setup
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: out/nightly
          merge-multiple: true
      - if: ${{ !cancelled() }}
        run: build/bin/riffle report out/nightly
      - if: ${{ !cancelled() }}
        run: cat out/report/summary.md >>"$GITHUB_STEP_SUMMARY"
      # Unpacked into out/ of any checkout, it makes the report's commands work.
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          overwrite: true
          path: |
            out/report
            out/nightly
            !out/nightly/*/*/corpus
      - if: ${{ !cancelled() }}
        uses: actions/cache/restore@v4
        with:
          path: out/corpus
          key: corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus-
      - if: ${{ !cancelled() }}
        id: merge
        run: ci/corpus merge --build build out/nightly
      - if: ${{ !cancelled() && steps.merge.outcome == 'success' }}
        uses: actions/cache/save@v4
        with:
          path: out/corpus
          key: corpus-${{ github.run_id }}-${{ github.run_attempt }}
