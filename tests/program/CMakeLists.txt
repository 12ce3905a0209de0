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
