# The flags that make code part of a target.

# rf_instrument(TARGET SANITIZER [PARSER]): compile flags.
function(rf_instrument target sanitizer)
  # Allocations must not be merged or dropped, or the nth would differ between builds. Tail calls
  # would hide the line of a lock or unlock.
  target_compile_options(${target} PRIVATE -g -fno-omit-frame-pointer -fno-optimize-sibling-calls
                         -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc -UNDEBUG)
  # Comparisons steer a parser's fuzzing; for draws they would only cost time.
  if("PARSER" IN_LIST ARGN)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  else()
    target_compile_options(${target} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
  endif()
  if(sanitizer STREQUAL "address")
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
  elseif(sanitizer STREQUAL "thread")
    target_compile_options(${target} PRIVATE -fsanitize=thread)
  endif()
endfunction()

# rf_link_sanitizer(TARGET SANITIZER)
function(rf_link_sanitizer target sanitizer)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_options(${target} PRIVATE LINKER:--build-id $<$<BOOL:${RIFFLE_HAVE_LLD}>:-fuse-ld=lld>)
  if(sanitizer STREQUAL "address")
    target_link_options(${target} PRIVATE -fsanitize=address,undefined)
  elseif(sanitizer STREQUAL "thread")
    target_link_options(${target} PRIVATE -fsanitize=thread)
  endif()
endfunction()

# rf_link_runtime(TARGET SANITIZER LIBRARY): the scheduler and harness, whole, since nothing refers
# to an interposer until it has replaced the real function.
function(rf_link_runtime target sanitizer library)
  target_link_libraries(${target} PRIVATE -Wl,--whole-archive ${library} -Wl,--no-whole-archive)
  target_link_options(${target} PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
  if(sanitizer STREQUAL "thread")
    foreach(step acquire release abort)
      target_link_options(${target} PRIVATE LINKER:--defsym=__cxa_guard_${step}=rf_guard_${step})
    endforeach()
  endif()
endfunction()
