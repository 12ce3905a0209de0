// Opening and closing a download: its options, its threads and the order in which they end.
#include <stdlib.h>

#include "lib/chunk/clock.h"
#include "lib/chunk/error.h"
#include "lib/chunk/links.h"
#include "lib/chunk/window.h"
#include "lib/chunk/worker.h"

enum { HELPER_THREADS = 2 };  // the link thread and the evictor

static uint32_t or_default(uint32_t value, uint32_t fallback) {
  return value ? value : fallback;
}

static rf_download_options with_defaults(rf_download_options options) {
  options.threads = or_default(options.threads, 16);
  options.max_chunks = or_default(options.max_chunks, options.threads);
  options.max_bytes = options.max_bytes ? options.max_bytes : (uint64_t)512 << 20;
  options.max_connections = or_default(options.max_connections, options.threads + 1);
  options.attempts = or_default(options.attempts, 5);
  options.max_backoff_ms = or_default(options.max_backoff_ms, 1500);
  options.max_retry_after_ms = or_default(options.max_retry_after_ms, 5000);
  options.link_margin_ms = or_default(options.link_margin_ms, 60000);
  options.idle_ms = or_default(options.idle_ms, 60000);
  return options;
}

static rf_download *create(const rf_transport *transport,
                           rf_download_options options) RF_UNCHECKED {
  size_t threads = (size_t)options.threads + HELPER_THREADS;
  rf_download *d = calloc(1, sizeof *d + threads * sizeof *d->threads);
  if (!d) return NULL;
  d->transport = *transport;
  d->options = options;
  d->connections = rf_connections_create(&d->transport, options.max_connections, options.idle_ms);
  if (!d->connections) {
    free(d);
    return NULL;
  }
  d->jitter_seed = rf_monotonic_us();
  d->failed_chunk = RF_NO_CHUNK;
  rf_mutex_init(&d->lock);
  rf_mutex_init(&d->close_lock);
  pthread_cond_init(&d->claimable, NULL);
  pthread_cond_init(&d->link_wanted, NULL);
  pthread_cond_init(&d->link_answered, NULL);
  pthread_cond_init(&d->readable, NULL);
  rf_monotonic_cond_init(&d->closed);
  return d;
}

static void *run_links(void *download) {
  pthread_setname_np(pthread_self(), "links");
  rf_links_serve(download);
  return NULL;
}

static void *run_evictor(void *download) {
  pthread_setname_np(pthread_self(), "evictor");
  rf_connections_evict(((rf_download *)download)->connections);
  return NULL;
}

static void *run_worker(void *download) {
  pthread_setname_np(pthread_self(), "download");
  rf_download_work(download);
  return NULL;
}

// Gives pthread_create's error. Nobody else can close the download yet.
static int start_threads(rf_download *d) RF_UNCHECKED {
  static void *(*const bodies[])(void *) = {run_links, run_evictor, run_worker};
  for (size_t i = 0; i < (size_t)d->options.threads + HELPER_THREADS; i++) {
    int error =
        pthread_create(&d->threads[i], NULL, bodies[i < HELPER_THREADS ? i : HELPER_THREADS], d);
    if (error) return error;
    d->thread_count++;
  }
  return 0;
}

rf_download *rf_download_open(const rf_transport *transport, const rf_download_options *options,
                              rf_download_error *error) {
  rf_download *d = create(transport, with_defaults(*options));
  if (!d) {
    rf_download_error_set(error, RF_CAUSE_RESOURCES, "no memory to start the download");
    return NULL;
  }
  int number = start_threads(d);
  if (number == 0) return d;
  rf_download_destroy(d);
  rf_download_error_set(error, RF_CAUSE_RESOURCES, "cannot start a thread (errno %d)", number);
  return NULL;
}

// Wakes every thread from whatever it waits for. False if that has been done before.
static bool interrupt(rf_download *d) {
  rf_lock(&d->lock);
  bool first = !d->closing;
  d->closing = true;
  rf_unlock(&d->lock);
  if (!first) return false;
  pthread_cond_broadcast(&d->claimable);
  pthread_cond_signal(&d->link_wanted);
  pthread_cond_broadcast(&d->link_answered);
  pthread_cond_broadcast(&d->readable);
  pthread_cond_broadcast(&d->closed);
  rf_connections_stop(d->connections);
  d->transport.interrupt(d->transport.context);
  return true;
}

static void join_threads_locked(rf_download *d) RF_REQUIRES(d->close_lock) {
  while (d->thread_count > 0) pthread_join(d->threads[--d->thread_count], NULL);
}

void rf_download_close(rf_download *d) {
  rf_lock(&d->close_lock);
  if (interrupt(d)) {
    join_threads_locked(d);
    rf_chunks_release(d);
    rf_connections_drain(d->connections);
  }
  rf_unlock(&d->close_lock);
}

void rf_download_destroy(rf_download *d) {
  rf_download_close(d);
  rf_chunks_destroy(d);
  rf_connections_destroy(d->connections);
  pthread_cond_destroy(&d->closed);
  pthread_cond_destroy(&d->readable);
  pthread_cond_destroy(&d->link_answered);
  pthread_cond_destroy(&d->link_wanted);
  pthread_cond_destroy(&d->claimable);
  rf_mutex_destroy(&d->close_lock);
  rf_mutex_destroy(&d->lock);
  free(d);
}
