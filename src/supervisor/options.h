// What a command line asks for, in the parts that the supervisor's layers take.
#ifndef RIFFLE_SUPERVISOR_OPTIONS_H
#define RIFFLE_SUPERVISOR_OPTIONS_H

#include "supervisor/client/drivers.h"
#include "supervisor/process/executor.h"
#include "supervisor/search/output.h"

typedef struct {
  rf_budget budget;
  rf_output output;
  rf_worker_settings workers;
  rf_filter filter;
  unsigned sanitizers;      // a bit for each; 0 for the target's own
  bool real_files;          // a whole program's runs change the user's own
  rf_driver_choice driver;  // --driver
  const rf_target *target;  // --target, or a whole program
} rf_options;

// With a new random seed.
rf_options rf_default_options(void);

static inline unsigned rf_sanitizers_for(const rf_options *options, const rf_target *target) {
  // A whole program is the one build that it is.
  return options->sanitizers != 0 && target->program == NULL ? options->sanitizers
                                                             : target->sanitizers;
}

// An executor for each of the sanitizers. `options` must outlast them.
rf_builds rf_open_builds(const rf_target *target, unsigned sanitizers, const rf_options *options);

#endif
