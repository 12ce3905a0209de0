# What `cmake --install` gives. The folders are fixed, since the command finds libexec/riffle and
# the package files find lib and include by relative paths: the prefix can be moved.

include(CMakePackageConfigHelpers)

set(package_dir lib/cmake/riffle)

# rf_install_pkg_config(NAME DESCRIPTION text [REQUIRES text] [CFLAGS ...] LIBS ...)
function(rf_install_pkg_config name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DESCRIPTION;REQUIRES" "CFLAGS;LIBS")
  list(JOIN arg_CFLAGS " " cflags)
  list(JOIN arg_LIBS " " libs)
  configure_file(cmake/riffle.pc.in pkgconfig/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/${name}.pc DESTINATION lib/pkgconfig)
endfunction()

function(rf_install_targets export)
  install(TARGETS ${ARGN} EXPORT ${export} RUNTIME DESTINATION bin ARCHIVE DESTINATION lib
          INCLUDES DESTINATION include)
  set_target_properties(${ARGN} PROPERTIES EXCLUDE_FROM_ALL OFF)
  add_dependencies(riffle-product ${ARGN})
endfunction()

function(rf_install_libraries)
  rf_install_targets(riffle-libraries riffle_stream riffle_chunk)
  rf_install_pkg_config(riffle-stream LIBS -lriffle_stream
                        DESCRIPTION "Futures, a thread pool and asynchronous generators")
  rf_install_pkg_config(riffle-chunk LIBS -lriffle_chunk DESCRIPTION "A parallel chunk downloader")
  if(TARGET riffle_http)
    rf_install_targets(riffle-http riffle_http)
    rf_install_pkg_config(riffle-http LIBS -lriffle_http REQUIRES "riffle-chunk libcurl liblz4 jansson"
                          DESCRIPTION "The chunk downloader's HTTP transport")
    install(EXPORT riffle-http NAMESPACE riffle:: DESTINATION ${package_dir})
  endif()
  install(EXPORT riffle-libraries NAMESPACE riffle:: DESTINATION ${package_dir})
endfunction()

# These keep their names from the build, so that riffle_add_target is the same under FetchContent.
function(rf_install_tester)
  set(all_libraries riffle_fuzzer riffle_races)
  foreach(sanitizer IN LISTS RIFFLE_SANITIZERS)
    rf_link_closure(libraries riffle_check_arrow-${sanitizer} riffle_check_download-${sanitizer}
                    riffle_stream-${sanitizer} riffle_chunk-${sanitizer})
    list(APPEND all_libraries ${libraries})
    list(TRANSFORM libraries PREPEND -l)
    rf_compile_flags(compile ${sanitizer})
    rf_own_code_flags(own ${sanitizer})
    rf_sanitizer_flag(sanitize ${sanitizer})
    rf_runtime_link_flags(link ${sanitizer})
    if(sanitizer STREQUAL "thread")
      rf_race_check_link_flags(wraps)
      list(APPEND link ${wraps} -Wl,--whole-archive,-lriffle_races,--no-whole-archive)
    endif()
    rf_install_pkg_config(riffle-${sanitizer} DESCRIPTION "The tester, for a target's ${sanitizer} build"
                          CFLAGS ${compile} ${own}
                          LIBS -fsanitize=fuzzer ${sanitize} -Wl,--build-id ${link}
                               -Wl,--whole-archive,-lriffle_fuzzer,--no-whole-archive ${libraries}
                               -lm -ldl)
  endforeach()
  list(REMOVE_DUPLICATES all_libraries)
  rf_install_targets(riffle-tester ${all_libraries})
endfunction()

# rf_install_printed(FILE WORD...): installs what `riffle WORD...` prints, as share/FILE.
function(rf_install_printed file)
  set(output ${PROJECT_BINARY_DIR}/share/${file})
  get_filename_component(folder ${file} DIRECTORY)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
  add_custom_command(OUTPUT ${output} DEPENDS riffle COMMAND riffle ${ARGN} > ${output} VERBATIM)
  set_property(TARGET riffle-manual APPEND PROPERTY SOURCES ${output})
  install(FILES ${output} DESTINATION share/${folder})
endfunction()

function(rf_install_command)
  rf_install_targets(riffle-libraries riffle)
  install(TARGETS riffle-preempt riffle-preempt-thread EXPORT riffle-tester DESTINATION lib/riffle)
  foreach(helper riffle-run riffle-new riffle-criterion riffle-canary)
    if(TARGET ${helper})
      install(TARGETS ${helper} DESTINATION lib/riffle)
    endif()
  endforeach()
  install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/riffle DESTINATION lib
          FILES_MATCHING PATTERN *.flags PATTERN *.h PATTERN *.symbols PATTERN *.py PATTERN __pycache__ EXCLUDE)
  install(EXPORT riffle-tester DESTINATION ${package_dir})
  if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    message(STATUS "No man page or shell completion: the riffle that prints them cannot run here")
    return()
  endif()
  add_custom_target(riffle-manual ALL)
  add_dependencies(riffle-product riffle-manual)
  rf_install_printed(man/man1/riffle.1 --manual)
  rf_install_printed(bash-completion/completions/riffle completion bash)
  rf_install_printed(zsh/site-functions/_riffle completion zsh)
  rf_install_printed(fish/vendor_completions.d/riffle.fish completion fish)
endfunction()

# Targets and planted bugs are nearly all of the size, so each is a component that can be left out.
function(rf_install_built_in_target name)
  get_target_property(corpus target-${name} RIFFLE_CORPUS)
  set(component targets)
  if(NOT corpus STREQUAL name)
    set(component bugs)
  endif()
  set(folder libexec/riffle/${name})
  list(TRANSFORM RIFFLE_SANITIZERS PREPEND ${name}- OUTPUT_VARIABLE binaries)
  install(TARGETS ${binaries} DESTINATION ${folder} COMPONENT ${component})
  set(link ${PROJECT_BINARY_DIR}/CMakeFiles/installed/${name}/corpus)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/CMakeFiles/installed/${name})
  file(CREATE_LINK ../../../share/riffle/corpus/${corpus} ${link} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${folder}/target.txt DESTINATION ${folder}
          COMPONENT ${component})
  if(EXISTS ${PROJECT_SOURCE_DIR}/corpus/${corpus})
    install(FILES ${link} DESTINATION ${folder} COMPONENT ${component})
  endif()
  if(EXISTS ${PROJECT_SOURCE_DIR}/corpus/${name})
    install(DIRECTORY corpus/${name} DESTINATION share/riffle/corpus COMPONENT ${component})
  endif()
endfunction()

if(RIFFLE_COMMAND)
  rf_install_command()
endif()
if(RIFFLE_TESTER)
  rf_install_tester()
endif()
rf_install_libraries()

# What is built on Arrow runs only beside that very Arrow, and is left out.
get_property(programs GLOBAL PROPERTY RIFFLE_PROGRAMS)
list(FILTER programs EXCLUDE REGEX "^riffle$|arrow")
foreach(program IN LISTS programs)
  get_target_property(folder ${program} RUNTIME_OUTPUT_DIRECTORY)
  file(RELATIVE_PATH folder ${PROJECT_BINARY_DIR} ${folder})
  if(folder STREQUAL "bin")
    install(TARGETS ${program} DESTINATION bin)
  else()
    install(TARGETS ${program} DESTINATION ${folder} COMPONENT targets)
  endif()
endforeach()

get_property(built_in GLOBAL PROPERTY RIFFLE_BUILT_IN_TARGETS)
list(FILTER built_in EXCLUDE REGEX "^arrow-")
foreach(name IN LISTS built_in)
  rf_install_built_in_target(${name})
endforeach()

configure_file(cmake/riffleConfig.cmake.in package/riffleConfig.cmake @ONLY)
write_basic_package_version_file(package/riffleConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
file(GLOB discovery cmake/Discover*.cmake)
install(FILES ${discovery} ${PROJECT_BINARY_DIR}/package/riffleConfig.cmake
              ${PROJECT_BINARY_DIR}/package/riffleConfigVersion.cmake
              cmake/AddTarget.cmake cmake/FindLibrary.cmake cmake/Instrument.cmake
              cmake/OwnLibraries.cmake cmake/Preempt.cmake cmake/Probe.cmake cmake/probe.c
              cmake/ReplayCorpus.cmake cmake/StampCommit.cmake cmake/TargetFolder.cmake
        DESTINATION ${package_dir})
install(DIRECTORY src/include/riffle DESTINATION include)
install(DIRECTORY docs/ DESTINATION share/doc/riffle PATTERN build EXCLUDE PATTERN out EXCLUDE)
install(FILES LICENSE DESTINATION share/doc/riffle RENAME copyright)

foreach(component riffle targets bugs)
  install(CODE "include([[${PROJECT_SOURCE_DIR}/cmake/ScrubPaths.cmake]])
                rf_scrub_paths([[${PROJECT_BINARY_DIR}]] [[${PROJECT_SOURCE_DIR}]])"
          COMPONENT ${component})
endforeach()
