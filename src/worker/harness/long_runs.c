#include "worker/harness/long_runs.h"

#include <string.h>
#include <sys/param.h>

#include "worker/sched/policy/contention.h"

enum { LONG_RUN_STEPS = 400 };

// A shrinker has cut its case down to where it fails, so the last preemptions are the likeliest to
// matter. Only a run of the case can say where they are.
static rf_preemption suspect_in_given_case(const rf_run_plan *plan, rf_random *dice) {
  static rf_preemption suspects[RF_LAST_PREEMPTIONS];
  static uint64_t known_case;
  const rf_given *given = &rf_share->given;
  uint64_t hash = 1;
  for (uint32_t i = 0; i < given->decision_count; i++) {
    hash = rf_hash_number(hash,
                          (uint64_t)given->decisions[i].point << 16 | given->decisions[i].thread);
  }
  if (hash != known_case) {
    rf_run_plan aside = rf_plan_script(plan->test, plan->source, given->decisions,
                                       given->decision_count, plan->fair_from);
    aside.role = RF_RUN_ASIDE;
    memset(rf_share->record.log.last_preemptions, 0, sizeof suspects);
    rf_execute(&aside);
    memcpy(suspects, rf_share->record.log.last_preemptions, sizeof suspects);
    known_case = hash;
  }
  return suspects[rf_random_below(dice, 1 + rf_random_below(dice, RF_LAST_PREEMPTIONS))];
}

static uint64_t usual_steps(void) {
  const rf_tally *tally = &rf_share->tally;
  return tally->runs > 0 ? tally->steps / tally->runs : 0;
}

static void suit_shrinking(rf_run_plan *plan, rf_random *dice) {
  const rf_preemption_budget *budget = &rf_share->job.preemption_budget;
  if (budget->most_unfair == 0 || rf_random_below(dice, 8) == 0) return;
  const rf_lingering lingering = {.usual = rf_random_below(dice, budget->most_unfair),
                                  .most = budget->most_unfair,
                                  .suspect = suspect_in_given_case(plan, dice)};
  plan->policy = rf_linger_policy(rf_random_next(dice), &lingering);
}

// A quarter keep the usual strategies, which alone fire timers early and wake threads spuriously.
static void suit_search(rf_run_plan *plan, rf_random *dice) {
  uint32_t eighth = rf_random_below(dice, 8);
  if (eighth < 2) return;
  const rf_lingering lingering = {.usual = 2U << rf_random_below(dice, 4), .most = UINT32_MAX};
  plan->policy = eighth == 2 ? rf_linger_policy(rf_random_next(dice), &lingering)
                             : rf_contended_walk_policy(rf_random_next(dice));
  plan->fair_from = (uint32_t)MIN(5000 + 8 * usual_steps(), INT32_MAX);
}

void rf_suit_long_runs(rf_run_plan *plan, bool is_steered, rf_random *dice) {
  const rf_job *job = &rf_share->job;
  bool lasts_until_fair = rf_share->record.log.woke_main;
  if (job->strategy == RF_ANY_STRATEGY && !is_steered && usual_steps() >= LONG_RUN_STEPS) {
    (job->preemption_budget.steps != 0 ? suit_shrinking : suit_search)(plan, dice);
  }
  // A later fair phase would only make each run longer than the last.
  if (lasts_until_fair && job->preemption_budget.steps == 0) {
    plan->fair_from = MIN(plan->fair_from, RF_DEFAULT_FAIR_FROM);
  }
}
