# The half of riffle_discover_tests that CTest runs as it starts. So a new test or a newly committed
# case needs no new configuration.

cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

# These are called where the arg_ variables are rf_add_discovered_tests's.
function(rf_set_discovered_properties name)
  set_tests_properties("${name}" PROPERTIES WORKING_DIRECTORY "${arg_FOLDER}" LABELS riffle
                       SKIP_REGULAR_EXPRESSION "riffle: could not judge: every test was skipped"
                       ${arg_PROPERTIES})
endfunction()

# The suite may need them in order to list its tests.
function(rf_environment_of_tests variable)
  list(FIND arg_PROPERTIES ENVIRONMENT at)
  set(${variable} "" PARENT_SCOPE)
  if(at GREATER -1)
    math(EXPR at "${at} + 1")
    list(GET arg_PROPERTIES ${at} settings)
    set(${variable} "${settings}" PARENT_SCOPE)
  endif()
endfunction()

# Names are read as JSON, since a CMake list cannot hold a semicolon or a lone bracket.
function(rf_add_searches)
  rf_environment_of_tests(settings)
  execute_process(COMMAND env ${settings} "${arg_RIFFLE}" test --list --json ${arg_OPTIONS}
                          ${arg_CHOICE} -- ${arg_SUITE}
                  WORKING_DIRECTORY "${arg_FOLDER}" OUTPUT_VARIABLE lines ERROR_QUIET
                  RESULT_VARIABLE status)
  if(NOT status EQUAL 0 OR lines STREQUAL "")
    # This one fails, and says why.
    add_test("${arg_PREFIX}${arg_NAME}_NOT_LISTED" "${arg_RIFFLE}" test --out "${arg_OUT}"
             ${arg_OPTIONS} ${arg_CHOICE} -- ${arg_SUITE})
    rf_set_discovered_properties("${arg_PREFIX}${arg_NAME}_NOT_LISTED")
    return()
  endif()
  string(REPLACE ";" "\\u003b" lines "${lines}")
  string(REPLACE "[" "\\u005b" lines "${lines}")
  string(REPLACE "]" "\\u005d" lines "${lines}")
  string(REGEX MATCHALL "[^\n]+" lines "${lines}")
  foreach(line IN LISTS lines)
    string(JSON name GET "${line}" target)
    add_test("${arg_PREFIX}${name}" "${arg_RIFFLE}" test --out "${arg_OUT}" ${arg_OPTIONS}
             "--filter=${name}" -- ${arg_SUITE})
    rf_set_discovered_properties("${arg_PREFIX}${name}")
  endforeach()
endfunction()

function(rf_add_replays)
  file(GLOB_RECURSE cases RELATIVE "${arg_CASES}" "${arg_CASES}/*.case")
  list(FILTER cases EXCLUDE REGEX "\\.original\\.case$")
  foreach(case IN LISTS cases)
    add_test("${arg_PREFIX}replay.${arg_NAME}/${case}" "${arg_RIFFLE}" replay --out "${arg_OUT}"
             "${arg_CASES}/${case}" -- ${arg_SUITE})
    rf_set_discovered_properties("${arg_PREFIX}replay.${arg_NAME}/${case}")
  endforeach()
endfunction()

function(rf_add_discovered_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;RIFFLE;CASES;PREFIX;FOLDER;OUT"
                        "SUITE;OPTIONS;CHOICE;PROPERTIES")
  rf_add_searches()
  rf_add_replays()
endfunction()

cmake_policy(POP)
