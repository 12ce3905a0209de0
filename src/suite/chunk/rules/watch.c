// The consumer's side of the watch, and the rules about close.
#include "suite/chunk/rules/watch.h"

#include "worker/harness/harness.h"
#include "worker/harness/heap.h"

void rf_watch_note_work(const rf_watch *w, const char *what) {
  if (w->closed) rf_fail("work-after-close", "After close had returned, the download %s.", what);
}

void rf_watch_step(rf_watch *w) {
  if (w->weighs_heap) {
    rf_observe_begin();
    rf_chunk_bounds_weigh(&w->bounds, rf_heap_bytes(), w->delivery.chunk, w->reading);
    rf_observe_end();
  }
  if (w->after_step) w->after_step(w->after_step_context);
}

static void on_change(void *context, uint32_t chunk, rf_chunk_state from, rf_chunk_state to) {
  rf_watch *w = context;
  rf_observe_begin();
  w->has_states = true;
  if (chunk < w->delivery.truth->chunk_count) {
    rf_history_note(&w->histories[chunk], chunk, from, to);
    if (to == RF_CHUNK_RELEASED) w->bounds.held[chunk] = false;
  } else {
    rf_fail("illegal-transition", "Chunk %u changed state, but there is no such chunk.", chunk);
  }
  rf_watch_note_work(w, "reported a change of state");
  rf_observe_end();
  rf_watch_step(w);
}

void rf_watch_init(rf_watch *w, const rf_transport *inner, const rf_download_options *options,
                   uint32_t traits, const rf_truth *truth) {
  *w = (rf_watch){.options = *options, .inner = *inner, .threads_before = rf_live_threads()};
  w->transport = rf_watch_transport(w);
  w->options.on_change = on_change;
  w->options.on_change_context = w;
  w->reports_attempts = (traits & RF_DOWNLOAD_REPORTS_ATTEMPTS) != 0;
  w->attempts.budget = options->attempts;
  if (traits & RF_DOWNLOAD_HONOURS_RETRY_AFTER) {
    w->attempts.retry_after_cap_ms = options->max_retry_after_ms;
  }
  // A hundredth of the longest pause leaves room for any doubling and jitter that keep a floor.
  if (traits & RF_DOWNLOAD_BACKS_OFF)
    w->attempts.min_backoff_us = (uint64_t)options->max_backoff_ms * 10;
  if (traits & RF_DOWNLOAD_RENEWS_EARLY) w->attempts.link_margin_ms = options->link_margin_ms;
  w->delivery = (rf_delivery){.truth = truth,
                              .attempts = &w->attempts,
                              .fails_in_order = traits & RF_DOWNLOAD_FAILS_IN_ORDER,
                              .quotes_cause = traits & RF_DOWNLOAD_QUOTES_CAUSE};
  w->bounds = (rf_chunk_bounds){
      .truth = truth,
      .max_chunks = options->max_chunks,
      .max_bytes = traits & RF_DOWNLOAD_BOUNDS_BYTES ? options->max_bytes : UINT64_MAX};
  w->sockets.bound = options->max_connections;
}

static void deliver(rf_watch *w, rf_read read, const rf_chunk_data *data,
                    const rf_download_error *error) {
  w->delivery.starved |= rf_allocation_failed() || rf_thread_creation_failed();
  rf_delivery_note(&w->delivery, read, data, error);
}

static void expect_nothing_left(rf_watch *w, const char *call) {
  w->closed = true;
  if (w->requests[RF_REQUEST_MANIFEST] + w->requests[RF_REQUEST_LINKS] +
      w->requests[RF_REQUEST_CHUNK]) {
    rf_fail("work-after-close", "%s returned while a request was under way.", call);
  } else if (w->sockets.count > 0) {
    rf_fail("work-after-close", "%s returned with connection %u still open.", call,
            w->sockets.open[0].number);
  }
  for (uint32_t i = 0; i < w->delivery.truth->chunk_count; i++) {
    if (!w->histories[i].holds_buffer) continue;
    rf_fail("work-after-close", "%s returned with chunk %u in %s, not released.", call, i,
            rf_history_name(w->histories[i].state));
  }
}

void rf_watch_open_failed(rf_watch *w, const rf_download_error *error) {
  rf_observe_begin();
  rf_event("open fails");
  deliver(w, RF_READ_ERROR, NULL, error);
  expect_nothing_left(w, "A failed open");
  rf_observe_end();
}

void rf_watch_read_begins(rf_watch *w) {
  rf_observe_begin();
  rf_event("read #%u", ++w->reads);
  w->reading = true;
  w->read_began_closed = w->closed;
  rf_observe_end();
}

bool rf_watch_read_ends(rf_watch *w, rf_read read, const rf_chunk_data *data,
                        const rf_download_error *error) {
  static const char *const phrases[] = {[RF_READ_END] = "end",
                                        [RF_READ_ERROR] = "error",
                                        [RF_READ_FAILED] = "already failed",
                                        [RF_READ_CLOSED] = "closed"};
  if ((unsigned)read > RF_READ_CLOSED) rf_give_up("the subject's read gave no rf_read");
  rf_observe_begin();
  w->reading = false;
  if (read == RF_READ_CHUNK) {
    rf_heap_remove(data->bytes);
    rf_event("read #%u gives %zu bytes", w->reads, data->size_bytes);
    if (w->read_began_closed) rf_watch_note_work(w, "still had a chunk to give");
  } else {
    rf_event("read #%u gives: %s", w->reads, phrases[read]);
  }
  deliver(w, read, data, error);
  bool right = !w->delivery.wrong;
  rf_observe_end();
  return right;
}

// After any fault, or while links are on their way, a worker may rightly be waiting.
void rf_watch_expect_full_window(const rf_watch *w) {
  bool has_fault = rf_attempts_any_failed(&w->attempts) || w->delivery.starved ||
                   rf_allocation_failed() || rf_thread_creation_failed();
  uint32_t fetching = w->requests[RF_REQUEST_CHUNK];
  bool is_busy = w->requests[RF_REQUEST_MANIFEST] + w->requests[RF_REQUEST_LINKS] > 0 ||
                 fetching >= w->options.threads || fetching >= w->options.max_connections;
  const rf_attempt_record *manifest = &w->attempts.records[RF_REQUEST_MANIFEST][0];
  bool is_polling = manifest->begun > 0 && !manifest->succeeded;
  if (has_fault || is_busy || is_polling || w->delivery.closing) return;
  // An empty chunk leaves no sign of having been read, so it is taken to be in the window still.
  uint32_t next = w->delivery.chunk;
  const rf_attempt_record *chunks = w->attempts.records[RF_REQUEST_CHUNK];
  while (next < w->delivery.truth->chunk_count && chunks[next].begun > 0) next++;
  rf_chunk_bounds_expect_full(&w->bounds, w->delivery.chunk, next);
}

static rf_close_scene scene_of(const rf_watch *w) {
  rf_close_scene scene = {.reading = w->reading, .evictions = w->sockets.closed_idle};
  for (uint32_t i = 0; i < w->delivery.truth->chunk_count; i++) {
    scene.chunk_states |= 1U << (w->histories[i].state % RF_CHUNK_STATES);
  }
  for (uint32_t kind = 0; kind <= RF_REQUEST_CHUNK; kind++) {
    scene.requests |= (uint32_t)(w->requests[kind] > 0) << kind;
  }
  return scene;
}

uint32_t rf_watch_close_begins(rf_watch *w) {
  rf_observe_begin();
  rf_event("close");
  if (!w->delivery.closing) w->scene = scene_of(w);
  w->delivery.closing = true;
  uint32_t jumps = rf_idle_jumps();
  rf_observe_end();
  return jumps;
}

void rf_watch_close_ends(rf_watch *w, uint32_t ticket) {
  rf_observe_begin();
  rf_event("close returns");
  if (rf_idle_jumps() != ticket) {
    rf_fail("close-stalls", "During close no thread could run until a timer fired.");
  }
  expect_nothing_left(w, "Close");
  rf_observe_end();
}

void rf_watch_expect_no_workers(const rf_watch *w) {
  if (rf_live_threads() > w->threads_before) rf_wait_quiet();
  if (rf_live_threads() > w->threads_before) {
    rf_fail("work-after-close", "After close had returned, %u of the download's threads lived on.",
            rf_live_threads() - w->threads_before);
  }
}
