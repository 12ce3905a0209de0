#ifndef RIFFLE_SUPERVISOR_PROCESS_LIBFUZZER_H
#define RIFFLE_SUPERVISOR_PROCESS_LIBFUZZER_H

#include "supervisor/process/settings.h"
#include "supervisor/process/target.h"

// The arguments for a fuzzing worker, ended by NULL, for rf_free_list. New inputs go to
// OUT/TARGET/corpus, which must exist.
char **rf_libfuzzer_arguments(const rf_target *target, const rf_worker_settings *settings,
                              uint64_t seed);

#endif
