#include <riffle/stream.h>
#include <riffle/test.h>

#include "../lib/outer.h"

#if !defined(__clang_analyzer__) && !FOR_USERS
#error "a setting was lost"
#endif

// The future hands `visits` over, which TSan sees only in an instrumented riffle::stream.
struct Visit {
  int visits;
  rf_future *done;
};

static void visit(void *argument) {
  auto *state = static_cast<Visit *>(argument);
  count_visit(&state->visits);
  rf_future_complete(state->done, rf_result_end());
}

void rf_test() {
  bool waits = rf_draw(1, "skips-wait") == 0;
  look_up(static_cast<int>(rf_draw(2, "index")));

  rf_pool *pool = nullptr;
  rf_assert(rf_pool_new(1, &pool) == nullptr);
  Visit state = {0, rf_future_new()};
  rf_task task = {visit, &state, nullptr};
  rf_pool_submit(pool, &task);
  if (waits && rf_future_peek(state.done) == nullptr) rf_future_wait(state.done);
  count_visit(&state.visits);
  rf_pool_destroy(pool);
  rf_future_release(state.done);
}
