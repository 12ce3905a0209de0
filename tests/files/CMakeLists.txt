add_executable(program-files files.c)
rf_configure(program-files TEST)
target_compile_options(program-files PRIVATE -UNDEBUG)
target_link_libraries(program-files PRIVATE Threads::Threads)
set_target_properties(program-files PROPERTIES OUTPUT_NAME files
                      RUNTIME_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/fixtures/programs)
