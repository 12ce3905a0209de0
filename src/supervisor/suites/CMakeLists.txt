# `riffle test`. suite.h maps it.
rf_add_library(riffle_suites LINK riffle_supervisor SOURCES
  cmake_regex.c ctest.c ctest_environment.c discover.c fixtures.c junit.c lane.c lanes.c listing.c
  native.c pace.c rows.c selection.c suite.c vet.c)

set(protocol ${RIFFLE_SOURCE_DIR}/src/protocol)
rf_add_unit_test(suites LINK riffle_suites SOURCES suites_test.c cmake_regex.c ctest_environment.c
                 listing.c pace.c selection.c suite.c ${protocol}/test.c ${protocol}/test_verdict.c)
