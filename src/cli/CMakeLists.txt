# In the order of `riffle --help`. NAME.c defines rf_NAME_command.
set(commands list fuzz stress replay report)
set(libraries riffle_drive riffle_report)

list(TRANSFORM commands APPEND .c OUTPUT_VARIABLE sources)
list(TRANSFORM commands REPLACE "(.+)" "RF_COMMAND(\\1)\n" OUTPUT_VARIABLE lines)
string(JOIN "" lines ${lines})
file(CONFIGURE OUTPUT commands.inc CONTENT "${lines}")

rf_add_program(riffle SOURCES main.c command.c options.c search.c ${sources} LINK ${libraries})
target_include_directories(riffle PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(riffle PRIVATE RIFFLE_VERSION="${PROJECT_VERSION}")
