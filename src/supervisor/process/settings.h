// How workers search.
#ifndef RIFFLE_SUPERVISOR_PROCESS_SETTINGS_H
#define RIFFLE_SUPERVISOR_PROCESS_SETTINGS_H

#include "protocol/job.h"

typedef struct {
  rf_job_kind kind;
  uint32_t jobs;
  unsigned sanitizers;  // of all the builds that are searched
  const char *out;
  const char *corpus;  // the folder that holds TARGET/; NULL for the target's own
  bool fresh;
  bool has_backend;
  rf_backend_kind backend;
  uint8_t strategy;       // or RF_ANY_STRATEGY
  uint32_t threads;       // 0 to draw it
  uint32_t max_delay_ms;  // 0 if not given
  rf_terms terms;
  const char *check;      // the command, or NULL
  rf_bounds bounds;       // of an exploration
  uint32_t typed_ranges;  // how many of its ranges the user gave

  // For a test of a suite.
  struct rf_idle_workers *idle;  // where workers wait between searches, or NULL
  bool may_skip;

  // For benchmarks.
  bool no_jitter;
  bool plain_mutator;  // libFuzzer's own
  bool no_feedback;    // from one run to the next
  bool no_places;      // findings are told apart by rule alone
} rf_worker_settings;

#endif
