if(NOT "thread" IN_LIST RIFFLE_SANITIZERS)
  return()
endif()
add_executable(program-generated generated.c)
rf_configure(program-generated TEST)
target_compile_options(program-generated PRIVATE -O1 -fsanitize=thread)
rf_link_sanitizer(program-generated thread)
rf_link_runtime(program-generated thread riffle_testing)
rf_link_race_check(program-generated)
set_target_properties(program-generated PROPERTIES OUTPUT_NAME generated
                      RUNTIME_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/fixtures/programs)

add_library(late-library SHARED library.c)
target_compile_options(late-library PRIVATE -fsanitize=thread)
set(RIFFLE_SANITIZERS thread)
rf_add_target(late FIXTURE SUMMARY "a late race" SOURCES late.c SANITIZERS thread)
rf_add_target(late-in-library FIXTURE SUMMARY "a late race in a shared library" SOURCES late.c
              SANITIZERS thread DEFINES WITH_LIBRARY LINK late-library)
