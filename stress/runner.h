#ifndef RIFFLE_STRESS_RUNNER_H
#define RIFFLE_STRESS_RUNNER_H

// Serves a stress job: seeded scenarios on free-running threads, with jitter.
void rf_stress(void (*test)(void));

#endif
