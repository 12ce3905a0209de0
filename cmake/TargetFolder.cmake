# A target is a folder: a binary for each sanitizer, target.txt, and a link to its corpus. riffle's
# own targets and those of riffle_add_target are both made here.

include(${CMAKE_CURRENT_LIST_DIR}/Instrument.cmake)

# rf_add_binary(BINARY SANITIZER FOLDER dir SOURCES ... [KIND PARSER] [PREEMPT ON]): the caller links
# a fuzzing engine, and for PREEMPT its hooks, which take the place of the quick race check.
function(rf_add_binary binary sanitizer)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "FOLDER;PREEMPT" "SOURCES;KIND")
  add_executable(${binary} ${arg_SOURCES})
  rf_instrument(${binary} ${sanitizer} ${arg_KIND})
  rf_link_sanitizer(${binary} ${sanitizer})
  rf_link_runtime(${binary} ${sanitizer} riffle_fuzzer)
  if(sanitizer STREQUAL "thread" AND NOT arg_PREEMPT)
    rf_link_race_check(${binary})
  endif()
  # The generator expression keeps a multi-configuration generator from adding a subfolder.
  set_target_properties(${binary} PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${arg_FOLDER}>)
endfunction()

# rf_describe_target(NAME FOLDER dir CORPUS dir CHECKOUT dir LINES ...): adds `target-NAME`. It
# writes target.txt once the binaries are built, so that it names the commit they are from.
function(rf_describe_target name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER;CORPUS;CHECKOUT" "LINES")
  file(MAKE_DIRECTORY ${arg_FOLDER})
  file(CREATE_LINK ${arg_CORPUS} ${arg_FOLDER}/corpus SYMBOLIC)
  list(JOIN arg_LINES "\n" lines)
  set(template ${CMAKE_CURRENT_BINARY_DIR}/${name}.target.txt)
  file(CONFIGURE OUTPUT ${template} CONTENT "name ${name}\n${lines}\n" @ONLY)
  list(TRANSFORM RIFFLE_SANITIZERS PREPEND ${name}- OUTPUT_VARIABLE binaries)
  add_custom_command(OUTPUT ${arg_FOLDER}/target.txt
                     COMMAND ${CMAKE_COMMAND} -DTEMPLATE=${template} -DSOURCE_DIR=${arg_CHECKOUT}
                             -DOUTPUT=${arg_FOLDER}/target.txt
                             -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/StampCommit.cmake
                     DEPENDS ${template} ${binaries} COMMENT "Describing ${name}" VERBATIM)
  add_custom_target(target-${name} ALL DEPENDS ${arg_FOLDER}/target.txt)
endfunction()
