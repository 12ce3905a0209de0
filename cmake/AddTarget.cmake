# riffle_add_target. docs/own-code.md is its reference.

include(${CMAKE_CURRENT_LIST_DIR}/Discover.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/OwnLibraries.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Probe.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/TargetFolder.cmake)

function(rf_require_toolchain)
  foreach(language CXX C)
    if(NOT CMAKE_${language}_COMPILER_LOADED)
      continue()
    endif()
    set(compiler ${CMAKE_${language}_COMPILER})
    if(NOT CMAKE_${language}_COMPILER_ID MATCHES "Clang")
      message(FATAL_ERROR "riffle_add_target needs clang 19 or later, and this project's ${language} "
                          "compiler is ${compiler} (${CMAKE_${language}_COMPILER_ID}). Configure a "
                          "new build folder with CC=clang-19 CXX=clang++-19.")
    endif()
    if(version AND NOT version VERSION_EQUAL CMAKE_${language}_COMPILER_VERSION)
      message(FATAL_ERROR "riffle_add_target needs one clang for C and C++, not ${compiler} and "
                          "${CMAKE_CXX_COMPILER}. Set both CC and CXX for a new build folder.")
    endif()
    set(version ${CMAKE_${language}_COMPILER_VERSION})
  endforeach()
  if(NOT TARGET riffle_fuzzer)
    message(FATAL_ERROR "This riffle was built without what a target links. riffle_add_target "
                        "needs one that was built with clang and RIFFLE_TESTER=ON.")
  endif()
  foreach(sanitizer IN LISTS RIFFLE_SANITIZERS)
    rf_probe_sanitizer(${compiler} ${sanitizer})
  endforeach()
endfunction()

function(rf_add_corpus_test name folder corpus)
  add_test(NAME replay-${name}
           COMMAND ${CMAKE_COMMAND} -DRIFFLE=$<TARGET_FILE:riffle::riffle> -DFOLDER=${folder}
                   -DCORPUS=${corpus} -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ReplayCorpus.cmake)
  set_tests_properties(replay-${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Nothing was tested: ")
  add_dependencies(target-${name} riffle::riffle)
  rf_enable_testing_from_top()
endfunction()

# Called where the arg_ variables are riffle_add_target's.
function(rf_check_arguments name)
  string(LENGTH "${name}" length)
  if(NOT name MATCHES "^[A-Za-z0-9][A-Za-z0-9_.-]*$" OR length GREATER 63)
    set(fault "a name has up to 63 letters, digits, '_', '.' and '-'")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    set(fault "unexpected \"${arg_UNPARSED_ARGUMENTS}\"")
  elseif(NOT arg_SOURCES)
    set(fault "SOURCES must name the file that defines rf_test")
  elseif("CORPUS" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    set(fault "CORPUS needs a folder")
  else()
    return()
  endif()
  message(FATAL_ERROR "riffle_add_target(${name}): ${fault}. Usage: riffle_add_target(NAME SOURCES "
                      "file... [LIBRARIES library...] [CORPUS folder] [PREEMPT])")
endfunction()

function(riffle_add_target name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "PREEMPT" "CORPUS" "SOURCES;LIBRARIES")
  rf_check_arguments("${name}")
  rf_require_toolchain()
  if(NOT DEFINED arg_CORPUS)
    set(arg_CORPUS corpus/${name})
  endif()
  get_filename_component(corpus ${arg_CORPUS} ABSOLUTE)
  set(folder ${CMAKE_BINARY_DIR}/riffle/${name})

  foreach(sanitizer IN LISTS RIFFLE_SANITIZERS)
    set(binary ${name}-${sanitizer})
    rf_add_binary(${binary} ${sanitizer} FOLDER ${folder} PREEMPT ${arg_PREEMPT}
                  SOURCES ${arg_SOURCES})
    rf_configure_own(${binary} ${sanitizer} ${arg_PREEMPT})
    target_link_options(${binary} PRIVATE -fsanitize=fuzzer)
    # By the end of this directory, the libraries have all their sources and settings.
    rf_defer(${CMAKE_CURRENT_SOURCE_DIR} rf_link_own_libraries ${binary} ${sanitizer} ${arg_PREEMPT}
             ${arg_LIBRARIES} riffle_check_arrow-${sanitizer} riffle_check_stream-${sanitizer}
             riffle_check_download-${sanitizer})
  endforeach()

  set(defaults ${RIFFLE_SANITIZERS})
  if(NOT defaults STREQUAL "none")
    list(REMOVE_ITEM defaults none)
  endif()
  list(TRANSFORM defaults PREPEND "sanitizer ")
  file(RELATIVE_PATH home ${CMAKE_SOURCE_DIR} ${CMAKE_CURRENT_LIST_FILE})
  rf_describe_target(${name} FOLDER ${folder} CORPUS ${corpus} CHECKOUT ${CMAKE_CURRENT_SOURCE_DIR}
                     LINES "summary from ${home}" fuzz stress ${defaults})
  rf_add_corpus_test(${name} ${folder} ${corpus})
endfunction()
