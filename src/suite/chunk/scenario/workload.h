// How one run configures a downloader, and how its consumer behaves.
#ifndef RIFFLE_SUITE_CHUNK_SCENARIO_WORKLOAD_H
#define RIFFLE_SUITE_CHUNK_SCENARIO_WORKLOAD_H

#include <riffle/check_download.h>

#include "server/plan.h"
#include "suite/chunk/rules/truth.h"

// Every delay is a number of ticks, which are short on real threads.
enum {
  RF_LINK_MARGIN_TICKS = 1,
  RF_SHORT_LINK_TICKS = 2,
  RF_IDLE_TICKS = 4,
  RF_MAX_RETRY_AFTER_TICKS = 5,
  RF_STALL_TICKS = 6,  // a trickle and a slow first chunk take as long
  RF_MAX_BACKOFF_TICKS = 8,
};

// Numbers of reads and steps count from 1, and 0 is never.
typedef struct rf_download_workload {
  uint32_t tick_ms;
  rf_plan plan;
  rf_download_options options;
  uint32_t pause_before_read;
  bool long_pause;  // enough for links to expire and connections to grow idle
  uint32_t close_before_read;
  uint32_t close_at_step;  // from another thread, after this many requests, replies and changes
  bool close_twice;
  uint32_t reads_after_terminal;
  uint32_t failing_allocation;
  uint32_t failing_thread;
  uint32_t failing_connect;
  bool weighs_heap;  // its chunks dwarf any bookkeeping, and nothing else uses the heap
} rf_download_workload;

void rf_download_workload_draw(rf_download_workload *workload, uint32_t traits, uint32_t size_scale,
                               bool with_lz4);

// Opens the subject on `transport`, reads and closes as drawn, destroys it, and judges it all.
// Gives the error that the consumer got, if any.
rf_download_error rf_download_workload_run(const rf_download_workload *workload,
                                           const rf_download_subject *subject,
                                           const rf_transport *transport, const rf_truth *truth);

#endif
