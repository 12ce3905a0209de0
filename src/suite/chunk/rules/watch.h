// Stands at a downloader's boundary and feeds the chunk checkers. It wraps any transport, fake or
// real. Every call is safe from any thread, and adds no ordering.
#ifndef RIFFLE_SUITE_CHUNK_RULES_WATCH_H
#define RIFFLE_SUITE_CHUNK_RULES_WATCH_H

#include <riffle/check_download.h>

#include "suite/chunk/rules/bounds.h"
#include "suite/chunk/rules/delivery.h"
#include "suite/chunk/rules/history.h"
#include "suite/chunk/rules/sockets.h"

// What was going on when close was first called.
typedef struct rf_close_scene {
  uint32_t chunk_states;  // a bit for each
  uint32_t requests;      // a bit for each kind under way
  bool reading;
  uint32_t evictions;  // until then
} rf_close_scene;

typedef struct rf_watch {
  // Give these two to the subject.
  rf_transport transport;
  rf_download_options options;

  // If set, this runs outside the observer section after each request's start and end and each
  // change of state.
  void (*after_step)(void *context);
  void *after_step_context;
  // If set, rf_heap_bytes is the subject's, and is judged at each of those steps.
  bool weighs_heap;

  rf_transport inner;
  rf_history histories[RF_TRUTH_MAX_CHUNKS];
  rf_attempts attempts;
  rf_delivery delivery;
  rf_chunk_bounds bounds;
  rf_sockets sockets;
  uint32_t requests[RF_REQUEST_CHUNK + 1];  // under way, by kind
  uint32_t reads;
  uint32_t threads_before;
  bool reports_attempts;
  bool has_states;  // the subject has reported one
  bool reading;
  bool read_began_closed;
  bool closed;  // a call to close has returned
  rf_close_scene scene;
} rf_watch;

// `truth` must outlast the watch, which must not move.
void rf_watch_init(rf_watch *watch, const rf_transport *inner, const rf_download_options *options,
                   uint32_t traits, const rf_truth *truth);

void rf_watch_open_failed(rf_watch *watch, const rf_download_error *error);

void rf_watch_read_begins(rf_watch *watch);
// Gives false once the data is wrong, when there is no point in reading on.
bool rf_watch_read_ends(rf_watch *watch, rf_read read, const rf_chunk_data *data,
                        const rf_download_error *error);

// Call it in an observer section between reads, when no other thread can run.
void rf_watch_expect_full_window(const rf_watch *watch);

// Pass what the first returns to the second.
uint32_t rf_watch_close_begins(rf_watch *watch);
void rf_watch_close_ends(rf_watch *watch, uint32_t ticket);

// Call it after close, when the scenario has as many threads of its own as at rf_watch_init. It
// first lets a thread that is on its way out get there, so it is a scheduling point.
void rf_watch_expect_no_workers(const rf_watch *watch);

// For the watch's own files.
rf_transport rf_watch_transport(rf_watch *watch);
void rf_watch_note_work(const rf_watch *watch, const char *what);
void rf_watch_step(rf_watch *watch);

#endif
