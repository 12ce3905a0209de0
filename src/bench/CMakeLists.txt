# In the order in which they run. NAME.c defines rf_NAME_section.
set(sections bugs aids deep arrow reorder steps fuzzing memory merge program xz scan explore)
set(libraries riffle_supervisor)
if(TARGET riffle_serve)
  list(APPEND sections fetch)
  list(APPEND libraries riffle_serve)
endif()

rf_write_list(sections.inc RF_SECTION ${sections})
list(TRANSFORM sections APPEND .c)
rf_add_library(riffle_bench SOURCES bench.c hunt.c ${sections} LINK ${libraries})
target_include_directories(riffle_bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# rf_add_bench_program(NAME SOURCES ... [LINK ...]): something that a section measures.
function(rf_add_bench_program name)
  rf_add_program(bench-${name} ${ARGN})
  set_target_properties(bench-${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY
                        ${RIFFLE_BINARY_DIR}/libexec/riffle-bench)
endfunction()

# rf_add_bench_target(NAME SOURCE [PREEMPT]): compiled as riffle_add_target compiles a user's test.
function(rf_add_bench_target name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg PREEMPT "" "")
  set(folder ${RIFFLE_BINARY_DIR}/libexec/riffle-bench/${name})
  foreach(sanitizer IN LISTS RIFFLE_SANITIZERS)
    rf_add_binary(${name}-${sanitizer} ${sanitizer} FOLDER ${folder} SOURCES ${source}
                  PREEMPT ${arg_PREEMPT})
    rf_configure(${name}-${sanitizer})
    rf_own_code_flags(flags ${sanitizer})
    target_compile_options(${name}-${sanitizer} PRIVATE ${flags})
    if(arg_PREEMPT)
      rf_compile_with_preemption(${name}-${sanitizer})
      rf_link_preemption(${name}-${sanitizer} ${sanitizer})
    endif()
    target_link_options(${name}-${sanitizer} PRIVATE "SHELL:${RIFFLE_TARGET_LINK_FLAGS}")
    install(TARGETS ${name}-${sanitizer} DESTINATION libexec/riffle-bench/${name} COMPONENT targets)
  endforeach()
  rf_describe_target(${name} FOLDER ${folder} CORPUS ${RIFFLE_SOURCE_DIR}/corpus/${name}
                     CHECKOUT ${RIFFLE_SOURCE_DIR} LINES "summary for riffle bench" fuzz "sanitizer none")
  install(FILES ${folder}/target.txt DESTINATION libexec/riffle-bench/${name} COMPONENT targets)
  add_dependencies(riffle-product target-${name})
endfunction()

if(RIFFLE_TARGETS)
  rf_add_bench_target(rounds programs/rounds.c)
  rf_add_bench_target(preempted-rounds programs/rounds.c PREEMPT)
  set(reorder ${RIFFLE_BINARY_DIR}/libexec/riffle-bench/reorder)
  add_custom_command(OUTPUT ${reorder} DEPENDS riffle programs/reorder.c
                     COMMAND ${CMAKE_COMMAND} -E make_directory ${RIFFLE_BINARY_DIR}/libexec/riffle-bench
                     COMMAND ${CMAKE_COMMAND} -E env RIFFLE_CC=${CMAKE_C_COMPILER} $<TARGET_FILE:riffle>
                             cc -O1 -g0 -pthread programs/reorder.c -o ${reorder}
                     WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
  add_custom_target(bench-reorder ALL DEPENDS ${reorder})
  add_dependencies(riffle-product bench-reorder)
  install(PROGRAMS ${reorder} DESTINATION libexec/riffle-bench COMPONENT targets)
  rf_add_bench_program(steps SOURCES programs/steps.c)
  rf_link_runtime(bench-steps none riffle_testing)
  rf_add_bench_program(steps-thread SOURCES programs/steps.c)
  target_compile_options(bench-steps-thread PRIVATE -fsanitize=thread)
  rf_link_sanitizer(bench-steps-thread thread)
  rf_link_runtime(bench-steps-thread thread riffle_testing)
  rf_add_bench_program(counter SOURCES programs/counter.c)
  add_library(bench-jitter MODULE programs/jitter.c)
  rf_configure(bench-jitter)
  set_target_properties(bench-jitter PROPERTIES OUTPUT_NAME jitter LIBRARY_OUTPUT_DIRECTORY
                        ${RIFFLE_BINARY_DIR}/libexec/riffle-bench)
  add_dependencies(riffle-product bench-jitter)
  set(script ${PROJECT_SOURCE_DIR}/docs/examples/program/scan.py)
  configure_file(${script} ${RIFFLE_BINARY_DIR}/libexec/riffle-bench/scan.py COPYONLY)
  install(FILES ${script} $<TARGET_FILE:bench-jitter> DESTINATION libexec/riffle-bench COMPONENT targets)
  rf_add_bench_program(merge SOURCES programs/merge.c LINK riffle_stream)
  if(TARGET riffle_stream_subjects-none)
    rf_add_bench_program(checked-merge SOURCES programs/checked_merge.c
                         LINK riffle_stream_subjects-none)
    rf_link_sanitizer(bench-checked-merge none)
    rf_link_runtime(bench-checked-merge none riffle_testing)
  endif()
  if(TARGET riffle_arrow)
    rf_add_bench_program(arrow-merge SOURCES programs/arrow_merge.cc LINK riffle_arrow)
    target_compile_options(bench-arrow-merge PRIVATE -DNDEBUG -g0)
  endif()
endif()
