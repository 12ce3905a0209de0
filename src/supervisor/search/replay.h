// Replaying files.
#ifndef RIFFLE_SUPERVISOR_SEARCH_REPLAY_H
#define RIFFLE_SUPERVISOR_SEARCH_REPLAY_H

#include "supervisor/options.h"
#include "supervisor/process/runner.h"
#include "supervisor/result.h"
#include "supervisor/search/case_file.h"

// Keeps a worker for each sanitizer from file to file, while the target stays the same.
typedef struct {
  const rf_options *options;
  rf_runner runners[RF_SANITIZER_COUNT];
  const char *shrunk_stem;  // if not NULL, a failure is shrunk and saved as this, plus ".case"
  rf_case failure;          // the last run that failed
} rf_replayer;

// Prints a finding, or a case's verdict. The caller frees `*result`.
void rf_replay(rf_replayer *replayer, const char *path, const rf_loaded *as_read,
               const rf_target *target, rf_result *result);
void rf_replayer_close(rf_replayer *replayer);

#endif
