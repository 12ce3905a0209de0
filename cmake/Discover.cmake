# riffle_discover_tests. docs/suites.md is its reference. It needs no particular compiler.

# ctest sees a test only if testing is enabled in its directory and in each one above.
function(rf_enable_testing_from_top)
  set(directory ${CMAKE_CURRENT_SOURCE_DIR})
  while(directory)
    cmake_language(DEFER DIRECTORY ${directory} CALL enable_testing)
    get_directory_property(directory DIRECTORY ${directory} PARENT_DIRECTORY)
  endwhile()
endfunction()

# Each as a bracket argument, so that the script that CTest reads takes it as it is.
function(rf_quote_words variable)
  set(text "")
  foreach(word IN LISTS ARGN)
    string(APPEND text " [====[${word}]====]")
  endforeach()
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# Called where the arg_ variables are riffle_discover_tests's.
function(rf_check_discovery target)
  if(TARGET ${target})
    get_target_property(type ${target} TYPE)
  endif()
  if(NOT type STREQUAL "EXECUTABLE")
    set(fault "that is no executable target")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    set(fault "unexpected \"${arg_UNPARSED_ARGUMENTS}\"")
  elseif(DEFINED arg_KEYWORDS_MISSING_VALUES)
    set(fault "${arg_KEYWORDS_MISSING_VALUES} needs a value")
  elseif(DEFINED arg_RUNS AND NOT arg_RUNS MATCHES "^[1-9][0-9]*$")
    set(fault "RUNS takes a whole number from 1, not \"${arg_RUNS}\"")
  elseif(arg_OPTIONS MATCHES "(^|;)--(filter|exclude|shard)")
    set(fault "choose tests with FILTER and EXCLUDE, and not in OPTIONS")
  elseif(NOT TARGET riffle::riffle)
    set(fault "this riffle was built without its command")
  else()
    return()
  endif()
  message(FATAL_ERROR "riffle_discover_tests(${target}): ${fault}. Usage: riffle_discover_tests("
                      "TARGET [RUNS n] [CASES folder] [TEST_PREFIX text] [WORKING_DIRECTORY folder] "
                      "[FILTER pattern...] [EXCLUDE pattern...] [EXTRA_ARGS word...] "
                      "[OPTIONS word...] [PROPERTIES name value...])")
endfunction()

# A generator with several configurations has a script for each, and ctest -C picks one.
function(rf_include_in_ctest stem content)
  get_property(has_several GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(has_several)
    file(GENERATE OUTPUT ${stem}-$<CONFIG>.cmake CONTENT "${content}")
    file(WRITE ${stem}.cmake "include(\"${stem}-\${CTEST_CONFIGURATION_TYPE}.cmake\" OPTIONAL)\n")
  else()
    file(GENERATE OUTPUT ${stem}.cmake CONTENT "${content}")
  endif()
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${stem}.cmake)
  rf_enable_testing_from_top()
endfunction()

function(riffle_discover_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RUNS;CASES;TEST_PREFIX;WORKING_DIRECTORY"
                        "FILTER;EXCLUDE;EXTRA_ARGS;OPTIONS;PROPERTIES")
  rf_check_discovery("${target}")
  foreach(default "RUNS;1000" "CASES;corpus/${target}" "TEST_PREFIX;riffle." "WORKING_DIRECTORY;.")
    list(POP_FRONT default keyword)
    if(NOT DEFINED arg_${keyword})
      set(arg_${keyword} "${default}")
    endif()
  endforeach()
  get_filename_component(cases "${arg_CASES}" ABSOLUTE)
  get_filename_component(folder "${arg_WORKING_DIRECTORY}" ABSOLUTE
                         BASE_DIR ${CMAKE_CURRENT_BINARY_DIR})
  get_target_property(is_imported riffle::riffle IMPORTED)
  get_target_property(is_prebuilt ${target} IMPORTED)
  if(NOT is_imported AND NOT is_prebuilt)
    add_dependencies(${target} riffle::riffle)
  endif()

  list(TRANSFORM arg_FILTER PREPEND --filter=)
  list(TRANSFORM arg_EXCLUDE PREPEND --exclude=)
  rf_quote_words(words NAME ${target} RIFFLE $<TARGET_FILE:riffle::riffle> CASES "${cases}"
                 PREFIX "${arg_TEST_PREFIX}" FOLDER "${folder}"
                 OUT "${CMAKE_BINARY_DIR}/riffle-out/${target}"
                 SUITE $<TARGET_FILE:${target}> ${arg_EXTRA_ARGS}
                 OPTIONS --runs ${arg_RUNS} --seed 1 ${arg_OPTIONS} CHOICE ${arg_FILTER} ${arg_EXCLUDE})
  # A value such as ENVIRONMENT's is itself a list, which must stay one word.
  set(properties "")
  foreach(word IN LISTS arg_PROPERTIES)
    string(APPEND properties " [====[${word}]====]")
  endforeach()
  string(SHA1 call "${ARGV}")
  string(SUBSTRING ${call} 0 8 call)
  rf_include_in_ctest(${CMAKE_CURRENT_BINARY_DIR}/riffle-${target}-${call}
    "include([====[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/DiscoverInCTest.cmake]====])
rf_add_discovered_tests(${words} PROPERTIES ${properties})\n")
endfunction()
