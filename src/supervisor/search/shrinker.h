// What the shrinker's passes share.
#ifndef RIFFLE_SUPERVISOR_SEARCH_SHRINKER_H
#define RIFFLE_SUPERVISOR_SEARCH_SHRINKER_H

#include "supervisor/search/shrink.h"

typedef struct {
  rf_oracle *oracle;
  rf_witness *best;
  uint32_t gains;
  uint32_t search_runs;  // what one candidate may get, once its own schedule has failed it
  double spend_until;
} rf_shrinker;

bool rf_shrinker_may_go_on(const rf_shrinker *shrinker);
bool rf_fails_in_fair_phase(const rf_witness *witness);

// A copy of the best case to edit, with room to run longer before the fair phase.
rf_case rf_shrinker_candidate(const rf_shrinker *shrinker);

// Each of these frees the candidate, and returns true if it led to a new best.
bool rf_shrinker_try(rf_shrinker *shrinker, rf_case candidate);
bool rf_shrinker_search(rf_shrinker *shrinker, rf_case candidate, const rf_preemption_budget *few,
                        uint32_t runs);
// The old schedule seldom fits a new scenario, so this searches for another if need be.
bool rf_shrinker_try_scenario(rf_shrinker *shrinker, rf_case candidate);

// Offers ever shorter stretches of a list for removal: all of it, its halves, and so on. `count`
// measures the best case's list, and `try_without` returns true on a gain.
void rf_shrinker_cut(rf_shrinker *shrinker, uint32_t (*count)(const rf_case *),
                     bool (*try_without)(rf_shrinker *, uint32_t from, uint32_t length));
void rf_remove_items(void *items, uint32_t *count, size_t item_size, uint32_t from,
                     uint32_t length);

// The passes.
void rf_shrink_draws(rf_shrinker *shrinker);
void rf_shrink_schedule(rf_shrinker *shrinker);
// For one with too many decisions to try each by itself.
void rf_shrink_long_schedule(rf_shrinker *shrinker);

// The sum of the indices in a draw's name: 5 for "source.2.value.3".
uint64_t rf_sum_of_indices(const char *name);

#endif
