set(sources fold.c page.c shrink.c shrink_draws.c shrink_schedule.c symbols.c text.c timeline.c)
rf_add_library(riffle_explain SOURCES ${sources} LINK riffle_case)
rf_add_unit_test(explain SOURCES shrink_test.c timeline_test.c ${sources} LINK riffle_case)
