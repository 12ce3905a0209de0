// What a downloader asks of the network. A transport makes single requests for one result; retry,
// renewal, ordering and the pooling of connections are the downloader's.
//
// Start every struct here as zeros: new fields come at the end, and zero keeps the old behaviour.
#ifndef RIFFLE_TRANSPORT_H
#define RIFFLE_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rf_cause {
  RF_CAUSE_NONE,
  RF_CAUSE_NETWORK,      // refused, reset or cut short
  RF_CAUSE_TIMEOUT,      // silent for too long
  RF_CAUSE_STATUS,       // an HTTP status other than 200
  RF_CAUSE_CORRUPT,      // a whole reply that fails its size, its checksum or its syntax
  RF_CAUSE_REJECTED,     // no retry can help: past a limit, an untrusted server, a failed statement
  RF_CAUSE_RESOURCES,    // no memory, thread or descriptor
  RF_CAUSE_INTERRUPTED,  // stopped by `interrupt`, or by the receiver
  RF_CAUSE_PENDING,      // the statement has not finished: ask for the manifest again later
} rf_cause;

typedef struct rf_download_error {
  rf_cause cause;
  int status;         // for RF_CAUSE_STATUS
  char message[256];  // never holds a link, a header's value or a token
} rf_download_error;

typedef struct rf_link {
  uint32_t chunk;
  uint64_t size_bytes;   // as in the manifest
  uint32_t lifetime_ms;  // from now; 0 if it has expired
  const char *secret;    // all that the transport needs to fetch the chunk; copy it, never log it
} rf_link;

typedef enum rf_request_kind {
  RF_REQUEST_MANIFEST,  // gives `manifest` once, then `link` for the first page, if it has one
  RF_REQUEST_LINKS,     // gives `link` for each of a page that starts at `chunk`; also renews
  RF_REQUEST_CHUNK,     // gives `bytes` as they arrive: decoded, unless the reply is `packed`
} rf_request_kind;

// The callbacks run on the thread that made the request, and their arguments last for the call.
// One that returns false ends the request. Only those that `kind` names are needed. A request may
// fail after calling them; the next attempt then starts from the beginning.
typedef struct rf_request {
  rf_request_kind kind;
  uint32_t chunk;
  const char *secret;  // for RF_REQUEST_CHUNK: that of the chunk's link
  void *receiver;
  bool (*manifest)(void *receiver, const uint64_t *sizes_bytes, uint32_t chunk_count);
  bool (*link)(void *receiver, const rf_link *link);
  bool (*bytes)(void *receiver, const void *bytes, size_t size_bytes);
  bool takes_packed;  // the caller can deal with a `packed` reply
} rf_request;

typedef struct rf_reply {
  rf_download_error error;  // its cause is RF_CAUSE_NONE on success
  uint32_t retry_after_ms;  // how long the server asked to be left alone, or 0
  // The manifest gave this chunk's size before decoding, and so the bytes came undecoded. `unpack`
  // turns them into `decoded_bytes`, once the caller has room for that many.
  bool packed;
  uint64_t decoded_bytes;
} rf_reply;

// Any thread may call these. A connection serves one request at a time, and may be used again
// after a success, an RF_CAUSE_STATUS or an RF_CAUSE_PENDING.
typedef struct rf_transport {
  void *context;
  // Does not block: the first request reaches the network. NULL means that resources ran out.
  void *(*connect)(void *context);
  void (*disconnect)(void *context, void *connection);
  // Blocks until the reply is over. `reply` starts as zeros. The caller checks a chunk's size.
  void (*request)(void *context, void *connection, const rf_request *request, rf_reply *reply);
  // Ends every request promptly, those under way and all later ones.
  void (*interrupt)(void *context);
  // Needed only if a reply may be `packed`. These two fill `error` before they give false.
  bool (*unpack)(void *context, uint32_t chunk, const void *packed, size_t packed_bytes,
                 void *decoded, size_t decoded_bytes, rf_download_error *error);
  // May be NULL. Looks in a decoded chunk of the right size for other signs that it is not whole.
  bool (*verify)(void *context, uint32_t chunk, const void *bytes, size_t size_bytes,
                 rf_download_error *error);
} rf_transport;

#ifdef __cplusplus
}
#endif

#endif
