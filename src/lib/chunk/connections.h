// A bounded pool of a transport's connections, and the evictor that closes idle ones.
#ifndef RIFFLE_LIB_CHUNK_CONNECTIONS_H
#define RIFFLE_LIB_CHUNK_CONNECTIONS_H

#include <riffle/transport.h>

typedef struct rf_connections rf_connections;

// The slot is the holder's alone until it is released.
typedef struct rf_lease {
  struct rf_connection_slot *slot;
  void *connection;
} rf_lease;

// NULL if memory ran out. The transport must outlast the pool.
rf_connections *rf_connections_create(const rf_transport *transport, uint32_t capacity,
                                      uint32_t idle_ms);
void rf_connections_destroy(rf_connections *pool);

// Waits for a connection. Gives false and fills `error` if the pool stops or none can be made.
bool rf_connections_acquire(rf_connections *pool, rf_lease *lease, rf_download_error *error);
void rf_connections_release(rf_connections *pool, rf_lease lease, bool reusable);

// The body of the evictor's thread. It returns once the pool has stopped.
void rf_connections_evict(rf_connections *pool);

// Turns away those who wait for a connection, now and later.
void rf_connections_stop(rf_connections *pool);

// Closes every connection that is not leased.
void rf_connections_drain(rf_connections *pool);

#endif
