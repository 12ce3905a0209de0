// Selectively uniform random walk (Zhao, Wolff, Mathur and Roychoudhury, 2025). Of the operations
// on one chosen object, every order is equally likely: the thread to make the next one is drawn by
// how many it has left, and the others wait at theirs. Everything else is scheduled at random.
#include "sched/strategy/strategy.h"

static rf_dice dice;
static rf_focus focus;
static uint32_t left[RF_MAX_THREADS];
static uint32_t counted;  // threads with an entry in `left`
static unsigned intended;

static bool is_in_focus(const rf_thread *thread) {
  if (!rf_is_about_to_touch(thread->op, thread->address)) return false;
  uint16_t code = rf_site_code(thread->site);
  for (size_t i = 0; i < RF_FOCUS_SITES; i++) {
    if (focus.sites[i] == code) return true;
  }
  return false;
}

static void count_up_to(uint32_t thread_count) {
  for (; counted < thread_count; counted++) {
    left[counted] = focus.counts[counted < RF_FOCUS_THREADS ? counted : RF_FOCUS_THREADS - 1];
  }
}

// Threads that are yet to start take part, which stands in for the paper's weights on parents.
static void intend_any(void) {
  uint32_t total = 0;
  for (unsigned id = 0; id < counted; id++) total += left[id];
  intended = RF_NO_THREAD;
  if (total == 0) return;
  uint32_t ticket = rf_roll(&dice, total);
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

static rf_thread_set at_focus;

static void begin(const rf_search_plan *plan) {
  dice.state = plan->seed;
  focus = plan->focus;
  at_focus = (rf_thread_set){0};
  counted = 0;
  count_up_to(RF_FOCUS_THREADS);
  intend_any();
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  count_up_to(rf_sched.config.log->thread_count);
  if (is_in_focus(self)) rf_set_add(&at_focus, self->id);
  if (self->finished) left[self->id] = 0;

  // A thread that yields may be spinning on one that is held.
  rf_thread_set allowed = *candidates;
  if (intended != RF_NO_THREAD && self->op != RF_OP_YIELD) {
    rf_set_remove_all(&allowed, &at_focus);
    if (rf_set_has(candidates, intended)) rf_set_add(&allowed, intended);
  }
  unsigned next =
      rf_set_empty(&allowed) ? draw_among(candidates) : rf_random_member(&dice, &allowed);
  if (rf_set_has(&at_focus, next)) {
    rf_set_remove(&at_focus, next);
    left[next] -= left[next] > 0;
    intend_any();
  }
  return next;
}

const rf_strategy rf_surw_strategy = {.begin = begin, .pick = pick};
