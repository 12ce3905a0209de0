// Simpler schedules for the same scenario.
#include "supervisor/search/shrinker.h"

// Beyond this many, a search is unlikely to hit on them all, and edits one by one are slow.
enum { FEW_UNFAIR = 3, FEW_DECISIONS = 64, FEW_THREADS = 8 };

static bool try_fair_from(rf_shrinker *shrinker, uint32_t step) {
  rf_case candidate = rf_shrinker_candidate(shrinker);
  candidate.fair_from = step;
  return rf_shrinker_try(shrinker, candidate);
}

// Most findings can do without the fair phase. A livelock cannot, and wants it soon.
static void move_fair_phase(rf_shrinker *shrinker) {
  const rf_witness *best = shrinker->best;
  if (!rf_fails_in_fair_phase(best)) return;
  if (best->steps < 4 * best->found.fair_from + 2000 && try_fair_from(shrinker, 2 * best->steps)) {
    return;
  }
  for (uint32_t step = 1; step < best->found.fair_from; step += step / 2 + 1) {
    if (try_fair_from(shrinker, step)) return;
  }
}

static void search_with_fewer_preemptions(rf_shrinker *shrinker) {
  const rf_witness *best = shrinker->best;
  for (uint32_t most = 0; most <= FEW_UNFAIR && most < rf_count_unfair(&best->found); most++) {
    const rf_preemption_budget budget = {.steps = best->found.fair_from, .most_unfair = most};
    uint32_t runs = most == 0 ? shrinker->search_runs / 4 : shrinker->search_runs;
    rf_shrinker_search(shrinker, rf_shrinker_candidate(shrinker), &budget, runs);
  }
}

static uint32_t count_decisions(const rf_case *counted) {
  return counted->decision_count;
}

static bool try_without(rf_shrinker *shrinker, uint32_t from, uint32_t length) {
  rf_case candidate = rf_shrinker_candidate(shrinker);
  rf_remove_items(candidate.decisions, &candidate.decision_count, sizeof *candidate.decisions, from,
                  length);
  return rf_shrinker_try(shrinker, candidate);
}

static bool is_switch(const rf_decision *decision) {
  return decision->kind == RF_DECIDE_SWITCH || decision->kind == RF_DECIDE_PREEMPT;
}

static bool is_at_point_of(const rf_decision *decision, uint32_t thread) {
  return decision->thread == thread && decision->kind != RF_DECIDE_CHOICE;
}

static uint32_t last_point_of(const rf_case *found, uint32_t thread, uint32_t up_to) {
  uint32_t point = 0;
  for (uint32_t i = 0; i <= up_to; i++) {
    if (is_at_point_of(&found->decisions[i], thread)) point = found->decisions[i].point;
  }
  return point;
}

// A needless wakeup sends its thread once more round its waiting loop. Without it, the switch to
// that thread goes where the thread went next, and the thread's later decisions come a lap sooner.
static bool drop_wakeup(rf_shrinker *shrinker, uint32_t at) {
  enum { LAP_POINTS = 2 };  // before a condition wait, and inside it
  const rf_decision wakeup = shrinker->best->found.decisions[at];
  if (wakeup.kind != RF_DECIDE_SPURIOUS && wakeup.kind != RF_DECIDE_TIMER) return false;
  rf_case candidate = rf_shrinker_candidate(shrinker);
  uint32_t lap_end = last_point_of(&candidate, wakeup.target, at) + LAP_POINTS;
  rf_decision *way_in = NULL;
  uint32_t kept = at;
  for (uint32_t i = at + 1; i < candidate.decision_count; i++) {
    rf_decision decision = candidate.decisions[i];
    if (is_at_point_of(&decision, wakeup.target) && decision.point <= lap_end) {
      if (way_in != NULL && is_switch(&decision)) way_in->target = decision.target;
      continue;
    }
    if (is_at_point_of(&decision, wakeup.target)) decision.point -= LAP_POINTS;
    if (decision.target == wakeup.target && is_switch(&decision))
      way_in = &candidate.decisions[kept];
    candidate.decisions[kept++] = decision;
  }
  candidate.decision_count = kept;
  return rf_shrinker_try(shrinker, candidate);
}

// Sending the processor elsewhere can leave out a thread that plays no part. Another outcome of a
// choice can do the same.
static bool retarget(rf_shrinker *shrinker, uint32_t at) {
  const rf_case *best = &shrinker->best->found;
  const rf_decision decision = best->decisions[at];
  uint32_t highest = 0;
  for (uint32_t i = 0; i < best->decision_count; i++) {
    if (best->decisions[i].target > highest) highest = best->decisions[i].target;
  }
  for (uint32_t target = 0; target <= highest && target < FEW_THREADS; target++) {
    if (target == decision.target || is_at_point_of(&decision, target)) continue;
    rf_case candidate = rf_shrinker_candidate(shrinker);
    candidate.decisions[at].target = target;
    if (rf_shrinker_try(shrinker, candidate)) return true;
  }
  return false;
}

// The earliest preemption that still fails is the one that opens the window.
static bool preempt_sooner(rf_shrinker *shrinker, uint32_t at) {
  const rf_decision *decision = &shrinker->best->found.decisions[at];
  if (!rf_decision_is_unfair(decision) || decision->point <= 1) return false;
  rf_case candidate = rf_shrinker_candidate(shrinker);
  candidate.decisions[at].point--;
  return rf_shrinker_try(shrinker, candidate);
}

// By halving, since what comes after the failure is most of a long schedule.
static void cut_off_end(rf_shrinker *shrinker) {
  const rf_case *best = &shrinker->best->found;
  uint32_t enough = best->decision_count;
  for (uint32_t too_few = 0; too_few + 1 < enough && rf_shrinker_may_go_on(shrinker);) {
    uint32_t tried = too_few + (enough - too_few) / 2;
    rf_case candidate = rf_shrinker_candidate(shrinker);
    candidate.decision_count = tried;
    *(rf_shrinker_try(shrinker, candidate) ? &enough : &too_few) = tried;
  }
}

// A thread that keeps going where it was preempted comes to its later decisions out of turn, so
// these are followed loosely.
static bool try_without_group(rf_shrinker *shrinker, uint32_t from, uint32_t length) {
  rf_case candidate = rf_shrinker_candidate(shrinker);
  uint32_t kept = 0;
  for (uint32_t i = 0, unfair = 0; i < candidate.decision_count; i++) {
    bool is_dropped = rf_decision_is_unfair(&candidate.decisions[i]) && unfair++ - from < length;
    if (!is_dropped) candidate.decisions[kept++] = candidate.decisions[i];
  }
  candidate.decision_count = kept;
  candidate.loose = true;
  return rf_shrinker_try(shrinker, candidate);
}

// Each gain leaves other preemptions last, and a search starts from those.
void rf_shrink_long_schedule(rf_shrinker *shrinker) {
  enum { MOST_UNFAIR = 5, SEARCH_RUNS = 96, ROUNDS = 4 };
  const rf_case *best = &shrinker->best->found;
  move_fair_phase(shrinker);
  for (uint32_t round = 0; round < ROUNDS && rf_count_unfair(best) > MOST_UNFAIR; round++) {
    if (round == 0) cut_off_end(shrinker);
    const rf_preemption_budget budget = {.steps = best->fair_from, .most_unfair = MOST_UNFAIR};
    rf_shrinker_search(shrinker, rf_shrinker_candidate(shrinker), &budget, SEARCH_RUNS);
    bool is_few = rf_count_unfair(best) <= FEW_DECISIONS;
    if (is_few || round == ROUNDS / 2)
      rf_shrinker_cut(shrinker, rf_count_unfair, try_without_group);
  }
}

void rf_shrink_schedule(rf_shrinker *shrinker) {
  const rf_case *best = &shrinker->best->found;
  move_fair_phase(shrinker);
  search_with_fewer_preemptions(shrinker);
  rf_shrinker_cut(shrinker, count_decisions, try_without);
  if (rf_count_unfair(best) > FEW_UNFAIR)
    rf_shrinker_cut(shrinker, rf_count_unfair, try_without_group);
  for (uint32_t at = 0; at < best->decision_count && rf_shrinker_may_go_on(shrinker);) {
    if (!drop_wakeup(shrinker, at)) at++;
  }
  for (uint32_t at = 0; at < best->decision_count && best->decision_count <= FEW_DECISIONS;) {
    if (!rf_shrinker_may_go_on(shrinker)) return;
    if (!retarget(shrinker, at) && !preempt_sooner(shrinker, at)) at++;
  }
}
