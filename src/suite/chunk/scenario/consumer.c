// Plays a workload's consumer, and the thread that closes under it.
#include <stdlib.h>

#include "base/clock.h"
#include "base/lock.h"
#include "suite/chunk/rules/watch.h"
#include "suite/chunk/scenario/workload.h"
#include "worker/harness/harness.h"
#include "worker/harness/heap.h"

typedef struct consumer {
  const rf_download_workload *workload;
  const rf_download_subject *subject;
  void *download;
  rf_watch watch;
  rf_download_error error;
  uint32_t steps;  // touched in observer sections
  bool paused;
  bool closed_early;
  bool read_after_terminal;

  rf_mutex lock;
  pthread_cond_t cue;
  bool closer_cued RF_GUARDED_BY(lock);
} consumer;

static void close_download(consumer *c) {
  uint32_t ticket = rf_watch_close_begins(&c->watch);
  c->subject->close(c->download);
  rf_watch_close_ends(&c->watch, ticket);
}

static void cue_closer(consumer *c) {
  rf_lock(&c->lock);
  c->closer_cued = true;
  pthread_cond_signal(&c->cue);
  rf_unlock(&c->lock);
}

static void count_step(void *context) {
  consumer *c = context;
  rf_observe_begin();
  bool due = ++c->steps == c->workload->close_at_step;
  rf_observe_end();
  if (due) cue_closer(c);
}

static void *run_closer(void *context) {
  consumer *c = context;
  rf_lock(&c->lock);
  while (!c->closer_cued) rf_wait(&c->cue, &c->lock);
  rf_unlock(&c->lock);
  close_download(c);
  return NULL;
}

static void sleep_us(uint64_t us) {
  struct timespec left = rf_timespec_of_us(us);
  while (nanosleep(&left, &left) != 0) continue;
}

static void observe_quiet(consumer *c, bool before_pause) {
  bool evicts = c->subject->traits & RF_DOWNLOAD_EVICTS_IDLE;
  bool fills = c->subject->traits & RF_DOWNLOAD_FILLS_WINDOW;
  if (!(evicts || fills) || !rf_wait_quiet()) return;
  rf_observe_begin();
  if (fills) rf_watch_expect_full_window(&c->watch);
  if (evicts && before_pause) rf_sockets_mark_idle(&c->watch.sockets);
  if (evicts && !before_pause) rf_sockets_expect_evicted(&c->watch.sockets);
  rf_observe_end();
}

// A short pause ends within a first backoff.
static void pause_reading(consumer *c) {
  uint64_t tick_us = rf_us_of_ms(c->workload->tick_ms);
  rf_event("consumer pauses");
  c->paused = true;
  if (!c->workload->long_pause) {
    sleep_us(tick_us / 3);
    return;
  }
  observe_quiet(c, true);
  sleep_us(2 * rf_us_of_ms(c->workload->options.idle_ms));
  observe_quiet(c, false);
}

// Whether there may be more to read.
static bool read_once(consumer *c) {
  rf_chunk_data data = {0};
  rf_download_error error = {0};
  rf_watch_read_begins(&c->watch);
  rf_read read = c->subject->read(c->download, &data, &error);
  bool right = rf_watch_read_ends(&c->watch, read, &data, &error);
  if (read == RF_READ_ERROR) c->error = error;
  if (read == RF_READ_CHUNK) free(data.bytes);
  return right && read == RF_READ_CHUNK;
}

static void read_all(consumer *c) {
  const rf_download_workload *w = c->workload;
  uint32_t read = 0;
  do {
    read++;
    if (read == w->pause_before_read) pause_reading(c);
    c->closed_early = read == w->close_before_read;
    if (c->closed_early) return;
  } while (read_once(c));
  for (uint32_t i = 0; i < w->reads_after_terminal; i++) read_once(c);
  c->read_after_terminal = w->reads_after_terminal > 0;
}

static void consume(consumer *c) {
  const rf_download_workload *w = c->workload;
  if (w->close_at_step) {
    pthread_t closer = rf_spawn(run_closer, c, "closer");
    read_all(c);
    cue_closer(c);
    if (w->close_twice) close_download(c);
    pthread_join(closer, NULL);
  } else {
    read_all(c);
    close_download(c);
    if (w->close_twice) close_download(c);
  }
  if (w->reads_after_terminal) read_once(c);
  rf_watch_expect_no_workers(&c->watch);
  c->subject->destroy(c->download);
}

static void count_close(const consumer *c) {
  static const char *const in_state[RF_CHUNK_STATES] = {
      [RF_CHUNK_PENDING] = "close with a chunk pending",
      [RF_CHUNK_URL_FETCHED] = "close with a link just fetched",
      [RF_CHUNK_DOWNLOAD_IN_PROGRESS] = "close with a download in progress",
      [RF_CHUNK_DOWNLOAD_SUCCEEDED] = "close with a chunk just downloaded",
      [RF_CHUNK_PROCESSING_SUCCEEDED] = "close with a chunk ready",
      [RF_CHUNK_DOWNLOAD_FAILED] = "close with a chunk failed",
      [RF_CHUNK_PROCESSING_FAILED] = "close with a chunk corrupt",
      [RF_CHUNK_DOWNLOAD_RETRY] = "close during backoff",
      [RF_CHUNK_RELEASED] = "close with a chunk released",
  };
  const rf_close_scene *scene = &c->watch.scene;
  for (uint32_t state = 0; c->watch.has_states && state < RF_CHUNK_STATES; state++) {
    if (in_state[state]) rf_reach(in_state[state], scene->chunk_states >> state & 1);
  }
  rf_reach("close during the manifest request", scene->requests >> RF_REQUEST_MANIFEST & 1);
  rf_reach("close during a link request", scene->requests >> RF_REQUEST_LINKS & 1);
  rf_reach("close from another thread during a read", scene->reading);
  rf_reach("close twice", c->download && c->workload->close_twice);
  rf_reach("consumer closes early", c->closed_early);
}

static void count_result(const rf_watch *watch, const rf_truth *truth) {
  uint32_t count = watch->delivery.ended ? truth->chunk_count : 0;
  bool empty_middle = false;
  for (uint32_t i = 1; i + 1 < count; i++) empty_middle |= truth->sizes_bytes[i] == 0;
  rf_reach("result read to its end", watch->delivery.ended);
  rf_reach("result fails", watch->delivery.failed);
  rf_reach("no chunks", watch->delivery.ended && count == 0);
  rf_reach("empty first chunk", count > 1 && truth->sizes_bytes[0] == 0);
  rf_reach("empty middle chunk", empty_middle);
  rf_reach("empty last chunk", count > 1 && truth->sizes_bytes[count - 1] == 0);
}

static void count_variations(const consumer *c) {
  uint32_t traits = c->subject->traits;
  rf_reach("paused consumer", c->paused);
  rf_reach("read after the end or an error", c->read_after_terminal);
  rf_reach("window full of chunks", c->watch.bounds.met_chunks);
  if (traits & RF_DOWNLOAD_BOUNDS_BYTES)
    rf_reach("window full of bytes", c->watch.bounds.met_bytes);
  if (traits & RF_DOWNLOAD_EVICTS_IDLE) {
    rf_reach("idle connection evicted", c->watch.scene.evictions > 0);
  }
  if (traits & RF_DOWNLOAD_SURVIVES_EXHAUSTION) {
    rf_reach("failed allocation", rf_allocation_failed());
    rf_reach("failed thread creation", rf_thread_creation_failed());
  }
}

rf_download_error rf_download_workload_run(const rf_download_workload *workload,
                                           const rf_download_subject *subject,
                                           const rf_transport *transport, const rf_truth *truth) {
  consumer c = {.workload = workload, .subject = subject};
  rf_mark_scaffolding(&c, sizeof c);
  rf_mutex_init(&c.lock);
  pthread_cond_init(&c.cue, NULL);
  rf_name_thread("consumer");
  rf_watch_init(&c.watch, transport, &workload->options, subject->traits, truth);
  c.watch.after_step = workload->close_at_step ? count_step : NULL;
  c.watch.after_step_context = &c;
  c.watch.weighs_heap = workload->weighs_heap;

  rf_heap_count(workload->weighs_heap);
  rf_fail_allocation(workload->failing_allocation);
  rf_fail_thread_creation(workload->failing_thread);
  c.download = subject->open(&c.watch.transport, &c.watch.options, &c.error);
  if (c.download) {
    consume(&c);
  } else {
    rf_watch_open_failed(&c.watch, &c.error);
  }
  rf_heap_count(false);
  rf_fail_allocation(0);
  rf_fail_thread_creation(0);

  rf_observe_begin();
  count_close(&c);
  count_result(&c.watch, truth);
  count_variations(&c);
  rf_observe_end();
  pthread_cond_destroy(&c.cue);
  rf_mutex_destroy(&c.lock);
  return c.error;
}
