// The statement API and its storage, on two free loopback ports, showing the faults of a plan.
// Any thread may call any function, until rf_server_stop.
#ifndef RIFFLE_SERVER_SERVER_H
#define RIFFLE_SERVER_SERVER_H

#include "server/content.h"

typedef struct rf_server rf_server;

typedef enum {
  RF_ENDPOINT_STATEMENT,
  RF_ENDPOINT_PAGE,
  RF_ENDPOINT_CHUNK,
  RF_ENDPOINT_UNKNOWN
} rf_endpoint;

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
  uint32_t index;    // of the chunk, or of the page's first
  uint32_t attempt;  // at this route and index, from 1
  rf_fault fault;
  bool link_ran_out;  // the fault is RF_FAULT_EXPIRED by the clock, and none of the planned series
  const char *mistake;  // a literal that says why the request itself was refused, or NULL
  int status;           // 0 if none is sent
  bool leaks_token;     // storage was sent the token, or an Authorization header
} rf_exchange;

typedef struct {
  const rf_plan *plan;  // copied
  // Served in place of the plan's rows if not NULL, and to be kept until the server stops. Chunks
  // past the plan's last have no faults.
  const rf_content *content;
  uint32_t stall_ms;
  uint32_t trickle_ms;     // for a whole trickled body; also the pause of a slow first chunk
  uint32_t short_link_ms;  // the life of an RF_LINK_SHORT link
  bool link_headers;       // links come with `http_headers`, and storage insists on them
  rf_sizes sizes;
  // Optional. Called before each answer, on a server's thread, one call at a time. It must not
  // call the server.
  void (*observe)(void *context, const rf_exchange *exchange);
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
// Takes links, the token and header values out of `text`, which does not grow.
void rf_server_redact(const rf_server *server, char *text);

// What was asked for: "statement", "links from 2", "chunk 1" or "other".
void rf_exchange_name(const rf_exchange *exchange, char *text, size_t size);
// A line for a request log, such as "chunk 1, attempt 2: 200, body 127 bytes short".
void rf_exchange_describe(const rf_exchange *exchange, char *text, size_t size);

#endif
