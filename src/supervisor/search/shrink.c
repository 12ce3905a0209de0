// What counts as smaller, and the order of the passes.
#include <string.h>

#include "base/util.h"
#include "protocol/preload.h"
#include "supervisor/search/mismatch.h"
#include "supervisor/search/shrinker.h"

// From the measure that matters most. Every gain lowers the list, so shrinking ends.
enum { INPUT, BURDEN, DRAWS, VALUES, INDICES, NAMES, FAIR, UNFAIR, STEPS, DECISIONS, MEASURES };

// A reader minds a preemption as much as two draws. Beyond a few, a schedule is just noise, and the
// scenario may shrink without regard to it.
enum { UNFAIR_WEIGHT = 2, NOISY_UNFAIR = 4 };

enum { LONG_STEPS = 400 };

// The scenario may not use up the budget, or its last schedule would stay a random one.
static const double scenario_share = 0.7;
static const double long_scenario_share = 0.5;  // while its runs are long
// Nor may the first schedule, which the next scenario will replace.
static const double opening_share = 0.15;

uint32_t rf_count_unfair(const rf_case *counted) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < counted->decision_count; i++) {
    count += rf_decision_is_unfair(&counted->decisions[i]);
  }
  return count;
}

bool rf_fails_in_fair_phase(const rf_witness *witness) {
  return witness->found.fair_from <= witness->steps;
}

static uint32_t burden_of(const rf_case *found) {
  uint32_t unfair = rf_count_unfair(found);
  return found->draw_count + UNFAIR_WEIGHT * (unfair < NOISY_UNFAIR ? unfair : NOISY_UNFAIR);
}

static void measure(const rf_witness *witness, uint64_t *sizes) {
  const rf_case *found = &witness->found;
  sizes[INPUT] = found->input_size;
  sizes[BURDEN] = burden_of(found);
  sizes[DRAWS] = found->draw_count;
  for (uint32_t i = 0; i < found->draw_count; i++) {
    sizes[VALUES] += found->draws[i].value;
    sizes[INDICES] += rf_sum_of_indices(found->draws[i].name);
    sizes[NAMES] += strlen(found->draws[i].name);
  }
  sizes[FAIR] = rf_fails_in_fair_phase(witness);  // that phase preempts without listing it
  sizes[UNFAIR] = rf_count_unfair(found);
  sizes[STEPS] = witness->steps;
  sizes[DECISIONS] = found->decision_count;
}

static bool is_smaller(const rf_witness *one, const rf_witness *other) {
  uint64_t ones[MEASURES] = {0};
  uint64_t others[MEASURES] = {0};
  measure(one, ones);
  measure(other, others);
  for (size_t i = 0; i < MEASURES; i++) {
    if (ones[i] != others[i]) return ones[i] < others[i];
  }
  return false;
}

static bool keep_if_smaller(rf_shrinker *shrinker, rf_witness *witness) {
  if (!is_smaller(witness, shrinker->best)) {
    rf_witness_free(witness);
    return false;
  }
  rf_witness_free(shrinker->best);
  *shrinker->best = *witness;
  shrinker->gains++;
  return true;
}

bool rf_shrinker_may_go_on(const rf_shrinker *shrinker) {
  return shrinker->oracle->spent(shrinker->oracle) < shrinker->spend_until;
}

rf_case rf_shrinker_candidate(const rf_shrinker *shrinker) {
  rf_case candidate = rf_case_copy(&shrinker->best->found);
  if (!rf_fails_in_fair_phase(shrinker->best)) candidate.fair_from = 2 * candidate.fair_from + 500;
  return candidate;
}

bool rf_shrinker_try(rf_shrinker *shrinker, rf_case candidate) {
  rf_witness witness;
  bool gained = rf_shrinker_may_go_on(shrinker) &&
                shrinker->oracle->run(shrinker->oracle, &candidate, &witness) &&
                keep_if_smaller(shrinker, &witness);
  rf_case_free(&candidate);
  return gained;
}

bool rf_shrinker_search(rf_shrinker *shrinker, rf_case candidate, const rf_preemption_budget *few,
                        uint32_t runs) {
  rf_witness witness;
  bool gained = runs > 0 && rf_shrinker_may_go_on(shrinker) &&
                shrinker->oracle->search(shrinker->oracle, &candidate, few, runs, &witness) &&
                keep_if_smaller(shrinker, &witness);
  rf_case_free(&candidate);
  return gained;
}

static void drop_zero_draws(rf_case *edited) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < edited->draw_count; i++) {
    if (edited->draws[i].value != 0) edited->draws[kept++] = edited->draws[i];
  }
  edited->draw_count = kept;
}

bool rf_shrinker_try_scenario(rf_shrinker *shrinker, rf_case candidate) {
  const rf_witness *best = shrinker->best;
  drop_zero_draws(&candidate);
  uint32_t affordable = (burden_of(&best->found) - candidate.draw_count) / UNFAIR_WEIGHT;
  bool affords_noise = affordable >= NOISY_UNFAIR;
  const rf_preemption_budget few = {.steps = best->found.fair_from,
                                    .most_unfair = affords_noise ? NOISY_UNFAIR - 1 : affordable};
  uint32_t runs = best->steps > 0 ? shrinker->search_runs / (affordable == 0 ? 8 : 1) : 0;
  bool gained =
      rf_shrinker_try(shrinker, rf_case_copy(&candidate)) ||
      rf_shrinker_search(shrinker, rf_case_copy(&candidate), &few, runs) ||
      rf_shrinker_search(shrinker, rf_case_copy(&candidate), NULL, affords_noise ? runs : 0);
  rf_case_free(&candidate);
  return gained;
}

void rf_remove_items(void *items, uint32_t *count, size_t item_size, uint32_t from,
                     uint32_t length) {
  char *hole = (char *)items + from * item_size;
  *count -= length;
  memmove(hole, hole + length * item_size, (*count - from) * item_size);
}

void rf_shrinker_cut(rf_shrinker *shrinker, uint32_t (*count)(const rf_case *),
                     bool (*try_without)(rf_shrinker *, uint32_t from, uint32_t length)) {
  const rf_case *best = &shrinker->best->found;
  for (uint32_t length = count(best); length > 0; length = length == 3 ? 2 : length / 2) {
    for (uint32_t from = 0; from + length <= count(best) && rf_shrinker_may_go_on(shrinker);) {
      if (!try_without(shrinker, from, length)) from += length > 2 ? length : 1;
    }
  }
}

static uint32_t count_input(const rf_case *counted) {
  return counted->input_size;
}

static bool try_without_input(rf_shrinker *shrinker, uint32_t from, uint32_t length) {
  rf_case candidate = rf_shrinker_candidate(shrinker);
  rf_remove_items(candidate.input, &candidate.input_size, 1, from, length);
  return rf_shrinker_try(shrinker, candidate);
}

static bool run_round(rf_shrinker *shrinker) {
  uint32_t gains = shrinker->gains;
  shrinker->spend_until = shrinker->best->steps > 0 ? scenario_share : 1;
  rf_shrinker_cut(shrinker, count_input, try_without_input);
  rf_shrink_draws(shrinker);
  shrinker->spend_until = 1;
  if (shrinker->best->found.scheduled) rf_shrink_schedule(shrinker);
  return shrinker->gains != gains;
}

static bool is_long(const rf_witness *witness) {
  return witness->found.scheduled && witness->steps >= LONG_STEPS;
}

// A whole program's draws are all riffle's own, and seldom make its runs any shorter.
static bool has_scenario(const rf_case *found) {
  for (uint32_t i = 0; i < found->draw_count; i++) {
    const rf_named_draw *draw = &found->draws[i];
    if (rf_is_own_draw(draw) && strcmp(draw->name, RF_ENTROPY_DRAW) != 0) return true;
  }
  return false;
}

bool rf_shrink(rf_oracle *oracle, rf_witness *best) {
  // Cheap gains come first, since each makes every later run shorter.
  static const uint32_t efforts[] = {24, 200, 1600};
  rf_shrinker shrinker = {.oracle = oracle, .best = best};
  // Most long runs of a scenario are long because it is large.
  shrinker.spend_until = long_scenario_share;
  for (size_t i = 0; i < RF_COUNT(efforts) && is_long(best) && has_scenario(&best->found); i++) {
    shrinker.search_runs = efforts[i];
    rf_shrink_draws(&shrinker);
  }
  shrinker.search_runs = efforts[1];
  shrinker.spend_until = scenario_share;
  if (is_long(best)) rf_shrink_long_schedule(&shrinker);
  shrinker.spend_until = oracle->spent(oracle) + opening_share;
  if (best->found.scheduled) rf_shrink_schedule(&shrinker);
  for (size_t i = 0; i < RF_COUNT(efforts); i++) {
    shrinker.search_runs = efforts[i];
    while (run_round(&shrinker)) continue;
  }
  return shrinker.gains > 0;
}
