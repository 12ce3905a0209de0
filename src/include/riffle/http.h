// A transport for the statement API and object storage, over HTTP and HTTPS.
#ifndef RIFFLE_HTTP_H
#define RIFFLE_HTTP_H

#include <riffle/transport.h>

#ifdef __cplusplus
extern "C" {
#endif

// Start it as zeros. The strings are copied.
typedef struct rf_http_options {
  const char *url;      // the statement's: https://HOST/api/2.0/sql/statements/ID
  const char *token;    // goes to the API alone; may be NULL
  const char *ca_file;  // certificates to trust in place of the system's; may be NULL
  uint32_t stall_ms;    // this long with nothing received is a timeout; 0 means 30,000
} rf_http_options;

// Fills `transport`, which serves one download, or gives false and fills `error`. It makes no
// request. The program should ignore SIGPIPE, which a TLS library may raise.
bool rf_http_open(rf_transport *transport, const rf_http_options *options,
                  rf_download_error *error);

// Call it once the download has been closed.
void rf_http_close(rf_transport *transport);

#ifdef __cplusplus
}
#endif

#endif
