set(readers known.c lines.c plan.c sha1.c)
rf_add_library(riffle_nightly LINK riffle_supervisor m SOURCES
  ${readers} canaries.c corpus.c inputs.c night.c process.c replay_words.c turns.c)

add_executable(riffle-canary canary_main.c)
rf_configure(riffle-canary)
target_link_libraries(riffle-canary PRIVATE Threads::Threads)
set_target_properties(riffle-canary PROPERTIES OUTPUT_NAME canary
                      RUNTIME_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/lib/riffle)
add_dependencies(riffle_nightly riffle-canary)

rf_add_unit_test(plan LINK riffle_supervisor SOURCES ${readers} plan_test.c)
