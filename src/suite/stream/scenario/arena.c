#include "suite/stream/scenario/arena.h"

#include <stdlib.h>

#include "worker/harness/harness.h"

enum { BLOCK_UNITS = 128 };

typedef struct rf_run_block {
  struct rf_run_block *older;
  size_t capacity;
  max_align_t units[];
} block;

static void add_block(rf_run_arena *arena, size_t capacity) {
  block *added = calloc(1, sizeof *added + capacity * sizeof(max_align_t));
  if (!added) rf_give_up("The stream scenario ran out of memory.");
  added->older = arena->newest;
  added->capacity = capacity;
  *arena = (rf_run_arena){.newest = added};
}

void *rf_run_arena_take(rf_run_arena *arena, size_t size) {
  size_t units = (size + sizeof(max_align_t) - 1) / sizeof(max_align_t);
  rf_observe_begin();
  if (!arena->newest || arena->used + units > arena->newest->capacity) {
    add_block(arena, units > BLOCK_UNITS ? units : BLOCK_UNITS);
  }
  void *memory = &arena->newest->units[arena->used];
  arena->used += units;
  rf_observe_end();
  return memory;
}

void rf_run_arena_free(rf_run_arena *arena) {
  rf_observe_begin();
  while (arena->newest) {
    block *older = arena->newest->older;
    free(arena->newest);
    arena->newest = older;
  }
  rf_observe_end();
}
