#include "supervisor/suites/pace.h"

#include <math.h>
#include <sys/param.h>

enum { LEAST_TURN_RUNS = 64, LEAST_IDLE_RUNS = 2000, IDLE_RUNS_PER_USEFUL_RUN = 3 };

// A test that shows nothing new still gets a little, since a rare schedule may be yet to come.
static const double least_novelty = 0.02;

void rf_note_turn(rf_pace *pace, uint64_t runs, uint64_t distinct, double seconds) {
  if (runs > pace->runs) {
    uint64_t gained = distinct > pace->distinct ? distinct - pace->distinct : 0;
    pace->novelty = fmin((double)gained / (double)(runs - pace->runs), 1);
    if (gained > 0) pace->last_new_at = runs;
  }
  pace->runs = runs;
  pace->distinct = MAX(distinct, pace->distinct);
  pace->seconds = seconds;
}

double rf_time_served(const rf_pace *pace) {
  return pace->seconds / fmax(pace->novelty, least_novelty);
}

// Turns double, so that they are few, and each moves the estimate by more than its error.
uint64_t rf_next_turn_runs(const rf_pace *pace) {
  return MAX(pace->runs, LEAST_TURN_RUNS);
}

bool rf_is_dry(const rf_pace *pace) {
  uint64_t idle_runs = pace->runs - pace->last_new_at;
  return idle_runs >= MAX(LEAST_IDLE_RUNS, IDLE_RUNS_PER_USEFUL_RUN * pace->last_new_at);
}
