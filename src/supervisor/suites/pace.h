// How much of the time a test deserves, going by the new interleavings that it shows.
#ifndef RIFFLE_SUPERVISOR_SUITES_PACE_H
#define RIFFLE_SUPERVISOR_SUITES_PACE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uint64_t runs, distinct;
  double seconds;
  uint64_t last_new_at;  // the runs by the end of the last turn that showed anything new
  double novelty;        // the share of the last turn's runs that were new
} rf_pace;

// With the totals after a turn.
void rf_note_turn(rf_pace *pace, uint64_t runs, uint64_t distinct, double seconds);
// The test with the least of this goes next, so that each one's time follows its novelty.
double rf_time_served(const rf_pace *pace);
// At most.
uint64_t rf_next_turn_runs(const rf_pace *pace);
// Whether more runs would be wasted.
bool rf_is_dry(const rf_pace *pace);

#endif
