// An API and its storage, on two free loopback ports, showing the faults of a plan. Any thread may
// call any function, until rf_server_stop.
#ifndef RIFFLE_SERVER_SERVER_H
#define RIFFLE_SERVER_SERVER_H

#include "server/authority.h"
#include "server/content.h"
#include "server/protocol.h"

typedef struct rf_server rf_server;

typedef enum {
  RF_ENDPOINT_STATEMENT,  // or an object's HEAD
  RF_ENDPOINT_PAGE,
  RF_ENDPOINT_CHUNK,
  RF_ENDPOINT_SESSION,
  RF_ENDPOINT_POLL,
  RF_ENDPOINT_CLOSING,
  RF_ENDPOINT_ASIDE,  // such as telemetry: it is answered, and neither failed nor counted
  RF_ENDPOINT_UNKNOWN
} rf_endpoint;

enum { RF_CLOSES_STATEMENT, RF_CLOSES_SESSION, RF_EXCHANGE_NAME_SIZE = 128 };

// What `byte_count` counts in an LZ4 result. The service has had each. Cases hold these numbers.
typedef enum {
  RF_SIZES_DECODED,
  RF_SIZES_WIRE_IN_LINKS,  // and decoded in the manifest
  RF_SIZES_WIRE,
} rf_sizes;

// One request, and what the server chose to do with it. It holds no secret.
typedef struct {
  double arrived_s;  // on CLOCK_MONOTONIC, by the kernel's account: a late server adds nothing
  rf_endpoint route;
  uint32_t index;                    // of the chunk, the page's first or the poll; or RF_CLOSES_*
  char name[RF_EXCHANGE_NAME_SIZE];  // such as "statement", "links from 2" or "chunk 1"
  uint64_t from, to;                 // the bytes of an object, up to but not including `to`
  uint32_t attempt;                  // at this route and index, from 1
  rf_fault fault;
  rf_timing timing;
  bool link_ran_out;  // the fault is RF_FAULT_EXPIRED by the clock, and none of the planned series
  const char *mistake;  // a literal that says why the request itself was refused, or NULL
  int status;           // 0 if none is sent
  bool leaks_token;     // storage was sent the token, or an Authorization header
  bool has_effect;      // it changes something on the server, so it is not safe to repeat
  bool gives_result;    // its answer, if whole, says that the result is there
  bool is_packed;       // a chunk in LZ4 or gzip
  bool is_arrow;
} rf_exchange;

typedef struct {
  const rf_plan *plan;            // copied
  const rf_protocol *protocol;    // NULL for the first
  const rf_authority *authority;  // for HTTPS, or NULL
  // Served in place of the plan's rows if not NULL, and to be kept until the server stops. Chunks
  // past the plan's last have no faults.
  const rf_content *content;
  uint32_t stall_ms;
  uint32_t trickle_ms;     // for a whole trickled body; also the pause of a slow first chunk
  uint32_t short_link_ms;  // the life of an RF_LINK_SHORT link
  bool link_headers;       // links come with headers, and storage insists on them
  rf_sizes sizes;
  // Both are optional. They are called on a server's thread, one call at a time, and must not call
  // the server: the first before each answer, and the second when one that has waited goes on.
  void (*observe)(void *context, const rf_exchange *exchange);
  void (*observe_release)(void *context, const rf_exchange *exchange);
  void *context;
} rf_server_options;

// NULL on failure, and errno says why.
rf_server *rf_server_start(const rf_server_options *options);
// Cuts stalls short, and leaves no thread or descriptor.
void rf_server_stop(rf_server *server);

// These three last until the server stops.
const char *rf_server_url(const rf_server *server);
const char *rf_server_token(const rf_server *server);
const rf_content *rf_server_content(const rf_server *server);

// The `byte_count` of a chunk in the manifest.
uint64_t rf_server_declared_bytes(const rf_server *server, uint32_t index);

// Whether some answer is being held back on purpose, with its client still connected.
bool rf_server_is_stalling(rf_server *server);
// Whether some answer waits for its turn, and no other is still on its way. Only the owner can tell
// when the client has gone quiet, so it must then give the next turn.
bool rf_server_has_turn_to_give(rf_server *server);
void rf_server_give_turn(rf_server *server);

// Connections that ended with no request, as after a failed handshake or bytes that are not HTTP.
uint32_t rf_server_fruitless_connections(rf_server *server);
// Takes links, the token and header values out of `text`, which does not grow.
void rf_server_redact(const rf_server *server, char *text);

// Whether the plan spoilt it. A link that ran out by the clock is not counted.
bool rf_exchange_was_failed(const rf_exchange *exchange);
// A line for a request log, such as "chunk 1, attempt 2: 200, body 127 bytes short".
void rf_exchange_describe(const rf_exchange *exchange, char *text, size_t size);

#endif
