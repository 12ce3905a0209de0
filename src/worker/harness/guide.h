// Feedback from run to run: which strategy comes next, and which orders are worth steering to. It
// only makes inputs, so each input still decides its run alone.
#ifndef RIFFLE_WORKER_HARNESS_GUIDE_H
#define RIFFLE_WORKER_HARNESS_GUIDE_H

#include "base/random.h"
#include "worker/harness/run.h"

// The next run's strategy, which may be RF_STRATEGY_STEER; or RF_ANY_STRATEGY, to leave it to luck.
uint32_t rf_guide_strategy(void);
// Makes an input for RF_STRATEGY_STEER from one that showed something new.
size_t rf_guide_steer(rf_random *dice, uint8_t *input, size_t max_size);
// After each run of a search.
void rf_guide_learn(const rf_run_plan *plan);

#endif
