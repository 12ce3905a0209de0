#include "supervisor/search/nearby.h"

#include "base/memory.h"
#include "base/random.h"
#include "supervisor/search/shrinker.h"

// Mostly a lock and an unlock more or fewer, and now and then many.
static int64_t roll_distance(rf_random *dice) {
  int64_t distance = 1 + rf_random_below(dice, 2U << rf_random_below(dice, 4));
  return rf_random_below(dice, 3) == 0 ? -distance : distance;
}

// Preemptions are what a failure depends on, so one is chosen if it comes up in a few rolls.
static uint32_t roll_decision(rf_random *dice, const rf_case *edited) {
  uint32_t at = 0;
  for (uint32_t rolls = 1 + rf_random_below(dice, 4); rolls > 0; rolls--) {
    at = rf_random_below(dice, edited->decision_count);
    if (rf_decision_is_unfair(&edited->decisions[at])) break;
  }
  return at;
}

static uint32_t first_of_counter(const rf_case *edited, const rf_decision *like) {
  const rf_decision *first = edited->decisions;
  while (first->thread != like->thread || rf_decision_counter(first) != rf_decision_counter(like))
    first++;
  return (uint32_t)(first - edited->decisions);
}

static uint16_t renumbered(uint16_t id, uint16_t from, int by) {
  return id >= from && id > 0 && id + by < RF_MAX_THREADS ? (uint16_t)(id + by) : id;
}

// A thread more or fewer was started before this one.
static void renumber(rf_case *edited, uint16_t from, int by) {
  for (uint32_t i = 0; i < edited->decision_count; i++) {
    rf_decision *decision = &edited->decisions[i];
    decision->thread = renumbered(decision->thread, from, by);
    if (decision->kind == RF_DECIDE_CHOICE) continue;
    decision->target = renumbered((uint16_t)decision->target, from, by);
  }
}

static void edit(rf_random *dice, rf_case *edited) {
  uint32_t at = roll_decision(dice, edited);
  uint32_t kind = rf_random_below(dice, 16);
  if (kind < 5) {
    rf_shift_decisions(edited, first_of_counter(edited, &edited->decisions[at]),
                       roll_distance(dice));
  } else if (kind < 13) {
    rf_shift_decisions(edited, at, roll_distance(dice));
  } else if (kind < 15) {
    renumber(edited, rf_thread_named(&edited->decisions[at]),
             rf_random_below(dice, 4) == 0 ? -1 : 1);
  } else {
    rf_remove_items(edited->decisions, &edited->decision_count, sizeof *edited->decisions, at, 1);
  }
}

bool rf_search_nearby(rf_oracle *oracle, const rf_case *centre, uint64_t runs,
                      rf_witness *witness) {
  rf_random dice = {1};
  for (uint64_t run = 0; run < runs && centre->decision_count > 0; run++) {
    if (oracle->spent(oracle) >= 1) break;
    RF_SCOPED_BY(rf_case_free) rf_case edited = rf_case_copy(centre);
    uint32_t edits = run == 0 ? 0 : 1 + rf_random_below(&dice, 1 + rf_random_below(&dice, 4));
    for (; edits > 0 && edited.decision_count > 0; edits--) edit(&dice, &edited);
    if (oracle->run(oracle, &edited, witness)) return true;
  }
  return false;
}
