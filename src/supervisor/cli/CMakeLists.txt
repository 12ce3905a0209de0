# In the order of `riffle --help`. NAME.c defines rf_NAME_command.
set(commands list fuzz stress explore replay shrink cc cxx run_program test client serve nightly
             report completion)
set(libraries riffle_bench riffle_nightly riffle_suites riffle_supervisor riffle_client)

list(TRANSFORM commands APPEND .c OUTPUT_VARIABLE sources)
rf_write_list(commands.inc RF_COMMAND ${commands} bench)

rf_add_program(riffle SOURCES main.c command.c filter.c load.c manual.c options.c search.c subject.c terms.c ${sources}
               ${PROJECT_SOURCE_DIR}/src/bench/command.c LINK ${libraries})
target_include_directories(riffle PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(riffle PRIVATE RIFFLE_VERSION="${PROJECT_VERSION}")
