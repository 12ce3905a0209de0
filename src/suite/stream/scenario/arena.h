// Zeroed memory that lasts for one run. Taking it orders nothing and no injected fault strikes it,
// and a subject that answers late or twice still finds the scenario's records in place.
#ifndef RIFFLE_SUITE_STREAM_SCENARIO_ARENA_H
#define RIFFLE_SUITE_STREAM_SCENARIO_ARENA_H

#include <stddef.h>

// All zeros is empty.
typedef struct rf_run_arena {
  struct rf_run_block *newest;
  size_t used;
} rf_run_arena;

void *rf_run_arena_take(rf_run_arena *arena, size_t size);
void rf_run_arena_free(rf_run_arena *arena);

#endif
