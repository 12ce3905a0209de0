# Decides whether this toolchain can build the tester (RIFFLE_TESTER), by trying it. The stream and
# chunk libraries build with any compiler.

include(CheckLinkerFlag)

if(NOT CMAKE_C_COMPILER_ID MATCHES "Clang")
  set(default OFF)
  message(WARNING "The tester needs clang 19 or later, so only the stream and chunk libraries will "
                  "be built. ci/setup installs clang.")
else()
  set(default ON)
endif()
option(RIFFLE_TESTER "Build the tester as well as the stream and chunk libraries" ${default})
if(NOT RIFFLE_TESTER)
  return()
endif()

rf_find_library(jansson jansson.h jansson)
if(NOT TARGET rf::jansson)
  message(FATAL_ERROR "The tester needs Jansson (Debian: libjansson-dev). ci/setup installs it.")
endif()

# Some clangs report races on libFuzzer's own counters, and some cannot start on some kernels.
function(rf_probe_sanitizer sanitizer)
  if(RIFFLE_PROBED_${sanitizer} STREQUAL CMAKE_C_COMPILER)
    return()
  endif()
  set(probe ${RIFFLE_BINARY_DIR}/CMakeFiles/probe-${sanitizer})
  separate_arguments(flags UNIX_COMMAND "${CMAKE_EXE_LINKER_FLAGS}")
  execute_process(COMMAND ${CMAKE_C_COMPILER} -fsanitize=fuzzer,${sanitizer} -pthread ${flags}
                          ${RIFFLE_SOURCE_DIR}/cmake/probe.c -o ${probe}
                  RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(failed)
    message(FATAL_ERROR "${CMAKE_C_COMPILER} cannot link -fsanitize=fuzzer,${sanitizer}. Its "
                        "runtimes may be missing (Debian: libclang-rt-19-dev).\n${output}")
  endif()
  execute_process(COMMAND ${CMAKE_COMMAND} -E env TSAN_OPTIONS=halt_on_error=1:atexit_sleep_ms=0
                          ASAN_OPTIONS=detect_leaks=0 ${probe} -runs=200 -seed=1
                          -exact_artifact_path=/dev/null
                  RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(failed AND output MATCHES "data race")
    message(FATAL_ERROR "${CMAKE_C_COMPILER}'s TSan reports false races on libFuzzer's coverage "
                        "counters. Use clang 19 or later; ci/setup installs it.")
  elseif(failed)
    message(FATAL_ERROR "A program built with -fsanitize=${sanitizer} does not start. With "
                        "vm.mmap_rnd_bits=32, ASan needs LLVM 17 and TSan 18.1: use clang 19, or "
                        "`sysctl vm.mmap_rnd_bits=28`.\n${output}")
  endif()
  set(RIFFLE_PROBED_${sanitizer} ${CMAKE_C_COMPILER} CACHE INTERNAL "")
endfunction()

set(RIFFLE_SANITIZERS address thread none CACHE STRING "The builds of each target")
foreach(sanitizer address thread)
  if(sanitizer IN_LIST RIFFLE_SANITIZERS)
    rf_probe_sanitizer(${sanitizer})
  endif()
endforeach()

# There are over a hundred binaries to link, and lld is several times faster.
check_linker_flag(CXX -fuse-ld=lld RIFFLE_HAVE_LLD)

execute_process(COMMAND ${CMAKE_C_COMPILER} -print-prog-name=llvm-symbolizer
                OUTPUT_VARIABLE symbolizer OUTPUT_STRIP_TRAILING_WHITESPACE)
file(MAKE_DIRECTORY ${RIFFLE_BINARY_DIR}/libexec/riffle)
if(IS_ABSOLUTE "${symbolizer}")
  file(CREATE_LINK ${symbolizer} ${RIFFLE_BINARY_DIR}/libexec/llvm-symbolizer SYMBOLIC)
endif()
file(CREATE_LINK libexec/riffle ${RIFFLE_BINARY_DIR}/targets SYMBOLIC)
