// A transport for the statement API and object storage, over HTTP and HTTPS.
#ifndef RIFFLE_HTTP_H
#define RIFFLE_HTTP_H

#include <riffle/transport.h>

#ifdef __cplusplus
extern "C" {
#endif

// Start it as zeros. The strings are copied.
typedef struct rf_http_options {
  const char *url;        // the statement's: https://HOST/api/2.0/sql/statements/ID
  const char *token;      // goes to the API alone; may be NULL
  const char *ca_file;    // certificates to trust in place of the system's; may be NULL
  uint32_t stall_ms;      // this long with nothing received is a timeout; 0 means 30,000
  bool accept_truncated;  // take a result that the service has cut off, in place of failing
} rf_http_options;

typedef enum rf_http_format {
  RF_FORMAT_UNKNOWN,
  RF_FORMAT_CSV,
  RF_FORMAT_JSON_ARRAY,
  RF_FORMAT_ARROW_STREAM,
} rf_http_format;

typedef struct rf_http_result {
  rf_http_format format;
  bool truncated;  // the service cut it off at a limit
} rf_http_result;

// Fills `transport`, which serves one download, or gives false and fills `error`. It makes no
// request. The program should ignore SIGPIPE, which a TLS library may raise.
bool rf_http_open(rf_transport *transport, const rf_http_options *options,
                  rf_download_error *error);

// What the manifest said. It is zeros until the download's first read has returned.
rf_http_result rf_http_describe(const rf_transport *transport);

// Call it once the download has been closed.
void rf_http_close(rf_transport *transport);

#ifdef __cplusplus
}
#endif

#endif
