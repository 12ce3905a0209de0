// What `replay` and `shrink` share: finding what a file is to be run on.
#ifndef RIFFLE_SUPERVISOR_CLI_SUBJECT_H
#define RIFFLE_SUPERVISOR_CLI_SUBJECT_H

#include "supervisor/cli/command.h"
#include "supervisor/cli/load.h"

// Keeps its workers from file to file, while the target stays the same.
typedef struct {
  rf_arguments *arguments;
  bool has_chosen;  // the program, if there is one
  rf_exit choice;
  const rf_target *target;                // of the last file, or NULL for a client
  rf_executor *kept[RF_SANITIZER_COUNT];  // each may be NULL
  rf_builds builds;                       // those for the last file
} rf_subject;

// Fits the case to the options too. It has complained unless it gives RF_EXIT_CLEAN.
rf_exit rf_subject_open_for(rf_subject *subject, rf_loaded *loaded);
void rf_subject_close(rf_subject *subject);

extern const rf_option rf_driver_option;

#endif
