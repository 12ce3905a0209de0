rf_add_target(family FIXTURE SUMMARY "processes that linger" SOURCES family.c DEFINES AS_TARGET)
add_executable(program-family family.c)
rf_configure(program-family TEST)
target_link_libraries(program-family PRIVATE Threads::Threads)
set_target_properties(program-family PROPERTIES OUTPUT_NAME family
                      RUNTIME_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/fixtures/programs)
