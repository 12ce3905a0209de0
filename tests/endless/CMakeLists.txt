rf_add_target(loops FIXTURE SUMMARY "long jobs and livelocks, chosen by $LOOP" SOURCES loops.c DEFINES AS_TARGET)
add_executable(program-loops loops.c)
rf_configure(program-loops TEST)
target_link_libraries(program-loops PRIVATE Threads::Threads)
set_target_properties(program-loops PROPERTIES OUTPUT_NAME loops
                      RUNTIME_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/fixtures/programs)
