# riffle's own tests.

if(RIFFLE_TESTER AND RIFFLE_TESTS)
  enable_testing()
  rf_find_library(criterion criterion/criterion.h criterion)
endif()

# A check that cannot run here. It is reported as skipped, and fails where CI is set.
function(rf_add_skipped_test name reason)
  add_test(NAME ${name} COMMAND sh -c "echo 'skipped: ${reason}'; test -z \"$CI\" && exit 77")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# rf_add_unit_test(NAME SOURCES ... [USES variants...] [LINK ...] [SCHEDULER] [UNLISTED])
# Criterion under ASan and UBSan; it aborts under TSan. UNLISTED builds it for another test to run.
function(rf_add_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SCHEDULER;UNLISTED" "" "SOURCES;USES;LINK")
  if(NOT RIFFLE_TESTER OR NOT RIFFLE_TESTS)
    return()
  endif()
  if(NOT TARGET rf::criterion OR NOT "address" IN_LIST RIFFLE_SANITIZERS)
    rf_add_skipped_test(unit-${name} "Criterion or the address build is missing")
    return()
  endif()
  set(binary unit-${name})
  add_executable(${binary} ${arg_SOURCES})
  rf_configure(${binary} TEST)
  target_compile_options(${binary} PRIVATE -O0 -fsanitize=address,undefined -fno-sanitize-recover=all)
  rf_link_sanitizer(${binary} address)
  if(arg_SCHEDULER)
    rf_link_runtime(${binary} address riffle_testing)
  endif()
  list(TRANSFORM arg_USES APPEND -address)
  target_link_libraries(${binary} PRIVATE ${arg_USES} ${arg_LINK} riffle_unit_main rf::criterion)
  target_link_options(${binary} PRIVATE LINKER:--wrap=criterion_internal_test_main)
  set_target_properties(${binary} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/unit)
  if(NOT arg_UNLISTED)
    add_test(NAME ${binary} COMMAND ${binary} --jobs 1)
    # Criterion exits 0 when it finds no test.
    set_tests_properties(${binary} PROPERTIES FAIL_REGULAR_EXPRESSION "Tested: 0 " TIMEOUT 900
                                              ENVIRONMENT CRITERION_VERBOSITY_LEVEL=2)
  endif()
endfunction()
