add_library(program-pool SHARED pool.c)
add_executable(program-startup startup.c)
add_executable(program-startup-linked startup.c)
add_executable(program-stopping stopping.c)
foreach(name pool startup startup-linked stopping)
  rf_configure(program-${name} TEST)
  target_compile_options(program-${name} PRIVATE -UNDEBUG)
  target_link_libraries(program-${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(program-${name} PROPERTIES OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/fixtures/programs
                        RUNTIME_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/fixtures/programs)
endforeach()
target_link_options(program-startup-linked PRIVATE LINKER:--no-as-needed)
target_link_libraries(program-startup-linked PRIVATE program-pool)
