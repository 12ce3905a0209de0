# .gitlab-ci.yml, for a scheduled pipeline whose image has riffle and your build tools.
.riffle:
  rules: [{ if: $CI_PIPELINE_SOURCE == "schedule" }]
riffle-shard:
  extends: .riffle
  parallel: 2
  timeout: 3h
  script:
    - cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build build
    - riffle nightly --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --seed "$CI_PIPELINE_ID"
  cache: { key: riffle-corpus, paths: [out/corpus], policy: pull }
  artifacts: { when: always, paths: [out/nightly] }
riffle-report:
  extends: .riffle
  needs: [riffle-shard]
  when: always
  script: [riffle report out/nightly --corpus out/corpus]
  cache:
    - { key: riffle-corpus, paths: [out/corpus], policy: push, when: always }
    - { key: riffle-report, paths: [out/report/report.json], when: always }
  artifacts: { when: always, paths: [out/report, out/nightly], reports: { junit: out/report/junit.xml } }
