// Selectively uniform random walk (Zhao, Wolff, Mathur and Roychoudhury, 2025). Of the operations
// on one chosen object, every order is equally likely: the thread to make the next one is drawn by
// how many it has left, and the others wait at theirs. Everything else is scheduled at random.
#include <sys/param.h>

#include "worker/sched/strategy/strategy.h"

static rf_dice dice;
static rf_focus focus;
static uint32_t left[RF_THREAD_ROOM];
static uint32_t all_left;
static uint32_t counted;  // threads with an entry in `left`
static unsigned intended;
static rf_thread_set at_focus;

static void count_up_to(uint32_t thread_count) {
  for (; counted < thread_count; counted++) {
    left[counted] = focus.counts[counted < RF_FOCUS_THREADS ? counted : RF_FOCUS_THREADS - 1];
    all_left += left[counted];
  }
}

static void use_up(unsigned id, uint32_t count) {
  left[id] -= count;
  all_left -= count;
}

// Threads that are yet to start take part, which stands in for the paper's weights on parents.
static void intend_any(void) {
  intended = RF_NO_THREAD;
  if (all_left == 0) return;
  uint32_t ticket = rf_roll(&dice, all_left);
  unsigned passed = 0;
  // To the last thread with any left, and not to the winner, so that the loop is predictable.
  for (uint32_t id = 0, sum = 0; sum < all_left; id++) {
    sum += left[id];
    passed += sum <= ticket;
  }
  intended = passed;
}

// The counts are another run's, so the intended thread may never come. Then one that is here goes.
static unsigned draw_among(const rf_thread_set *waiting) {
  uint32_t total = 0;
  unsigned chosen = RF_NO_THREAD;
  RF_FOR_EACH_ID(id, waiting) {
    uint32_t weight = left[id] > 0 ? left[id] : 1;
    total += weight;
    chosen = RF_EITHER(rf_roll(&dice, total) < weight, id, chosen);
  }
  return chosen;
}

RF_INLINE unsigned pick_allowed(const rf_thread_set *candidates) {
  rf_thread_set allowed = rf_set_without(candidates, &at_focus);
  // A set has no word for a thread that is yet to start.
  bool exists = intended < rf_sched.config.log->thread_count;
  rf_set_add_if(&allowed, intended, exists & rf_set_has(candidates, intended));
  return rf_set_empty(&allowed) ? draw_among(candidates) : rf_random_member(&dice, &allowed);
}

static void begin(const rf_search_plan *plan) {
  dice.state = plan->seed;
  focus = plan->focus;
  at_focus = (rf_thread_set){0};
  counted = all_left = 0;
  count_up_to(MAX(focus.threads, RF_FOCUS_THREADS));
  intend_any();
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  count_up_to(rf_sched.config.log->thread_count);
  rf_set_add_if(&at_focus, self->id, rf_is_in_focus(&focus, self));
  if (self->finished) use_up(self->id, left[self->id]);

  // A thread that yields may be spinning on one that is held.
  unsigned next = intended == RF_NO_THREAD || self->op == RF_OP_YIELD
                      ? rf_random_member(&dice, candidates)
                      : pick_allowed(candidates);
  if (rf_set_has(&at_focus, next)) {
    rf_set_remove(&at_focus, next);
    use_up(next, left[next] > 0);
    intend_any();
  }
  return next;
}

RF_DEFINE_STRATEGY(rf_surw_strategy);
