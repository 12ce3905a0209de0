// Takes one chunk's body off the wire, and gives it to the request's receiver.
//
// With LZ4, the service's `byte_count` has had three meanings:
//
//   in the manifest   in the link   how it shows
//   decoded           on the wire   the two differ
//   on the wire       on the wire   they agree, and the body is that long
//   decoded           decoded       they agree, and the body is of another length
//
// In the second, nothing says how much memory the chunk will need. So it is passed on packed, and
// decoded here only to check and measure it.
#ifndef RIFFLE_LIB_CHUNK_HTTP_BODY_H
#define RIFFLE_LIB_CHUNK_HTTP_BODY_H

#include "lib/chunk/http/buffer.h"
#include "lib/chunk/http/decoder.h"

#define RF_UNKNOWN_LENGTH UINT64_MAX

// Start it with the first five members.
typedef struct rf_http_body {
  const rf_request *request;
  rf_decoder *decoder;  // NULL without LZ4
  uint64_t manifest_bytes;
  uint64_t link_bytes;
  rf_reply *reply;

  uint64_t wire_bytes;
  rf_buffer held;  // a body of unknown length, until its end tells which size was meant
} rf_http_body;

// The most that may come over the wire.
uint64_t rf_http_body_limit(const rf_http_body *body);

// `length_bytes` is the whole body's. Before it gives false it fills the reply's error.
bool rf_http_body_feed(rf_http_body *body, const void *bytes, size_t size_bytes,
                       uint64_t length_bytes);

// Ends every body. Unless the reply has failed already, it judges the whole.
void rf_http_body_finish(rf_http_body *body);

// Decodes a body that was passed on packed, into room for its `decoded_bytes`.
bool rf_http_body_unpack(const void *packed, size_t packed_bytes, void *decoded,
                         size_t decoded_bytes, rf_download_error *error);

#endif
