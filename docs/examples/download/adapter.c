// Joins the fetcher to riffle, which plays both the storage and the reader.
#include <riffle/check_download.h>
#include <riffle/test.h>

#include "fetcher.h"

static void *open_fetcher(const rf_transport *transport, const rf_download_options *options,
                          rf_download_error *error) {
  return fetcher_open(transport, options->attempts, error);
}

static rf_read read_fetcher(void *self, rf_chunk_data *chunk, rf_download_error *error) {
  return fetcher_read(self, chunk, error);
}

static void close_fetcher(void *self) {
  fetcher_close(self);
}

static void free_fetcher(void *self) {
  fetcher_free(self);
}

void rf_test(void) {
  static const rf_download_subject subject = {
      .open = open_fetcher, .read = read_fetcher, .close = close_fetcher, .destroy = free_fetcher};
  rf_check_download(&subject);
}
