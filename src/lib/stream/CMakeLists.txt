set(sources cancel.c collect.c error.c future.c generate.c generator.c merge.c misuse.c pool.c
            result.c sources.c stage.c window.c)
rf_add_library(riffle_stream SOURCES ${sources})
rf_add_variants(riffle_stream SOURCES ${sources})
rf_add_unit_test(stream SOURCES future_test.c merge_test.c misuse_test.c window_test.c USES riffle_stream)
