# Whole programs whose verdicts are easy to get wrong. findings is built as users often do, with no -O.
foreach(source deadlines.cc findings.cc)
  get_filename_component(name ${source} NAME_WE)
  add_executable(program-${name} ${source})
  rf_configure(program-${name} TEST)
  target_compile_options(program-${name} PRIVATE -O0 -UNDEBUG)
  target_link_libraries(program-${name} PRIVATE Threads::Threads)
  set_target_properties(program-${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/fixtures/programs)
endforeach()

rf_add_target(impatient FIXTURE SUMMARY "a test with a deadline" SOURCES impatient.c)
