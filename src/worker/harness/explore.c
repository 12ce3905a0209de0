#include "worker/harness/explore.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/random.h"
#include "worker/harness/harness.h"
#include "worker/harness/leaks.h"
#include "worker/harness/trial.h"
#include "worker/sched/policy/explore.h"

static bool matches(const char *pattern, const char *name) {
  if (*pattern == '*')
    return matches(pattern + 1, name) || (*name != '\0' && matches(pattern, name + 1));
  return *pattern == *name && (*name == '\0' || matches(pattern + 1, name + 1));
}

static void generalise(char *pattern, const char *name) {
  for (const char *at = name; *at != '\0'; at++) {
    if (!isdigit((unsigned char)*at)) {
      *pattern++ = *at;
    } else if (!isdigit((unsigned char)at[1])) {
      *pattern++ = '*';
    }
  }
  *pattern = '\0';
}

static rf_range work_out_range(const rf_named_draw *draw) {
  const rf_bounds *bounds = &rf_share->job.bounds;
  rf_explored *explored = &rf_share->tally.explored;
  rf_explored_draw found = {.max = draw->max};
  for (uint32_t i = 0; i < bounds->range_count; i++) {
    if (!matches(bounds->ranges[i].pattern, draw->name)) continue;
    found.tried.low = MIN(bounds->ranges[i].low, draw->max);
    found.tried.high = MIN(bounds->ranges[i].high, draw->max);
    explored->ranges_used |= 1U << i;
    break;
  }
  generalise(found.tried.pattern, draw->name);
  rf_explored_add_draw(explored, &found);
  return found.tried;
}

static uint32_t supply_draw(const rf_named_draw *draw) {
  static struct {
    uint64_t key;
    uint32_t low, high;
  } ranges[1024];
  if (strcmp(draw->name, RF_STACKS_DRAW) == 0) return rf_share->exploration.open_stacks;
  uint64_t key = rf_scramble(rf_hash_text(draw->max + 1ULL, draw->name));
  __typeof__(*ranges) *known = &ranges[key % 1024];
  if (known->key != key) {
    rf_observe_begin();
    rf_range range = work_out_range(draw);
    rf_observe_end();
    known->key = key;
    known->low = range.low;
    known->high = range.high;
  }
  return known->low + rf_explore_draw(known->high - known->low + 1);
}

// Returns false when the last bound is exhausted.
static bool advance(rf_exploration *state, const rf_bounds *bounds, rf_explored *explored) {
  const rf_fork *changed = rf_tree_advance(&state->tree);
  if (changed == NULL) {
    explored->bounds_done = ++state->tree.bound;
    state->scenario = 0;
  } else if (changed->is_draw) {
    state->scenario++;
  }
  return state->tree.bound <= bounds->preemptions;
}

// Once a stack is known to be shared, its owner's accesses are points, and the runs so far had too
// few.
static void begin_again_if_reached(rf_exploration *state, rf_explored *explored) {
  uint32_t reached = state->tree.reached_stacks;
  if (reached == state->open_stacks) return;
  bool reduce = state->tree.reduce;
  memset(state, 0, reduce ? sizeof *state : offsetof(rf_exploration, tree.path));
  state->tree.reduce = reduce;
  state->open_stacks = state->tree.reached_stacks = reached;
  explored->bounds_done = 0;
  explored->long_runs = 0;
}

static void note_run(const rf_exploration *state, rf_explored *explored) {
  const rf_sched_log *log = &rf_share->record.log;
  if (state->tree.misfit) {
    rf_give_up("the subject is not deterministic: the same choices led to different ones");
  }
  if (state->scenario >= explored->scenarios) explored->scenarios = state->scenario + 1;
  explored->long_runs += log->fair_from != 0;
  explored->ops = state->tree.ops;
}

void rf_explore(void (*test)(void)) {
  const rf_bounds *bounds = &rf_share->job.bounds;
  rf_exploration *state = &rf_share->exploration;
  rf_explored *explored = &rf_share->tally.explored;
  state->tree.reduce = bounds->reduce;
  begin_again_if_reached(state, explored);
  do {
    if (state->has_run && !advance(state, bounds, explored)) {
      rf_settle_leaks();
      return;
    }
    state->has_run = true;
    state->tree.draws_only = state->scenario % bounds->shares != bounds->share;
    const rf_run_plan plan = {.test = test,
                              .source = {.supply = supply_draw},
                              .policy = rf_explore_policy(&state->tree),
                              .backend = rf_share->job.backend,
                              .fair_from = RF_EXPLORED_STEPS};
    rf_trial(&plan);
    note_run(state, explored);
    begin_again_if_reached(state, explored);
    if (rf_share->record.state == RF_RECORD_NEEDS_THREADS) state->has_run = false;
  } while (rf_job_goes_on());
}
