// Selectively uniform random walk (Zhao, Wolff, Mathur and Roychoudhury, 2025). Of the operations
// on one chosen object, every order is equally likely: the thread to make the next one is drawn by
// how many it has left, and the others wait at theirs. Everything else is scheduled at random.
#include "sched/strategy/strategy.h"

static rf_dice dice;
static rf_focus focus;
static uint32_t left[RF_MAX_THREADS];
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
  for (intended = 0; ticket >= left[intended]; intended++) ticket -= left[intended];
}

// The counts are another run's, so the intended thread may never come. Then one that is here goes.
static unsigned draw_among(const rf_thread_set *waiting) {
  uint32_t total = 0;
  unsigned chosen = RF_NO_THREAD;
  RF_FOR_EACH_ID(id, waiting) {
    uint32_t weight = left[id] > 0 ? left[id] : 1;
    total += weight;
    if (rf_roll(&dice, total) < weight) chosen = id;
  }
  return chosen;
}

static unsigned pick_allowed(const rf_thread_set *candidates) {
  rf_thread_set allowed = {0};
  for (unsigned w = 0; w <= rf_set_extra_words; w++) {
    uint64_t exempt = (uint64_t)(intended / 64 == w) << intended % 64;
    allowed.words[w] = candidates->words[w] & (~at_focus.words[w] | exempt);
  }
  return rf_set_empty(&allowed) ? draw_among(candidates) : rf_random_member(&dice, &allowed);
}

static void begin(const rf_search_plan *plan) {
  dice.state = plan->seed;
  focus = plan->focus;
  at_focus = (rf_thread_set){0};
  counted = all_left = 0;
  count_up_to(RF_FOCUS_THREADS);
  intend_any();
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  count_up_to(rf_sched.config.log->thread_count);
  if (rf_is_in_focus(&focus, self)) rf_set_add(&at_focus, self->id);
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

const rf_strategy rf_surw_strategy = {.begin = begin, .pick = pick};
