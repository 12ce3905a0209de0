// Downloads a result's chunks one at a time, on the caller's thread, through an rf_transport.
#ifndef FETCHER_H
#define FETCHER_H

#include <riffle/download.h>

typedef struct fetcher fetcher;

fetcher *fetcher_open(const rf_transport *transport, uint32_t attempts, rf_download_error *error);
rf_read fetcher_read(fetcher *self, rf_chunk_data *chunk, rf_download_error *error);
void fetcher_close(fetcher *self);  // from any thread
void fetcher_free(fetcher *self);

#endif
