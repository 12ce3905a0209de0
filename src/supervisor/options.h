// The options that commands share.
#ifndef RIFFLE_SUPERVISOR_OPTIONS_H
#define RIFFLE_SUPERVISOR_OPTIONS_H

#include <stdio.h>

#include "protocol/job.h"
#include "supervisor/process/target.h"

#define RF_NO_RUN_LIMIT UINT64_MAX

typedef struct rf_journal rf_journal;

typedef struct {
  double time_s;  // negative if not given
  uint64_t runs;  // or RF_NO_RUN_LIMIT
  uint64_t seed;
  uint32_t jobs;
  unsigned sanitizers;  // a bit for each; 0 for the target's own
  const char *out;
  const char *corpus;  // the folder that holds TARGET/; NULL for the target's own
  bool fresh;
  bool keep_going;
  bool json;
  bool no_shrink;  // and no timeline, nor search for the schedule of a stress failure
  FILE *page;      // failures go here too, as HTML; or NULL
  rf_filter filter;
  uint32_t max_delay_ms;  // 0 if not given

  const rf_target *target;  // --target
  bool has_backend;
  rf_backend_kind backend;
  uint8_t strategy;     // or RF_ANY_STRATEGY
  uint32_t threads;     // 0 to draw it
  rf_bounds bounds;     // of an exploration
  rf_journal *journal;  // where a search records its results, or NULL

  // For benchmarks.
  bool no_jitter;
  bool plain_mutator;  // libFuzzer's own
  bool count_only;     // a finding is neither confirmed, saved nor shown
} rf_options;

// With a new random seed.
rf_options rf_default_options(void);

static inline unsigned rf_sanitizers_for(const rf_options *options, const rf_target *target) {
  return options->sanitizers != 0 ? options->sanitizers : target->sanitizers;
}

#endif
