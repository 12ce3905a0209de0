// Follows a download's connections: `evicted-in-use`, and `bound-exceeded` for their number.
// Each has a number from 1 that is never used again, so a stale handle shows in every build.
#ifndef RIFFLE_SUITE_CHUNK_RULES_SOCKETS_H
#define RIFFLE_SUITE_CHUNK_RULES_SOCKETS_H

#include <stdbool.h>
#include <stdint.h>

enum { RF_MAX_WATCHED_SOCKETS = 72 };

typedef struct rf_watched_socket {
  uint32_t number;
  void *connection;  // the transport's own
  bool busy;
  bool doomed;  // closed while busy: it goes when its request ends
  bool broken;  // its last request left it unfit for another
  bool marked_idle;
} rf_watched_socket;

// Set `bound`, and leave the rest as zeros.
typedef struct rf_sockets {
  uint32_t bound;
  uint32_t opened;
  uint32_t count;
  uint32_t closed_idle;  // closed though fit for another request
  rf_watched_socket open[RF_MAX_WATCHED_SOCKETS];
} rf_sockets;

// Gives the new connection's number, or 0 if there are far too many.
uint32_t rf_sockets_open(rf_sockets *sockets, void *connection);

// Gives the connection to make the request on, or NULL if a rule forbids it.
void *rf_sockets_begin_request(rf_sockets *sockets, uint32_t number);

// These two give a connection that should now really be closed, or NULL.
void *rf_sockets_end_request(rf_sockets *sockets, uint32_t number, bool reusable);
void *rf_sockets_close(rf_sockets *sockets, uint32_t number);

// Connections that are idle at the first call must be gone by the second, unless used since.
void rf_sockets_mark_idle(rf_sockets *sockets);
void rf_sockets_expect_evicted(const rf_sockets *sockets);

#endif
