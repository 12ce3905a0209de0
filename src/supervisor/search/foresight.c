// It runs the shrinker itself, against an oracle that only takes notes.
#include "supervisor/search/foresight.h"

#include <string.h>

#include "base/memory.h"

enum { MOST_CASES = 64 };

typedef struct {
  rf_oracle oracle;
  const rf_case *current;
  bool has_passed_current;
  rf_foresight noted;
} note_taker;

static bool have_same_draws(const rf_case *one, const rf_case *other) {
  for (uint32_t i = 0; i < one->draw_count && i < other->draw_count; i++) {
    if (one->draws[i].value != other->draws[i].value) return false;
    if (strcmp(one->draws[i].name, other->draws[i].name) != 0) return false;
  }
  return one->draw_count == other->draw_count;
}

static bool note(rf_oracle *oracle, const rf_case *candidate, rf_witness *witness) {
  (void)witness;
  note_taker *taker = (note_taker *)oracle;
  if (taker->has_passed_current) taker->noted.cases[taker->noted.count++] = rf_case_copy(candidate);
  taker->has_passed_current |= have_same_draws(candidate, taker->current);
  return false;
}

static bool search_none(rf_oracle *oracle, const rf_case *candidate,
                        const rf_preemption_budget *few, uint32_t runs, rf_witness *witness) {
  (void)oracle, (void)candidate, (void)few, (void)runs, (void)witness;
  return false;
}

static const char *know_no_draw(const rf_oracle *oracle, const char *name) {
  (void)oracle, (void)name;
  return NULL;
}

static double spent(const rf_oracle *oracle) {
  return ((const note_taker *)oracle)->noted.count == MOST_CASES;
}

rf_foresight rf_foresee(const rf_witness *best, const rf_case *current) {
  note_taker taker = {.oracle = {note, search_none, know_no_draw, spent},
                      .current = current,
                      .noted.cases = rf_allocate(MOST_CASES, sizeof(rf_case))};
  rf_witness unchanged = *best;
  rf_shrink(&taker.oracle, &unchanged);
  return taker.noted;
}

void rf_foresight_free(rf_foresight *foresight) {
  for (size_t i = 0; i < foresight->count; i++) rf_case_free(&foresight->cases[i]);
  free(foresight->cases);
}
