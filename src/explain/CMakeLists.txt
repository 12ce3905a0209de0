rf_add_library(riffle_explain LINK riffle_case SOURCES
  fold.c page.c shrink.c shrink_draws.c shrink_schedule.c symbols.c text.c timeline.c)
