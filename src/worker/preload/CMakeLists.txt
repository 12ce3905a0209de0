# What `riffle run` and `riffle cc` find in lib/riffle, in a build tree and in a prefix alike.
set(folder ${RIFFLE_BINARY_DIR}/lib/riffle)

# The preloaded runtime: the scheduler and harness again, built to come in front of everything.
set(sources)
foreach(library riffle_sched riffle_run)
  get_target_property(directory ${library} SOURCE_DIR)
  get_target_property(files ${library} SOURCES)
  foreach(file IN LISTS files)
    get_filename_component(file ${file} ABSOLUTE BASE_DIR ${directory})
    list(APPEND sources ${file})
  endforeach()
endforeach()
list(FILTER sources EXCLUDE REGEX "/unmodelled_io\\.c$")
add_library(riffle-run SHARED ${sources} runtime/alarms.c runtime/children.c runtime/copies.c runtime/core_files.c
            runtime/cores.c runtime/descriptors.c runtime/entropy.c runtime/exec.c runtime/files.c
            runtime/fork.c runtime/io.c runtime/lines.c runtime/machine.c runtime/outside.c
            runtime/pages.c runtime/peers.c runtime/pin.c runtime/polls.c runtime/process.c
            runtime/reads.c runtime/stall.c runtime/stamps.c runtime/start.c runtime/status.c
            runtime/timers.c runtime/writes.c)
rf_configure_runtime(riffle-run)
# Each page that a run writes is copied, so the small variables are kept together.
include(CheckCCompilerFlag)
set(layout -mcmodel=medium -mlarge-data-threshold=4096)
check_c_compiler_flag("-mcmodel=medium -mlarge-data-threshold=4096" RIFFLE_HAVE_LARGE_DATA)
target_compile_options(riffle-run PRIVATE "$<$<BOOL:${RIFFLE_HAVE_LARGE_DATA}>:${layout}>")
target_compile_definitions(riffle-run PRIVATE RF_PRELOADED)
target_link_libraries(riffle-run PRIVATE riffle_case ${CMAKE_DL_LIBS} Threads::Threads)
target_link_options(riffle-run PRIVATE LINKER:-z,now,-z,defs,--exclude-libs,ALL,--build-id
                    LINKER:--as-needed,--wrap=malloc,--wrap=calloc,--wrap=realloc)
set_target_properties(riffle-run PROPERTIES C_VISIBILITY_PRESET hidden
                                            LIBRARY_OUTPUT_DIRECTORY ${folder})

# The hooks that instrumented code calls: alone, and in front of a real TSan.
rf_add_library(riffle-preempt SOURCES hooks/absent.c hooks/atomics.c hooks/memory.c)
rf_add_library(riffle-preempt-thread SOURCES hooks/atomics.c hooks/memory.c)
target_compile_definitions(riffle-preempt-thread PRIVATE RF_WRAP_TSAN)
foreach(library riffle-preempt riffle-preempt-thread)
  rf_configure_runtime(${library})
  target_compile_options(${library} PRIVATE -Wno-pedantic
                         $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mcx16>)
  set_target_properties(${library} PROPERTIES C_VISIBILITY_PRESET hidden
                                              ARCHIVE_OUTPUT_DIRECTORY ${folder})
endforeach()
# GNU ld also wraps the calls that a shared library leaves open, and rejects a hidden name for them.
set_target_properties(riffle-preempt-thread PROPERTIES C_VISIBILITY_PRESET protected)

# Response files: the compiler's flags, and the linker's for a real TSan. With capture tracking, LLVM
# leaves out the accesses to a local's members even when its address has escaped.
file(CONFIGURE OUTPUT ${folder}/preempt.flags CONTENT
     "-Xclang -fsanitize=thread -Xclang -mllvm -Xclang -tsan-instrument-read-before-write
-Xclang -mllvm -Xclang -capture-tracking-max-uses-to-explore=0\n")
set(hooks read1 write1 vptr_read vptr_update memcpy memmove memset)
foreach(bytes 2 4 8 16)
  list(APPEND hooks read${bytes} write${bytes} unaligned_read${bytes} unaligned_write${bytes})
endforeach()
foreach(bits 8 16 32 64 128)
  foreach(name load store exchange compare_exchange_val fetch_add fetch_sub fetch_and fetch_or
          fetch_xor fetch_nand)
    list(APPEND hooks atomic${bits}_${name})
  endforeach()
endforeach()
list(TRANSFORM hooks REPLACE "(.+)" "__tsan_\\1 __real___tsan_\\1" OUTPUT_VARIABLE renamings)
list(JOIN renamings "\n" lines)
file(CONFIGURE OUTPUT ${folder}/unhook.symbols CONTENT "${lines}\n")  # see cmake/Preempt.cmake
list(TRANSFORM hooks PREPEND -Wl,--wrap=__tsan_)
list(JOIN hooks "\n" lines)
file(CONFIGURE OUTPUT ${folder}/preempt-thread.flags CONTENT "${lines}\n")

rf_add_library(riffle_program LINK riffle_drive SOURCES binary.c compile.c input.c program.c)
target_compile_definitions(riffle_program PRIVATE RIFFLE_BUILT_WITH="${CMAKE_C_COMPILER}")
add_dependencies(riffle_program riffle-run riffle-preempt riffle-preempt-thread)
