set(sources attempts.c bounds.c delivery.c history.c model.c sockets.c watch.c watch_transport.c)
rf_add_variants(riffle_chunk_rules SOURCES ${sources})
rf_add_unit_test(chunk-rules SOURCES rules_test.c USES riffle_chunk_rules)
