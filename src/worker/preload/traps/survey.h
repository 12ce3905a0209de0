// Now and then a search makes a run aside in which every atomic instruction traps, to learn which
// of them threads share. That takes time to decode, so larger modules wait for later surveys.
#ifndef RIFFLE_WORKER_PRELOAD_TRAPS_SURVEY_H
#define RIFFLE_WORKER_PRELOAD_TRAPS_SURVEY_H

#include <stdbool.h>

void rf_survey_if_due(void (*test)(void));
// These are for the run's process.
bool rf_is_surveying(void);
void rf_trap_all_atomics(void);

#endif
