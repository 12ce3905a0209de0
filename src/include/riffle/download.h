// Downloads the chunks of one result, several at once, and hands them over in order.
#ifndef RIFFLE_DOWNLOAD_H
#define RIFFLE_DOWNLOAD_H

#include <riffle/chunk.h>
#include <riffle/transport.h>

#ifdef __cplusplus
extern "C" {
#endif

// A field left as zero takes the default that stands beside it.
typedef struct rf_download_options {
  uint32_t threads;             // downloads at once: 16
  uint32_t max_chunks;          // started and not yet read: as many as threads
  uint64_t max_bytes;           // the same in bytes, which the next chunk to read may pass: 512 MiB
  uint32_t max_connections;     // one more than threads
  uint32_t attempts;            // for each chunk and each page of links: 5
  uint32_t max_backoff_ms;      // between attempts: 1,500
  uint32_t max_retry_after_ms;  // the longest Retry-After to honour: 5,000
  uint32_t link_margin_ms;      // a link counts as expired this much early: 60,000
  uint32_t idle_ms;             // an unused connection is closed after this long: 60,000
  rf_chunk_listener *on_change;
  void *on_change_context;
} rf_download_options;

typedef enum rf_read {
  RF_READ_CHUNK,
  RF_READ_END,     // every chunk has been read
  RF_READ_ERROR,   // the next chunk cannot be had; this comes once
  RF_READ_FAILED,  // every read after that
  RF_READ_CLOSED,  // closed before the end or an error
} rf_read;

typedef struct rf_chunk_data {
  void *bytes;  // from malloc: the reader frees it
  size_t size_bytes;
  uint32_t chunk_count;  // of the whole result, for showing progress
} rf_chunk_data;

typedef struct rf_download rf_download;

// Starts the download and returns at once. Both structs are copied; the transport's context must
// last until close returns. Gives NULL and fills `error` if memory or threads ran out.
rf_download *rf_download_open(const rf_transport *transport, const rf_download_options *options,
                              rf_download_error *error);

// Waits for the next chunk. Fills `chunk` for RF_READ_CHUNK, and `error` for RF_READ_ERROR and
// RF_READ_FAILED. Every chunk before a failed one is delivered first.
rf_read rf_download_read(rf_download *download, rf_chunk_data *chunk, rf_download_error *error);

// Interrupts requests, sleeps and reads, waits for the download's threads, and then releases every
// chunk and connection. Any thread may call it, any number of times; each call waits for all that.
void rf_download_close(rf_download *download);

// Closes the download if need be, and frees it. No other call on it may be under way.
void rf_download_destroy(rf_download *download);

#ifdef __cplusplus
}
#endif

#endif
