# Built plainly, and with preemption both with and without optimisation.
foreach(program shares shares-O0 shares-O2)
  add_executable(program-${program} shares.c)
  rf_configure(program-${program} TEST)
  target_compile_options(program-${program} PRIVATE -UNDEBUG)
  target_link_libraries(program-${program} PRIVATE Threads::Threads)
  set_target_properties(program-${program} PROPERTIES OUTPUT_NAME ${program}
                        RUNTIME_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/fixtures/programs)
endforeach()
foreach(level O0 O2)
  target_compile_options(program-shares-${level} PRIVATE -${level}
                         @${RIFFLE_BINARY_DIR}/lib/riffle/preempt.flags)
  target_link_libraries(program-shares-${level} PRIVATE riffle-preempt ${CMAKE_DL_LIBS})
endforeach()
