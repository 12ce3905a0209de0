# Some clangs report races on libFuzzer's own counters, and some cannot start on some kernels. A
# version number does not tell, so the compiler is tried.

# rf_probe_sanitizer(COMPILER SANITIZER): stops the configuration unless it works.
function(rf_probe_sanitizer compiler sanitizer)
  if(sanitizer STREQUAL "none" OR RIFFLE_PROBED_${sanitizer} STREQUAL compiler)
    return()
  endif()
  set(advice "Use clang 19 or later (Debian: clang-19 libclang-rt-19-dev): configure a new build "
             "folder with CC=clang-19 CXX=clang++-19.\n")
  set(probe ${CMAKE_BINARY_DIR}/CMakeFiles/riffle-probe-${sanitizer})
  separate_arguments(flags UNIX_COMMAND "${CMAKE_EXE_LINKER_FLAGS}")
  execute_process(COMMAND ${compiler} ${flags} -fno-sanitize=all -fsanitize=fuzzer,${sanitizer}
                          -pthread -x c ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/probe.c -o ${probe}
                  RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(failed)
    message(FATAL_ERROR "${compiler} cannot link -fsanitize=fuzzer,${sanitizer}. Its runtimes may "
                        "be missing. " ${advice} "${output}")
  endif()
  execute_process(COMMAND ${CMAKE_COMMAND} -E env TSAN_OPTIONS=halt_on_error=1:atexit_sleep_ms=0
                          ASAN_OPTIONS=detect_leaks=0 ${probe} -runs=200 -seed=1
                          -exact_artifact_path=/dev/null
                  RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(failed AND output MATCHES "data race")
    message(FATAL_ERROR "${compiler}'s TSan reports false races on libFuzzer's coverage counters. "
                        ${advice})
  elseif(failed)
    message(FATAL_ERROR "A program built with -fsanitize=${sanitizer} does not start. With "
                        "vm.mmap_rnd_bits=32, ASan needs LLVM 17 and TSan 18.1; `sysctl "
                        "vm.mmap_rnd_bits=28` also helps. " ${advice} "${output}")
  endif()
  set(RIFFLE_PROBED_${sanitizer} ${compiler} CACHE INTERNAL "")
endfunction()
