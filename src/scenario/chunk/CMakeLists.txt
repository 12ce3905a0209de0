rf_add_library(riffle_plan SOURCES plan.c)
