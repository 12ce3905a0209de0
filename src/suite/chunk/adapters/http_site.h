// One run's real server and HTTP transport, and the checks that only real sockets allow.
#ifndef RIFFLE_SUITE_CHUNK_ADAPTERS_HTTP_SITE_H
#define RIFFLE_SUITE_CHUNK_ADAPTERS_HTTP_SITE_H

#include <riffle/transport.h>

#include "server/server.h"
#include "suite/chunk/rules/truth.h"

typedef struct rf_http_site {
  rf_transport transport;
  rf_truth truth;
  rf_server *server;
  uint32_t faults;  // a bit for each kind that the server has shown; touched in observer sections
  int descriptors_before;
} rf_http_site;

// The site must not move. `stall_ms` is the transport's; the options' observer is the site's own.
void rf_http_site_open(rf_http_site *site, rf_server_options options, uint32_t stall_ms);

// Stops both, and judges `credential-leaked`, descriptors left open, and whether the server gave
// cause for `error`, which is what the consumer got.
void rf_http_site_close(rf_http_site *site, const rf_download_error *error);

#endif
