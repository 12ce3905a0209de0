#include <riffle/test.h>
#include <sched.h>
#include <stdatomic.h>

#include "slots.h"

enum { MAX_THREADS = 4 };

typedef struct {
  slots slots;
  int limit;
  atomic_int users;
} shared;

static void *use_a_slot(void *argument) {
  shared *state = argument;
  slots_acquire(&state->slots);
  int users = ++state->users;
  rf_event("takes a slot: %d in use", users);
  rf_assert(users <= state->limit);
  sched_yield();  // the work
  state->users--;
  slots_release(&state->slots);
  return NULL;
}

void rf_test(void) {
  int limit = 1 + (int)rf_draw(1, "extra-slots");
  uint32_t count = 2 + rf_draw(MAX_THREADS - 2, "extra-threads");

  shared state = {.slots = SLOTS(limit), .limit = limit};
  pthread_t threads[MAX_THREADS];
  for (uint32_t i = 0; i < count; i++) pthread_create(&threads[i], NULL, use_a_slot, &state);
  for (uint32_t i = 0; i < count; i++) pthread_join(threads[i], NULL);
  rf_assert(state.slots.free == limit);
}
