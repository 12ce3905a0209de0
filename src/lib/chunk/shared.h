// What the threads of one download share. The link thread fetches the manifest and then pages of
// links on demand, workers claim chunks in order, and the reader takes them in order.
//
// Lock order: `close_lock`, `lock`, a chunk's own. The pool's lock is never held with `lock`.
#ifndef RIFFLE_LIB_CHUNK_SHARED_H
#define RIFFLE_LIB_CHUNK_SHARED_H

#include <riffle/download.h>

#include "base/lock.h"
#include "lib/chunk/connections.h"

typedef struct rf_held_link {
  char *secret;       // owned, or NULL
  uint64_t stale_us;  // when it starts to count as expired
} rf_held_link;

typedef struct rf_entry {
  uint64_t size_bytes;     // as the manifest gave it
  uint64_t decoded_bytes;  // the same, unless it came packed
  uint64_t extra_bytes;    // of the window, taken to unpack it
  rf_held_link link;       // until the chunk's worker takes it
  bool wants_link;         // set by the worker; cleared by the link thread once it has an answer
  bool link_failed;        // its page used up its attempts, whatever a later page brings
  bool ready;              // `chunk` holds the data
  rf_chunk *chunk;  // from its claim until it is read; only its worker moves it before `ready`
} rf_entry;

#define RF_NO_CHUNK UINT32_MAX

struct rf_download {
  rf_transport transport;
  rf_download_options options;
  rf_connections *connections;
  uint64_t jitter_seed;
  uint32_t polls;  // of an unfinished statement; the link thread's own

  rf_mutex lock;
  pthread_cond_t claimable;      // workers wait for room in the window
  pthread_cond_t link_wanted;    // the link thread waits for a worker to ask
  pthread_cond_t link_answered;  // workers wait for the link thread
  pthread_cond_t readable;       // the reader waits for the next chunk, and workers to unpack
  pthread_cond_t closed;         // backoffs sleep on this
  bool closing RF_GUARDED_BY(lock);
  rf_entry *entries RF_GUARDED_BY(lock);  // NULL until the manifest has come
  uint32_t chunk_count RF_GUARDED_BY(lock);
  uint32_t delivered RF_GUARDED_BY(lock);  // the window runs from here
  uint32_t claimed RF_GUARDED_BY(lock);    // to here
  uint64_t window_bytes RF_GUARDED_BY(lock);
  uint32_t waiting_to_unpack RF_GUARDED_BY(lock);
  uint32_t failed_chunk RF_GUARDED_BY(lock);  // the first that cannot be had, or RF_NO_CHUNK
  rf_download_error failure RF_GUARDED_BY(lock);
  bool failure_delivered RF_GUARDED_BY(lock);

  rf_mutex close_lock;
  uint32_t thread_count RF_GUARDED_BY(close_lock);  // started and not yet joined
  pthread_t threads[] RF_GUARDED_BY(close_lock);
};

#endif
