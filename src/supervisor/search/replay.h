// Replaying a file.
#ifndef RIFFLE_SUPERVISOR_SEARCH_REPLAY_H
#define RIFFLE_SUPERVISOR_SEARCH_REPLAY_H

#include "supervisor/executor.h"
#include "supervisor/search/output.h"

// A case, or else the raw bytes of a libFuzzer input.
typedef struct {
  const char *path;
  rf_case parsed;
  bool is_raw;       // the case holds the bytes as its input, and nothing else
  bool is_artifact;  // such bytes, which libFuzzer saved for a failure
  bool is_mutant;    // a case that libFuzzer has altered, and that says nothing true of its past
} rf_loaded;

typedef struct {
  const rf_budget *budget;  // its runs, for a case that passes; its time, for shrinking
  const rf_output *output;
  const char *shrunk_stem;  // if not NULL, a failure is shrunk and saved as this, plus ".case"
  rf_case failure;          // the last run that failed, for the caller to free
} rf_replayer;

// Prints a finding, or a case's verdict. The caller frees `*outcome`.
void rf_replay(rf_replayer *replayer, const rf_builds *builds, const rf_loaded *loaded,
               rf_outcome *outcome);

#endif
