set(sources fold.c locate.c nearby.c page.c route.c sections.c shrink.c shrink_draws.c
            shrink_schedule.c symbolizer.c symbols.c text.c timeline.c)
rf_add_library(riffle_explain SOURCES ${sources} LINK riffle_case)
rf_add_unit_test(explain SOURCES shrink_test.c timeline_test.c ${sources} LINK riffle_case)
