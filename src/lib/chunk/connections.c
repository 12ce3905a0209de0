#include "lib/chunk/connections.h"

#include <stdlib.h>

#include "lib/chunk/clock.h"
#include "lib/chunk/error.h"

typedef struct rf_connection_slot {
  bool leased;
  void *connection;  // as it was last released, or NULL
  uint64_t released_us;
} slot;

struct rf_connections {
  const rf_transport *transport;
  uint32_t capacity;
  uint64_t idle_us;

  rf_mutex lock;
  pthread_cond_t slot_free;
  pthread_cond_t stopping;
  bool stopped RF_GUARDED_BY(lock);
  slot slots[] RF_GUARDED_BY(lock);
};

rf_connections *rf_connections_create(const rf_transport *transport, uint32_t capacity,
                                      uint32_t idle_ms) {
  rf_connections *pool = calloc(1, sizeof *pool + capacity * sizeof(slot));
  if (!pool) return NULL;
  pool->transport = transport;
  pool->capacity = capacity;
  pool->idle_us = rf_us_of_ms(idle_ms);
  rf_mutex_init(&pool->lock);
  pthread_cond_init(&pool->slot_free, NULL);
  rf_monotonic_cond_init(&pool->stopping);
  return pool;
}

void rf_connections_destroy(rf_connections *pool) {
  pthread_cond_destroy(&pool->stopping);
  pthread_cond_destroy(&pool->slot_free);
  rf_mutex_destroy(&pool->lock);
  free(pool);
}

// The first open connection, so that the later ones can grow idle; or else an empty slot.
static slot *find_free_locked(rf_connections *pool) RF_REQUIRES(pool->lock) {
  slot *empty = NULL;
  for (slot *s = pool->slots; s < pool->slots + pool->capacity; s++) {
    if (s->leased) continue;
    if (s->connection) return s;
    if (!empty) empty = s;
  }
  return empty;
}

static rf_lease lease_locked(rf_connections *pool, slot *s) RF_REQUIRES(pool->lock) {
  (void)pool;
  s->leased = true;
  return (rf_lease){.slot = s, .connection = s->connection};
}

bool rf_connections_acquire(rf_connections *pool, rf_lease *lease, rf_download_error *error) {
  slot *found = NULL;
  rf_lock(&pool->lock);
  while (!pool->stopped && !(found = find_free_locked(pool))) {
    rf_wait(&pool->slot_free, &pool->lock);
  }
  if (found) *lease = lease_locked(pool, found);
  rf_unlock(&pool->lock);
  if (!found) {
    rf_download_error_set(error, RF_CAUSE_INTERRUPTED, "the download was closed");
    return false;
  }

  if (!lease->connection) lease->connection = pool->transport->connect(pool->transport->context);
  if (lease->connection) return true;
  rf_connections_release(pool, *lease, true);
  rf_download_error_set(error, RF_CAUSE_RESOURCES, "no memory or descriptor for a connection");
  return false;
}

void rf_connections_release(rf_connections *pool, rf_lease lease, bool reusable) {
  // The slot stays leased until its connection has gone, so the bound holds at every moment.
  if (!reusable) pool->transport->disconnect(pool->transport->context, lease.connection);
  rf_lock(&pool->lock);
  *lease.slot =
      (slot){.connection = reusable ? lease.connection : NULL, .released_us = rf_monotonic_us()};
  pthread_cond_signal(&pool->slot_free);
  rf_unlock(&pool->lock);
}

// The connection that has been idle longest. One that is leased is not idle, however quiet.
static slot *find_idlest_locked(rf_connections *pool) RF_REQUIRES(pool->lock) {
  slot *idlest = NULL;
  for (slot *s = pool->slots; s < pool->slots + pool->capacity; s++) {
    if (!s->connection || s->leased) continue;
    if (!idlest || s->released_us < idlest->released_us) idlest = s;
  }
  return idlest;
}

// Unlocks for the call to the transport.
static void disconnect_locked(rf_connections *pool, slot *s) RF_REQUIRES(pool->lock) {
  rf_lease lease = lease_locked(pool, s);
  rf_unlock(&pool->lock);
  rf_connections_release(pool, lease, false);
  rf_lock(&pool->lock);
}

void rf_connections_evict(rf_connections *pool) {
  rf_lock(&pool->lock);
  while (!pool->stopped) {
    slot *idlest = find_idlest_locked(pool);
    uint64_t now_us = rf_monotonic_us();
    // A connection released during the wait falls due after it, so nobody need signal.
    uint64_t due_us = (idlest ? idlest->released_us : now_us) + pool->idle_us;
    if (idlest && due_us <= now_us) {
      disconnect_locked(pool, idlest);
    } else {
      rf_wait_until_us(&pool->stopping, &pool->lock, due_us);
    }
  }
  rf_unlock(&pool->lock);
}

void rf_connections_stop(rf_connections *pool) {
  rf_lock(&pool->lock);
  pool->stopped = true;
  pthread_cond_broadcast(&pool->slot_free);
  pthread_cond_signal(&pool->stopping);
  rf_unlock(&pool->lock);
}

void rf_connections_drain(rf_connections *pool) {
  rf_lock(&pool->lock);
  for (slot *idle; (idle = find_idlest_locked(pool));) disconnect_locked(pool, idle);
  rf_unlock(&pool->lock);
}
