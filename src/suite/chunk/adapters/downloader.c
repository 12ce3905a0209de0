#include "suite/chunk/adapters/downloader.h"

static void *open_download(const rf_transport *transport, const rf_download_options *options,
                           rf_download_error *error) {
  // An option that equals its documented default is left out, which puts the default to the test.
  rf_download_options sparse = *options;
  if (sparse.max_chunks == sparse.threads) sparse.max_chunks = 0;
  if (sparse.max_connections == sparse.threads + 1) sparse.max_connections = 0;
  if (sparse.max_bytes == (uint64_t)512 << 20) sparse.max_bytes = 0;
  if (sparse.attempts == 5) sparse.attempts = 0;
  if (sparse.threads == 16) sparse.threads = 0;
  if (sparse.max_backoff_ms == 1500) sparse.max_backoff_ms = 0;
  if (sparse.max_retry_after_ms == 5000) sparse.max_retry_after_ms = 0;
  if (sparse.link_margin_ms == 60000) sparse.link_margin_ms = 0;
  if (sparse.idle_ms == 60000) sparse.idle_ms = 0;
  return rf_download_open(transport, &sparse, error);
}

static rf_read read_download(void *download, rf_chunk_data *chunk, rf_download_error *error) {
  return rf_download_read(download, chunk, error);
}

static void close_download(void *download) {
  rf_download_close(download);
}

static void destroy_download(void *download) {
  rf_download_destroy(download);
}

const rf_download_subject rf_downloader_subject = {
    .open = open_download,
    .read = read_download,
    .close = close_download,
    .destroy = destroy_download,
    .traits = RF_DOWNLOAD_BOUNDS_BYTES | RF_DOWNLOAD_HONOURS_RETRY_AFTER |
              RF_DOWNLOAD_SURVIVES_EXHAUSTION | RF_DOWNLOAD_EVICTS_IDLE |
              RF_DOWNLOAD_REPORTS_ATTEMPTS | RF_DOWNLOAD_FAILS_IN_ORDER | RF_DOWNLOAD_BACKS_OFF |
              RF_DOWNLOAD_RENEWS_EARLY | RF_DOWNLOAD_FILLS_WINDOW | RF_DOWNLOAD_UNPACKS |
              RF_DOWNLOAD_AWAITS_STATEMENT | RF_DOWNLOAD_QUOTES_CAUSE | RF_DOWNLOAD_BOUNDS_HEAP,
};
