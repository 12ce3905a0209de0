add_library(program-plugin SHARED plugin.cc)
add_executable(program-host host.c)
add_executable(program-host-linked host.c)
foreach(name plugin host host-linked)
  rf_configure(program-${name} TEST)
  target_link_libraries(program-${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(program-${name} PROPERTIES OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/fixtures/programs
                        RUNTIME_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/fixtures/programs)
endforeach()
target_compile_options(program-plugin PRIVATE -O2 -g0)
target_link_options(program-host-linked PRIVATE LINKER:--no-as-needed)
target_link_libraries(program-host-linked PRIVATE program-plugin)
