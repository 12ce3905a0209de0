// Workers that wait between the turns of a suite's tests, so that no start-up is paid again.
#ifndef RIFFLE_SUPERVISOR_PROCESS_IDLE_H
#define RIFFLE_SUPERVISOR_PROCESS_IDLE_H

#include "supervisor/process/child.h"

enum { RF_MAX_IDLE = 32 };

typedef struct {
  rf_child child;
  const rf_target *target;
} rf_idle_worker;

typedef struct rf_idle_workers {
  rf_idle_worker items[RF_MAX_IDLE];  // the one that has waited longest comes first
  size_t count;
} rf_idle_workers;

// Opens `child`, with a waiting worker if one can run that test. If the test was its last, its
// tally keeps the runs, the steps and what it has learnt. `idle` may be NULL.
void rf_take_worker(rf_idle_workers *idle, const rf_target *target, const rf_terms *terms,
                    rf_child *child);
// Takes over a child that has finished its job. `idle` may be NULL, and it is then closed.
void rf_leave_worker(rf_idle_workers *idle, const rf_target *target, rf_child *child);
// Closes those whose last test this was.
void rf_dismiss_test(rf_idle_workers *idle, const rf_terms *terms);
void rf_dismiss_workers(rf_idle_workers *idle);

#endif
