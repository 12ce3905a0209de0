// PCT (Burckhardt, Kothari, Musuvathi and Nagarakatte, 2010): the thread of highest priority runs,
// and at a few random steps the running thread drops below all others.
#include "sched/strategy/strategy.h"

enum { FIRST_PRIORITY = 1 << 30 };

static rf_random dice;
static uint32_t priorities[RF_MAX_THREADS];
static uint32_t ranked;  // threads with a priority
static uint32_t lowest;
static uint32_t change_at;
static uint32_t change_every;

// The paper draws d steps from a known length. Gaps of that mean do the same where it is a guess.
static void plan_change(uint32_t step) {
  change_at = step + 1 + rf_random_below(&dice, 2 * change_every);
}

static void begin(const rf_search_plan *plan) {
  dice.state = plan->seed;
  ranked = 0;
  lowest = FIRST_PRIORITY;
  change_every = 1 + plan->length / (1 + plan->depth);
  change_at = 1 + rf_random_below(&dice, change_every);
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  const rf_sched_log *log = rf_sched.config.log;
  while (ranked < log->thread_count) {
    priorities[ranked++] = FIRST_PRIORITY + rf_random_below(&dice, FIRST_PRIORITY);
  }
  if (log->steps >= change_at) {
    priorities[self->id] = --lowest;
    plan_change(log->steps);
  } else if (self->op == RF_OP_YIELD) {
    priorities[self->id] = --lowest;
  }
  return rf_highest_priority(candidates, priorities);
}

const rf_strategy rf_pct_strategy = {.begin = begin, .pick = pick};
