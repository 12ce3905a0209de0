set(sources connections.c download.c error.c links.c retry.c state.c window.c worker.c)
rf_add_library(riffle_chunk SOURCES ${sources})
rf_add_variants(riffle_chunk SOURCES ${sources})

add_subdirectory(http)
