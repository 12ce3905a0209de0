# rf_link_race_check, in cmake/Instrument.cmake, links it.
rf_add_library(riffle_races SOURCES accesses.c atomics.c check.c inside_tsan.c order.c shadow.c)
rf_configure_runtime(riffle_races)
target_compile_options(riffle_races PRIVATE -fomit-frame-pointer
                       $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mcx16>)
