#ifndef RIFFLE_WORKER_HARNESS_EXPLORE_H
#define RIFFLE_WORKER_HARNESS_EXPLORE_H

// Serves an exploration: every scenario with no preemption, then every scenario with one, and so
// on. It goes on from where the last job, or the last worker, stopped.
void rf_explore(void (*test)(void));

#endif
