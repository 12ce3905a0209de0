#include "supervisor/search/finder.h"

#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/util.h"
#include "supervisor/search/foresight.h"
#include "supervisor/search/mismatch.h"

static const double usual_work_limit = 6e6;

static double spent(const rf_oracle *oracle) {
  const rf_finder *finder = (const rf_finder *)oracle;
  if (rf_interrupted() || rf_now_s() >= finder->deadline_s) return 1;
  return (double)finder->work / (double)finder->work_limit;
}

static bool is_stopped(const rf_finder *finder) {
  return finder->last.unjudged[0] != '\0' || spent(&finder->oracle) >= 1;
}

static bool try_order(rf_finder *finder, const rf_case *given, rf_order order,
                      rf_witness *witness) {
  rf_evidence *last = &finder->last;
  order.filter = finder->filter.only.count > 0 ? &finder->filter : NULL;
  order.deadline_s = finder->deadline_s;
  rf_execute(finder->executor, given, order, last);
  finder->runs += last->runs;
  finder->steps += last->steps;
  finder->work += last->work;
  for (uint32_t i = 0; i < last->witness_count; i++) {
    rf_witness *each = &last->witnesses[i];
    if (finder->rule[0] == '\0') {
      each = rf_gravest_witness(last, each);
    } else if (strcmp(each->found.rule, finder->rule) != 0) {
      continue;
    }
    if (!rf_places_agree(&finder->place, &each->found.place)) continue;
    *witness = rf_witness_move(each);
    return true;
  }
  return false;
}

static bool is_new_scenario(rf_finder *finder, const rf_case *candidate) {
  uint64_t hash = 0;
  for (uint32_t i = 0; i < candidate->draw_count; i++) {
    hash = rf_hash_number(rf_hash_text(hash, candidate->draws[i].name), candidate->draws[i].value);
  }
  for (size_t i = 0; i < finder->tried_count; i++) {
    if (finder->tried[i] == hash) return false;
  }
  finder->tried = rf_grow(finder->tried, finder->tried_count, sizeof hash);
  finder->tried[finder->tried_count++] = hash;
  return true;
}

static bool run(rf_oracle *oracle, const rf_case *candidate, rf_witness *witness) {
  rf_finder *finder = (rf_finder *)oracle;
  if (candidate->scheduled) {
    return try_order(finder, candidate, (rf_order){.kind = RF_FOLLOW}, witness);
  }
  if (!is_new_scenario(finder, candidate)) return false;
  RF_SCOPED_BY(rf_foresight_free) rf_foresight ahead = rf_foresee(finder->best, candidate);
  const rf_order order = {.kind = RF_REPEAT,
                          .runs = finder->tries,
                          .best = &finder->best->found,
                          .ahead = ahead.cases,
                          .ahead_count = ahead.count};
  return try_order(finder, candidate, order, witness);
}

static const char *draw_before(const rf_oracle *oracle, const char *name) {
  const rf_case *ran = &((const rf_finder *)oracle)->last.ran;
  const rf_named_draw *draw = rf_find_draw(ran->draws, ran->draw_count, name);
  return draw != NULL && draw > ran->draws ? draw[-1].name : NULL;
}

static bool search(rf_oracle *oracle, const rf_case *candidate, const rf_preemption_budget *few,
                   uint32_t runs, rf_witness *witness) {
  rf_finder *finder = (rf_finder *)oracle;
  rf_order order = {.kind = RF_VARY, .few = few != NULL ? *few : (rf_preemption_budget){0}};
  uint64_t run_limit = finder->runs + runs;
  for (uint32_t deaths = 0; finder->runs < run_limit && deaths < finder->most_deaths;) {
    // Short orders, so that the budget is looked at often even where each run is long.
    order.runs = 1 + finder->work_limit / 32 * finder->runs / (finder->steps + 1000);
    if (order.runs > run_limit - finder->runs) order.runs = run_limit - finder->runs;
    if (try_order(finder, candidate, order, witness)) return true;
    if (is_stopped(finder)) break;
    deaths += finder->last.has_died;
  }
  return false;
}

void rf_finder_open(rf_finder *finder, rf_executor *executor, double effort, double time_s) {
  *finder = (rf_finder){
      .oracle = {.run = run, .search = search, .draw_before = draw_before, .spent = spent},
      .executor = executor,
      .deadline_s = rf_now_s() + time_s,
      .most_deaths = UINT32_MAX,
      .had_shortcuts = executor->takes_shortcuts};
  rf_finder_allow(finder, effort);
  executor->calls->restart(executor);
}

void rf_finder_close(rf_finder *finder) {
  finder->executor->calls->restart(finder->executor);
  finder->executor->takes_shortcuts = finder->had_shortcuts;
  rf_evidence_clear(&finder->last);
  free(finder->tried);
}

void rf_finder_allow(rf_finder *finder, double effort) {
  finder->work_limit = finder->work + (uint64_t)(effort * usual_work_limit);
}

void rf_finder_seek(rf_finder *finder, const rf_case *found) {
  finder->place = found->place;
  RF_SET_TEXT(finder->rule, found->rule);
  finder->filter = (rf_filter){0};
  rf_rule_list_add(&finder->filter.only, found->rule);
}

bool rf_finder_schedules(rf_finder *finder, const rf_case *scenario, uint64_t runs,
                         rf_witness *witness) {
  enum { TURN_RUNS = 100 };
  rf_case given = *scenario;
  uint64_t run_limit = finder->runs + runs;
  for (bool keeps_to_few = false; finder->runs < run_limit; keeps_to_few = !keeps_to_few) {
    uint64_t left = run_limit - finder->runs;
    uint32_t steps = (uint32_t)(finder->steps / (finder->runs + 1)) + 1;
    const rf_preemption_budget few = {.steps = steps, .most_unfair = 3};
    given.fair_from = 4 * steps + 500;
    if (search(&finder->oracle, &given, keeps_to_few ? &few : NULL,
               left < TURN_RUNS ? (uint32_t)left : TURN_RUNS, witness)) {
      return true;
    }
    if (is_stopped(finder)) break;
  }
  return false;
}

// Each draw goes to zero with a chance of so many in eight.
static rf_case thinned(const rf_case *scenario, uint32_t eighths, rf_random *dice) {
  rf_case simpler = rf_case_copy(scenario);
  for (uint32_t i = 0; i < simpler.draw_count; i++) {
    if (rf_random_below(dice, 8) < eighths) simpler.draws[i].value = 0;
  }
  return simpler;
}

bool rf_finder_scenario(rf_finder *finder, const rf_case *scenario, rf_witness *witness) {
  enum { FIRST_RUNS = 4000, TURN_RUNS = 200 };
  rf_random dice = {1};
  bool found = rf_finder_schedules(finder, scenario, FIRST_RUNS, witness);
  for (uint32_t turn = 1; !found && !is_stopped(finder); turn++) {
    RF_SCOPED_BY(rf_case_free) rf_case simpler = thinned(scenario, turn % 4, &dice);
    found = rf_finder_schedules(finder, &simpler, TURN_RUNS, witness);
  }
  return found;
}

// Enough to see it about three times, at the rate at which it has shown so far.
static uint32_t tries_for(const rf_witness *witness) {
  enum { MOST_TRIES = 12 };
  if (witness->failures == witness->repeats) return 1;
  uint32_t tries = 3 * witness->repeats / witness->failures;
  return tries < MOST_TRIES ? tries : MOST_TRIES;
}

bool rf_shrink_witness(rf_executor *executor, double time_s, rf_witness *witness) {
  const rf_case *found = &witness->found;
  bool is_repeatable =
      found->scheduled ? !rf_rule_is(found->rule, RF_WAITED_OUT) : witness->failures > 0;
  if (!is_repeatable) return false;
  if (time_s < 0) time_s = executor->shrink_s;
  rf_progress("%s: shrinking %s", found->target, found->rule);
  RF_SCOPED_BY(rf_finder_close) rf_finder finder;
  rf_finder_open(&finder, executor, time_s > executor->shrink_s ? time_s / executor->shrink_s : 1,
                 time_s);
  rf_finder_seek(&finder, found);
  finder.most_deaths = 1;
  finder.best = witness;
  finder.tries = tries_for(witness);
  return rf_shrink(&finder.oracle, witness);
}
