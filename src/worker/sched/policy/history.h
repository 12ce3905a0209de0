// A hash of a run so far that is the same for equivalent orders: those that differ only by swapping
// steps of different threads that touch nothing in common (happens-before caching, as in CHESS).
//
// A step runs from one of a thread's points to its next. It touches the object of the first point,
// and whatever it releases at the second. So the code just after an unlock still counts as touching
// that lock. Events, observer sections, the clock and new threads all count as one shared object.
#ifndef RIFFLE_WORKER_SCHED_POLICY_HISTORY_H
#define RIFFLE_WORKER_SCHED_POLICY_HISTORY_H

#include "worker/sched/core.h"

void rf_history_begin(void);
void rf_history_begin_step(const rf_thread *thread);
// A choice made inside the step.
void rf_history_add_to_step(const rf_thread *thread, uint64_t outcome);
void rf_history_end_step(const rf_thread *thread);
// Something that comes after every step so far, and before every later one.
void rf_history_add_barrier(uint64_t what);
uint64_t rf_history_state(void);

#endif
