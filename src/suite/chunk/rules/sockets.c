#include "suite/chunk/rules/sockets.h"

#include "worker/harness/harness.h"

static rf_watched_socket *find(rf_sockets *s, uint32_t number) {
  for (uint32_t i = 0; i < s->count; i++) {
    if (s->open[i].number == number) return &s->open[i];
  }
  return NULL;
}

static void *forget(rf_sockets *s, rf_watched_socket *socket) {
  void *connection = socket->connection;
  *socket = s->open[--s->count];
  return connection;
}

uint32_t rf_sockets_open(rf_sockets *s, void *connection) {
  if (s->count >= s->bound) {
    rf_fail("bound-exceeded", "The download had %u connections open, but the bound is %u.",
            s->count + 1, s->bound);
  }
  if (s->count == RF_MAX_WATCHED_SOCKETS) return 0;
  s->open[s->count++] = (rf_watched_socket){.number = ++s->opened, .connection = connection};
  return s->opened;
}

void *rf_sockets_begin_request(rf_sockets *s, uint32_t number) {
  rf_watched_socket *socket = find(s, number);
  if (!socket || socket->doomed) {
    rf_fail("evicted-in-use", "Connection %u was closed while a download held it.", number);
    return NULL;
  }
  if (socket->busy || socket->broken) {
    rf_fail("assertion", "Connection %u was given a request while it was %s.", number,
            socket->busy ? "busy with another" : "broken");
    return NULL;
  }
  socket->busy = true;
  socket->marked_idle = false;
  return socket->connection;
}

void *rf_sockets_end_request(rf_sockets *s, uint32_t number, bool reusable) {
  rf_watched_socket *socket = find(s, number);
  if (!socket || !socket->busy) rf_give_up("connection %u had no request to end", number);
  socket->busy = false;
  socket->broken = !reusable;
  return socket->doomed ? forget(s, socket) : NULL;
}

void *rf_sockets_close(rf_sockets *s, uint32_t number) {
  rf_watched_socket *socket = find(s, number);
  if (!socket) {
    rf_fail("evicted-in-use", "Connection %u was closed by two owners.", number);
    return NULL;
  }
  s->closed_idle += !socket->broken;
  if (!socket->busy) return forget(s, socket);
  rf_fail("evicted-in-use", "Connection %u was closed in the middle of a request.", number);
  socket->doomed = true;
  return NULL;
}

void rf_sockets_mark_idle(rf_sockets *s) {
  for (uint32_t i = 0; i < s->count; i++) s->open[i].marked_idle = !s->open[i].busy;
}

void rf_sockets_expect_evicted(const rf_sockets *s) {
  for (uint32_t i = 0; i < s->count; i++) {
    if (!s->open[i].marked_idle) continue;
    rf_fail("assertion", "Connection %u was still open, unused for twice the idle time.",
            s->open[i].number);
  }
}
