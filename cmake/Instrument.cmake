# The flags that make code part of a target. The pkg-config files take them from here too.

# rf_compile_flags(RESULT SANITIZER [PARSER])
function(rf_compile_flags result sanitizer)
  # Allocations must not be merged or dropped, or the nth would differ between builds. Tail calls
  # would hide the line of a lock or unlock. An unrolled loop would make many places of one, which
  # the search must then learn one by one.
  set(flags -g -fno-omit-frame-pointer -fno-optimize-sibling-calls -fno-unroll-loops
            -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc -UNDEBUG)
  # Comparisons steer a parser's fuzzing; for draws they would only cost time.
  if("PARSER" IN_LIST ARGN)
    list(APPEND flags -fsanitize=fuzzer-no-link)
  else()
    list(APPEND flags -fsanitize-coverage=inline-8bit-counters,pc-table)
  endif()
  rf_sanitizer_flag(sanitize ${sanitizer})
  if(sanitizer STREQUAL "address")
    list(APPEND sanitize -fno-sanitize-recover=all)
  endif()
  set(${result} ${flags} ${sanitize} PARENT_SCOPE)
endfunction()

# For a user's code. With capture tracking, LLVM hides the members of a local from TSan even when its
# address has escaped.
function(rf_own_code_flags result sanitizer)
  set(flag_for_thread -mllvm=-capture-tracking-max-uses-to-explore=0)
  set(${result} ${flag_for_${sanitizer}} PARENT_SCOPE)
endfunction()

function(rf_sanitizer_flag result sanitizer)
  set(flag_for_address -fsanitize=address,undefined)
  set(flag_for_thread -fsanitize=thread)
  set(${result} "${flag_for_${sanitizer}}" PARENT_SCOPE)
endfunction()

# rf_runtime_link_flags(RESULT SANITIZER): what the scheduler cannot replace by interposition.
function(rf_runtime_link_flags result sanitizer)
  set(flags malloc calloc realloc free reallocarray aligned_alloc memalign posix_memalign strdup
            strndup mmap mmap64 _Znwm _Znam _ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t)
  list(JOIN flags ,--wrap= flags)
  set(flags -Wl,--wrap=${flags})
  if(sanitizer STREQUAL "thread")
    foreach(step acquire release abort)
      list(APPEND flags -Wl,--defsym=__cxa_guard_${step}=rf_guard_${step})
    endforeach()
    # libFuzzer's hooks on these copy into tables of its own, which TSan would call a race.
    foreach(call memcmp memmem strcasecmp strcasestr strcmp strncasecmp strncmp strstr)
      list(APPEND flags -Wl,--defsym=__sanitizer_weak_hook_${call}=rf_ignore_comparison)
    endforeach()
  endif()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

# rf_tsan_hooks(RESULT): what code that is built for TSan calls, less the prefix __tsan_.
function(rf_tsan_hooks result)
  set(hooks read1 write1 vptr_read vptr_update func_entry func_exit atomic_thread_fence)
  foreach(bytes 2 4 8 16)
    list(APPEND hooks read${bytes} write${bytes} unaligned_read${bytes} unaligned_write${bytes})
  endforeach()
  foreach(bits 8 16 32 64 128)
    foreach(name load store exchange compare_exchange_val fetch_add fetch_sub fetch_and fetch_or
            fetch_xor fetch_nand)
      list(APPEND hooks atomic${bits}_${name})
    endforeach()
  endforeach()
  set(${result} ${hooks} PARENT_SCOPE)
endfunction()

# rf_race_check_link_flags(RESULT): puts the quick race check, src/worker/races/, in front of TSan.
function(rf_race_check_link_flags result)
  rf_tsan_hooks(hooks)
  list(APPEND hooks read1_pc read_range write_range)
  list(TRANSFORM hooks PREPEND __tsan_)
  set(inner 7AcquireE@mm 7ReleaseE@mm 12MemoryAccessE@mmmm 12MutexDestroyE@mmj
            18MemoryAccessRangeTILb0EEEv@mmm 18MemoryAccessRangeTILb1EEEv@mmm
            16MemoryRangeFreedE@mmm 16MemoryResetRangeE@mmm 23MemoryRangeImitateWriteE@mmm
            35MemoryRangeImitateWriteOrResetRangeE@mmm 17ThreadIgnoreBeginE@m 15ThreadIgnoreEndE@
            21ThreadIgnoreSyncBeginE@m 19ThreadIgnoreSyncEndE@)
  list(TRANSFORM inner REPLACE "(.+)@" "_ZN6__tsan\\1PNS_11ThreadStateE")
  string(JOIN ,--wrap= flags ${hooks} ${inner})
  set(${result} -Wl,--wrap=${flags} PARENT_SCOPE)
endfunction()

function(rf_link_race_check target)
  target_link_libraries(${target} PRIVATE -Wl,--whole-archive riffle_races -Wl,--no-whole-archive)
  rf_race_check_link_flags(flags)
  target_link_options(${target} PRIVATE ${flags})
endfunction()

# rf_instrument(TARGET SANITIZER [PARSER])
function(rf_instrument target sanitizer)
  rf_compile_flags(flags ${sanitizer} ${ARGN})
  target_compile_options(${target} PRIVATE ${flags})
endfunction()

# rf_link_sanitizer(TARGET SANITIZER)
function(rf_link_sanitizer target sanitizer)
  if(CMAKE_CXX_COMPILER_LOADED)
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  endif()
  rf_sanitizer_flag(sanitize ${sanitizer})
  target_link_options(${target} PRIVATE -Wl,--build-id ${sanitize})
endfunction()

# rf_link_runtime(TARGET SANITIZER LIBRARY): the scheduler and harness, whole, since nothing refers
# to an interposer until it has replaced the real function.
function(rf_link_runtime target sanitizer library)
  target_link_libraries(${target} PRIVATE -Wl,--whole-archive ${library} -Wl,--no-whole-archive)
  rf_runtime_link_flags(flags ${sanitizer})
  target_link_options(${target} PRIVATE ${flags})
endfunction()

# The named libraries and all of riffle's that they link, each before those that it needs.
function(rf_link_closure result)
  set(pending ${ARGN})
  set(closure)
  while(pending)
    list(POP_FRONT pending library)
    list(REMOVE_ITEM closure ${library})
    list(APPEND closure ${library})
    get_target_property(linked ${library} INTERFACE_LINK_LIBRARIES)
    list(FILTER linked INCLUDE REGEX "^riffle_")
    list(APPEND pending ${linked})
  endwhile()
  set(${result} ${closure} PARENT_SCOPE)
endfunction()
