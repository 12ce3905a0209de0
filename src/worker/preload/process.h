// A run's process: how it ends, and what becomes of the processes that it starts.
#ifndef RIFFLE_WORKER_PRELOAD_PROCESS_H
#define RIFFLE_WORKER_PRELOAD_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

#include "protocol/record.h"

// What a run's processes leave for each other and for the server, in memory that they share.
typedef struct {
  bool scheduled_loading;  // see RF_LOADING_DRAW
  bool has_left_start_up;
  bool has_found_loop;
  uint64_t laps;           // of busy loops
  uint32_t timer_threads;  // which are riffle's own
  bool has_scheduled_child;
  bool has_ended_child;  // riffle has, for breaking this rule; or with none, for this reason
  char childs_rule[RF_RULE_SIZE], childs_end[RF_MESSAGE_SIZE];
} rf_notes;

extern rf_notes *rf_run_notes;

// Once, in the server.
void rf_process_set_up(void);
// In each run's process, before the program starts.
void rf_process_begin_run(void);
// False in the server, and in any child of the program.
bool rf_is_runs_process(void);
bool rf_is_run_numbered(pid_t process);
// In a run's process that becomes a server.
void rf_process_end_run(void);
// A child is being started. It refuses if the model's locks would have to keep that out.
void rf_note_child(void);

#endif
