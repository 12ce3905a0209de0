// Running a command without riffle's runtime, so that nothing it starts outlives it.
#ifndef RIFFLE_SUPERVISOR_SUITES_NATIVE_H
#define RIFFLE_SUPERVISOR_SUITES_NATIVE_H

#include "protocol/test.h"

typedef struct {
  char *const *words;
  rf_framework framework;  // whose plugin it loads
  const char *selector;    // for that plugin, or NULL
  const char *listing;     // the path in which riffle's part of the framework lists tests, or NULL
  bool keeps_errors_apart;
  bool leaves_processes;  // what it starts may outlive it, unless it is cut off
  double limit_s;
} rf_native_command;

typedef struct {
  bool was_cut_off;  // by the limit, or by Ctrl-C
  int status;        // as `wait` gives it
  char *output;
  char *errors;  // empty unless they are kept apart
} rf_native_run;

rf_native_run rf_run_natively(const rf_native_command *command);
void rf_free_native_run(rf_native_run *run);
// "exited with status 1", for the caller to free.
char *rf_describe_ending(const rf_native_run *run);
// The last lines of what it printed, to go below a complaint. The caller frees it.
char *rf_last_words_of(const rf_native_run *run);

// All of an open file as text, for the caller to free.
char *rf_text_of_file(int file);

#endif
