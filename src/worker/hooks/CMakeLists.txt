# What `riffle cc` finds in lib/riffle, in a build tree and in a prefix alike.
set(folder ${RIFFLE_BINARY_DIR}/lib/riffle)

# The hooks that instrumented code calls: alone, and in front of a real TSan.
rf_add_library(riffle-preempt SOURCES absent.c atomics.c fences.c memory.c)
rf_add_library(riffle-preempt-thread SOURCES atomics.c fences.c memory.c)
target_compile_definitions(riffle-preempt-thread PRIVATE RF_WRAP_TSAN)
foreach(library riffle-preempt riffle-preempt-thread)
  rf_configure_runtime(${library})
  target_compile_options(${library} PRIVATE -Wno-pedantic
                         $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mcx16>)
  set_target_properties(${library} PROPERTIES C_VISIBILITY_PRESET hidden
                                              ARCHIVE_OUTPUT_DIRECTORY ${folder})
  # A target's scheduler names the decoder weakly. This is its name without the developers' link.
  if(RIFFLE_READS_CODE)
    set(zydis ${RIFFLE_zydis_LIBRARY})
    if(IS_SYMLINK ${zydis})
      file(READ_SYMLINK ${zydis} name)
      get_filename_component(zydis ${zydis} DIRECTORY)
      get_filename_component(zydis ${name} ABSOLUTE BASE_DIR ${zydis})
    endif()
    target_link_libraries(${library} INTERFACE -Wl,--push-state,--no-as-needed ${zydis} -Wl,--pop-state)
  endif()
endforeach()
# GNU ld also wraps the calls that a shared library leaves open, and rejects a hidden name for them.
set_target_properties(riffle-preempt-thread PROPERTIES C_VISIBILITY_PRESET protected)

# Response files: the compiler's flags, and the linker's for a real TSan. With capture tracking, LLVM
# leaves out the accesses to a local's members even when its address has escaped. The paths between hooks
# can be followed only if there is no jump table, and none seems to go on after `abort`.
# An unrolled loop would make many places of one.
file(CONFIGURE OUTPUT ${folder}/preempt.flags CONTENT
     "-Xclang -fsanitize=thread -Xclang -mllvm -Xclang -tsan-instrument-read-before-write
-Xclang -mllvm -Xclang -capture-tracking-max-uses-to-explore=0
-fno-unroll-loops -fno-jump-tables -Xclang -mllvm -Xclang -trap-unreachable\n")
configure_file(weak_exchange.h ${folder}/weak_exchange.h COPYONLY)
rf_tsan_hooks(hooks)
list(APPEND hooks memcpy memmove memset atomic_signal_fence)
list(TRANSFORM hooks REPLACE "(.+)" "__tsan_\\1 __real___tsan_\\1" OUTPUT_VARIABLE renamings)
list(JOIN renamings "\n" lines)
file(CONFIGURE OUTPUT ${folder}/unhook.symbols CONTENT "${lines}\n")  # see cmake/Preempt.cmake
list(TRANSFORM hooks PREPEND -Wl,--wrap=__tsan_)
list(JOIN hooks "\n" lines)
file(CONFIGURE OUTPUT ${folder}/preempt-thread.flags CONTENT "${lines}\n")
