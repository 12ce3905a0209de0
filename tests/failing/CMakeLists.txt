# Subjects that mishandle a failed call, each with a twin that does not.
add_executable(program-failing failing.c)
add_executable(program-failing-cxx failing.cc)
add_executable(program-printing printing.cc)
foreach(name failing failing-cxx printing)
  rf_configure(program-${name} TEST)
  target_compile_options(program-${name} PRIVATE -O0 -UNDEBUG -U_FORTIFY_SOURCE)
  target_link_libraries(program-${name} PRIVATE Threads::Threads)
  set_target_properties(program-${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/fixtures/programs)
endforeach()

rf_add_target(failing FIXTURE SUMMARY "a test whose calls may fail" SOURCES failing.cc
              DEFINES AS_TARGET)
