# Programs for `riffle run`, built as a user would: plainly, and as NAME-cc with preemption.
foreach(source bugs.c habits.c primitives.c system.c library.cc)
  get_filename_component(name ${source} NAME_WE)
  foreach(program ${name} ${name}-cc)
    add_executable(program-${program} ${source})
    rf_configure(program-${program} TEST)
    target_compile_options(program-${program} PRIVATE -O1 -UNDEBUG)
    target_link_libraries(program-${program} PRIVATE Threads::Threads)
    set_target_properties(program-${program} PROPERTIES OUTPUT_NAME ${program}
                          RUNTIME_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/fixtures/programs)
  endforeach()
  target_compile_options(program-${name}-cc PRIVATE @${RIFFLE_BINARY_DIR}/lib/riffle/preempt.flags)
  target_link_libraries(program-${name}-cc PRIVATE riffle-preempt ${CMAKE_DL_LIBS})
endforeach()

rf_add_target(primitives FIXTURE SUMMARY "each POSIX primitive" SOURCES primitives.c DEFINES AS_TARGET)
rf_add_target(library FIXTURE SUMMARY "libstdc++'s threading" SOURCES library.cc DEFINES AS_TARGET)

# The differential test. A target has the sections that need no whole program.
set(shared differential/transcript.c differential/locks.c differential/threads.c)
add_library(program-loaded SHARED loaded.c)
add_executable(program-outside outside.c)
add_executable(program-differential ${shared} differential/descriptors.c differential/files.c
                                    differential/processes.c differential/signals.c)
foreach(name loaded outside differential)
  rf_configure(program-${name} TEST)
  target_link_libraries(program-${name} PRIVATE Threads::Threads)
  set_target_properties(program-${name} PROPERTIES OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/fixtures/programs
                        RUNTIME_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/fixtures/programs)
endforeach()
target_compile_options(program-differential PRIVATE -O1 -U_FORTIFY_SOURCE)
target_link_libraries(program-differential PRIVATE program-loaded ${CMAKE_DL_LIBS})
target_link_libraries(program-outside PRIVATE program-loaded)
rf_add_target(differential FIXTURE SUMMARY "calls that must answer as they do natively"
              SOURCES ${shared} DEFINES AS_TARGET)
