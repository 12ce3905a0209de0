// Put a downloader of your own through every chunk scenario, fault and rule.
#ifndef RIFFLE_CHECK_DOWNLOAD_H
#define RIFFLE_CHECK_DOWNLOAD_H

#include <riffle/download.h>

#ifdef __cplusplus
extern "C" {
#endif

// Promises that not every downloader makes. Each one adds a check or a fault.
enum {
  RF_DOWNLOAD_BOUNDS_BYTES = 1 << 0,         // it keeps to `max_bytes`
  RF_DOWNLOAD_HONOURS_RETRY_AFTER = 1 << 1,  // up to `max_retry_after_ms`
  RF_DOWNLOAD_SURVIVES_EXHAUSTION = 1 << 2,  // malloc and pthread_create may fail under it
  RF_DOWNLOAD_EVICTS_IDLE = 1 << 3,          // it closes a connection unused for `idle_ms`
  RF_DOWNLOAD_REPORTS_ATTEMPTS = 1 << 4,     // each attempt moves its chunk to "in progress"
  RF_DOWNLOAD_FAILS_IN_ORDER = 1 << 5,       // every chunk before a failed one is delivered
  RF_DOWNLOAD_BACKS_OFF = 1 << 6,            // it pauses before each retry
  RF_DOWNLOAD_RENEWS_EARLY = 1 << 7,         // it renews a link that is within `link_margin_ms`
  RF_DOWNLOAD_FILLS_WINDOW = 1 << 8,         // it fetches ahead, in order, up to every bound
  RF_DOWNLOAD_UNPACKS = 1 << 9,              // it sets `takes_packed`, and calls `verify`
  RF_DOWNLOAD_AWAITS_STATEMENT = 1 << 10,    // it asks again after RF_CAUSE_PENDING
  RF_DOWNLOAD_QUOTES_CAUSE = 1 << 11,        // its error quotes the message of the last reply
  RF_DOWNLOAD_BOUNDS_HEAP = 1 << 12,         // with BOUNDS_BYTES: what it mallocs keeps to that too
};

// The four calls have the contracts of their rf_download_ namesakes. Start the table as zeros: new
// fields come at the end, and zero keeps the old behaviour.
typedef struct rf_download_subject {
  // Every option is set. Keep to `max_chunks`, `max_connections` and `attempts`, and call
  // `on_change` if your chunks have states; the rest is advice. It may block on the manifest.
  void *(*open)(const rf_transport *transport, const rf_download_options *options,
                rf_download_error *error);
  // May give a chunk in several pieces, may skip an empty one, and need not set `chunk_count`. An
  // error keeps the cause and status of the transport's reply, or is RF_CAUSE_CORRUPT for a chunk
  // of the wrong size.
  rf_read (*read)(void *download, rf_chunk_data *chunk, rf_download_error *error);
  void (*close)(void *download);
  void (*destroy)(void *download);
  uint32_t traits;
} rf_download_subject;

// One run: draws a result and its faults, drives the subject and reports broken rules. Call it
// once from rf_test().
void rf_check_download(const rf_download_subject *subject);

#ifdef __cplusplus
}
#endif

#endif
