// The operators with one source: a queue of jobs, one for each pull of the source, whose results
// leave in order however they arrive.
#ifndef RIFFLE_LIB_STREAM_WINDOW_H
#define RIFFLE_LIB_STREAM_WINDOW_H

#include "lib/stream/stage.h"

typedef struct rf_window {
  rf_stage stage;
  rf_generator *source;
  // Jobs beyond the pending pulls. At 0 the source has one pull pending at a time.
  size_t ahead;
  rf_map_function *function;  // Applied to each value, if set.
  void *context;

  rf_queue jobs;
  struct rf_window_job *unmapped;
  size_t fetching;
  bool saw_terminal;
} rf_window;

// For an operator that adds to the window's own steps.
bool rf_window_take(rf_stage *stage, rf_result *value);
bool rf_window_start(rf_stage *stage);
void rf_window_release(rf_stage *stage);
void rf_window_destroy(rf_stage *stage);

// Puts a zeroed operator of `size` bytes, with an rf_window first, in the place of `*stream`.
// NULL without memory.
void *rf_window_new(rf_generator **stream, size_t size, const rf_stage_type *type);

#endif
