// Holding answers back: for a time, or until their turn is given.
#include <errno.h>
#include <poll.h>

#include "server/state.h"

// Stopping the server shuts each socket down, which looks as a hang-up does.
static bool hangs_up_within(const rf_call *call, uint32_t duration_ms) {
  struct pollfd hang_up = {.fd = call->socket, .events = POLLRDHUP};
  while (poll(&hang_up, 1, (int)duration_ms) < 0 && errno == EINTR) continue;
  return hang_up.revents != 0;
}

void rf_call_pause(const rf_call *call, uint32_t duration_ms) {
  atomic_fetch_add(&call->server->pauses, 1);
  hangs_up_within(call, duration_ms);
  atomic_fetch_sub(&call->server->pauses, 1);
}

static void await_turn(const rf_call *call) {
  enum { LOOK_US = 20 * 1000 };
  rf_server *server = call->server;
  rf_turn *turn = &server->turns[call->exchange.timing.turn];
  rf_lock(&server->lock);
  uint32_t given = turn->given;
  turn->waiting++;
  while (turn->given == given && !hangs_up_within(call, 0)) {
    struct timespec next_look = rf_timespec_of_us(rf_clock_us(CLOCK_REALTIME) + LOOK_US);
    pthread_cond_timedwait(&server->turn_given, &server->lock.native, &next_look);
  }
  if (turn->given == given) turn->waiting--;
  rf_unlock(&server->lock);
}

void rf_call_keep_timing(const rf_call *call) {
  rf_server *server = call->server;
  rf_timing timing = call->exchange.timing;
  if (timing.turn == 0 && timing.delay_ms == 0) return;
  if (timing.turn > 0) await_turn(call);
  rf_call_pause(call, timing.delay_ms);
  if (server->options.observe_release == NULL || hangs_up_within(call, 0)) return;
  rf_lock(&server->lock);
  server->options.observe_release(server->options.context, &call->exchange);
  rf_unlock(&server->lock);
}

static rf_turn *next_turn(rf_server *server) RF_REQUIRES(server->lock) {
  for (rf_turn *each = server->turns; each < server->turns + RF_COUNT(server->turns); each++) {
    if (each->waiting > 0) return each;
  }
  return NULL;
}

static bool is_any_waiting(rf_server *server) {
  rf_lock(&server->lock);
  bool is = next_turn(server) != NULL;
  rf_unlock(&server->lock);
  return is;
}

bool rf_server_has_turn_to_give(rf_server *server) {
  return atomic_load(&server->pauses) == 0 && is_any_waiting(server);
}

void rf_server_give_turn(rf_server *server) {
  rf_lock(&server->lock);
  rf_turn *turn = next_turn(server);
  if (turn != NULL) *turn = (rf_turn){.given = turn->given + 1};
  pthread_cond_broadcast(&server->turn_given);
  rf_unlock(&server->lock);
}

bool rf_server_is_stalling(rf_server *server) {
  return atomic_load(&server->pauses) > 0 || is_any_waiting(server);
}
