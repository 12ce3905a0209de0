// The programs that a night runs, one at a time: riffle's other commands, libFuzzer's merge, git.
#ifndef RIFFLE_SUPERVISOR_NIGHTLY_PROCESS_H
#define RIFFLE_SUPERVISOR_NIGHTLY_PROCESS_H

#include <sched.h>
#include <stdbool.h>

typedef struct {
  const char *program;  // a path, or a name in PATH
  char *const *words;
  const char *folder;      // to run in, or NULL
  const char *input;       // a file, or NULL for none
  const cpu_set_t *cores;  // or NULL for all
  bool is_quiet;           // its standard error is kept, and not shown
  double time_s;           // it is stopped after this long, which may be INFINITY,
  double silence_s;        // once its output and `watched` have not grown for this long too
  const char *watched;     // a file, or NULL
} rf_process;

typedef struct {
  int status;  // as a shell gives it
  bool was_stopped;
  char *output, *errors;
} rf_process_end;

// At an interrupt or past its time it gets SIGTERM, so that it can save what it has found, and
// later SIGKILL. It never outlives riffle.
rf_process_end rf_run_process(const rf_process *process);
void rf_process_end_free(rf_process_end *end);

#endif
