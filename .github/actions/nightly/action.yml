name: riffle nightly
description: Runs one shard of a riffle plan, or merges the shards into the night's report.

inputs:
  step:
    description: '"shard" in each job of the matrix, and then "report" in one job that needs them.'
    default: shard
  shard:
    description: I/N, counted from 1. By default, this job's place in its matrix.
  plan:
    description: The plan.
    default: riffle.plan
  time:
    description: How long each shard runs, in place of the plan's time.
  also:
    description: A target, or a pattern of targets, to run as well. It is an error if none is built.
  riffle:
    description: The command. If there is none, this action's own riffle is built with the system's compiler.
    default: riffle

runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      env:
        STEP: ${{ inputs.step }}
        SHARD: ${{ inputs.shard }}
        JOB_INDEX: ${{ strategy.job-index }}
        JOB_TOTAL: ${{ strategy.job-total }}
        RIFFLE: ${{ inputs.riffle }}
      run: '"$GITHUB_ACTION_PATH/prepare"'

    - if: inputs.step == 'shard'
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: out/corpus
        key: riffle-corpus-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: riffle-corpus-
    - if: inputs.step == 'shard'
      shell: bash
      env:
        RIFFLE: ${{ inputs.riffle }}
        PLAN: ${{ inputs.plan }}
        SHARD: ${{ steps.prepare.outputs.shard }}
        TIME: ${{ inputs.time }}
        ALSO: ${{ inputs.also }}
      run: |
        exec "$RIFFLE" nightly --shard "$SHARD" --seed "$GITHUB_RUN_ID" \
          ${TIME:+--time "$TIME"} ${ALSO:+--also "$ALSO"} -- "$PLAN"
    - if: always() && inputs.step == 'shard' && steps.prepare.outcome == 'success'
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: riffle-shard-${{ steps.prepare.outputs.number }}
        path: out/nightly
        overwrite: true

    - if: inputs.step == 'report'
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        pattern: riffle-shard-*
        path: out/nightly
        merge-multiple: true
    - if: inputs.step == 'report'
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: out/report/report.json
        key: riffle-report-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: riffle-report-
    - id: report
      if: inputs.step == 'report'
      shell: bash
      env:
        RIFFLE: ${{ inputs.riffle }}
      run: |
        status=0
        "$RIFFLE" report out/nightly --corpus out/corpus || status=$?
        cat out/report/summary.md >>"$GITHUB_STEP_SUMMARY"
        echo "written=true" >>"$GITHUB_OUTPUT"
        exit "$status"
    # Unpacked into out/ of any checkout, it makes the report's commands work.
    - if: ${{ !cancelled() && steps.report.outputs.written }}
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: riffle-report
        overwrite: true
        path: |
          out/report
          out/nightly
          !out/nightly/*/*/corpus
    - if: ${{ !cancelled() && steps.report.outputs.written }}
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: out/report/report.json
        key: riffle-report-${{ github.run_id }}-${{ github.run_attempt }}
    # Each shard began by taking in the whole carried corpus, so what they bring back replaces it.
    - if: ${{ !cancelled() && steps.report.outputs.written && hashFiles('out/corpus/**') != '' }}
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: out/corpus
        key: riffle-corpus-${{ github.run_id }}-${{ github.run_attempt }}
