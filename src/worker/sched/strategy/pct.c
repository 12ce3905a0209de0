// PCT (Burckhardt, Kothari, Musuvathi and Nagarakatte, 2010): the thread of highest priority runs,
// and at a few random steps the running thread drops below all others.
#include "worker/sched/strategy/priority.h"

static rf_priorities priorities;
static uint32_t lowest;
static uint32_t change_at;
static uint32_t change_every;
static uint64_t led;  // the candidates among which `leader` is highest; 0 after a change
static unsigned leader;

static void begin(const rf_search_plan *plan) {
  rf_priorities_begin(&priorities, plan->seed);
  lowest = RF_FIRST_PRIORITY;
  led = 0;
  change_every = 1 + plan->length / (1 + plan->depth);
  change_at = 1 + rf_roll(&priorities.dice, change_every);
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  uint32_t step = rf_sched.config.log->steps;
  if (step >= change_at || self->op == RF_OP_YIELD) {
    rf_priorities_admit(&priorities);
    priorities.of[self->id] = --lowest;
    led = 0;
  }
  // The paper draws d steps from a known length. Gaps of that mean do the same where it is a guess.
  if (step >= change_at) change_at = step + 1 + rf_roll(&priorities.dice, 2 * change_every);
  if (candidates->words[0] != led || rf_set_extra_words != 0) {
    rf_priorities_admit(&priorities);
    led = candidates->words[0];
    leader = rf_highest_priority(&priorities, candidates);
  }
  return leader;
}

RF_DEFINE_STRATEGY(rf_pct_strategy);
