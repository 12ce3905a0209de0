set(RIFFLE_SANITIZERS none)
find_program(RIFFLE_PYTHON python3)
if(NOT RIFFLE_PYTHON OR NOT RIFFLE_TESTER OR NOT TARGET future-atomics-none)
  return()
endif()

set(programs ${CMAKE_CURRENT_BINARY_DIR}/litmus_programs.c)
add_custom_command(OUTPUT ${programs} DEPENDS litmus.py axioms.py VERBATIM
                   COMMAND ${RIFFLE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/litmus.py ${programs})
set_source_files_properties(${programs} PROPERTIES COMPILE_OPTIONS "-w;-I${CMAKE_CURRENT_SOURCE_DIR}")
add_library(litmus-runner OBJECT litmus_runner.c)
rf_configure(litmus-runner TEST)
rf_add_target(litmus FIXTURE PREEMPT SUMMARY "generated litmus programs" SOURCES ${programs}
              LINK litmus-runner SANITIZERS none)

get_target_property(sources future-atomics-none SOURCES)
rf_add_target(future-relaxed FIXTURE PREEMPT SUMMARY "future-atomics, with no store a release"
              SOURCES ${sources} SANITIZERS none)
target_compile_options(future-relaxed-none PRIVATE -w -U__ATOMIC_RELEASE -D__ATOMIC_RELEASE=0)
