# PREEMPT: scheduling points at a user's atomics and memory accesses, as with `riffle cc`.

# A thread's own stack gives no points. To see a use after return, ASan would move locals off it.
function(rf_compile_with_preemption target)
  set(folder $<TARGET_FILE_DIR:riffle-preempt>)
  target_compile_options(${target} PRIVATE "@${folder}/preempt.flags"
                                           "-Xclang=-include${folder}/weak_exchange.h"
                                           -Xclang=-fsanitize-address-use-after-return=never)
endfunction()

# In the thread build, the linker sends every call to TSan through the hooks. riffle's own libraries
# must not gain points there that the other builds lack, so they go in as copies that call TSan itself.
function(rf_link_unhooked binary library)
  set(name ${library}.unhooked)
  if(NOT TARGET ${name})
    set(archive ${CMAKE_CURRENT_BINARY_DIR}/lib${name}.a)
    add_custom_command(OUTPUT ${archive} DEPENDS ${library} riffle-preempt VERBATIM
                       COMMAND ${CMAKE_OBJCOPY}
                               --redefine-syms=$<TARGET_FILE_DIR:riffle-preempt>/unhook.symbols
                               $<TARGET_FILE:${library}> ${archive})
    add_custom_target(${name} DEPENDS ${archive})
    set_target_properties(${name} PROPERTIES RIFFLE_ARCHIVE ${archive})
  endif()
  get_target_property(archive ${name} RIFFLE_ARCHIVE)
  add_dependencies(${binary} ${name})
  target_link_libraries(${binary} PRIVATE ${archive})
endfunction()

# rf_link_preemption(BINARY SANITIZER ITEMS...): after the user's code, and before ITEMS are linked.
function(rf_link_preemption binary sanitizer)
  target_link_options(${binary} PRIVATE LINKER:-z,now,-z,relro)
  if(NOT sanitizer STREQUAL "thread")
    target_link_libraries(${binary} PRIVATE riffle-preempt)
    return()
  endif()
  target_link_options(${binary} PRIVATE "@$<TARGET_FILE_DIR:riffle-preempt>/preempt-thread.flags")
  target_link_libraries(${binary} PRIVATE riffle-preempt-thread)
  list(FILTER ARGN INCLUDE REGEX "^riffle_.*-thread$")
  rf_link_closure(libraries ${ARGN})
  foreach(library IN LISTS libraries)
    rf_link_unhooked(${binary} ${library})
  endforeach()
endfunction()
