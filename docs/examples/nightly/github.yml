# .github/workflows/riffle.yml. OWNER and COMMIT say which riffle to use.
on:
  schedule: [{ cron: "17 2 * * *" }]
  workflow_dispatch:
jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy: { fail-fast: false, matrix: { shard: [1, 2] } }
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - run: cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build build
      - uses: OWNER/riffle/.github/actions/nightly@COMMIT
  report:
    needs: shard
    if: always()
    runs-on: ubuntu-24.04
    steps:
      - uses: OWNER/riffle/.github/actions/nightly@COMMIT
        with: { step: report }
