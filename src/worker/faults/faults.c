#include "worker/faults/faults.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/util.h"
#include "worker/faults/begin.h"
#include "worker/faults/stacks.h"
#include "worker/harness/run.h"

// Threads may be short for a while. It is enough to leave a pool with none.
enum { SHORTAGE_CREATIONS = 16 };

uint32_t rf_fault_kinds;
static uint32_t creations_to_fail;

void rf_faults_begin(uint32_t kinds, const rf_aims *aims) {
  static bool is_set_up;
  const uint32_t pathless = 1U << RF_CHOICE_ALLOC | 1U << RF_CHOICE_THREAD;
  rf_fault_kinds = rf_share->job.terms.paths[0] != '\0' ? kinds & ~pathless : kinds;
  rf_aims_begin(aims);
  if (kinds == 0) return;
  if (!is_set_up) {
    rf_calls_set_up();
    rf_stacks_set_up();
    rf_streams_set_up();
  }
  is_set_up = true;
  creations_to_fail = 0;
  rf_calls_begin();
}

// A failure is what a lost error is blamed on, so no later disturbance takes its place.
static void note(bool is_failure, const char *call, const char *verb, const char *what,
                 const char *how) {
  RF_UNSEEN;
  rf_record *record = &rf_share->record;
  rf_struck struck = *rf_struck_call();
  struck.is_failure = is_failure;
  snprintf(struck.text, sizeof struck.text, "%s %s%s%s", call, verb, what, how);
  if (is_failure || !record->struck.is_failure) record->struck = struck;
  rf_sched_log *log = &record->log;
  if (log->trace_count > 0 && !log->trace_cut) {
    RF_SET_TEXT(log->trace[log->trace_count - 1].text, struck.text);
  }
}

static const char *name_of(int error) {
#define NAME(error) [error] = #error
  static const char *const names[] = {NAME(EIO),    NAME(ENOSPC), NAME(EPIPE),  NAME(ECONNRESET),
                                      NAME(EMFILE), NAME(EACCES), NAME(ENOMEM), NAME(ECONNREFUSED),
                                      NAME(EAGAIN), NAME(EINTR)};
  return names[error];
}

bool rf_note_failed_call(const char *call, int error, const char *how) {
  note(true, call, "fails with ", name_of(error), how);
  errno = error;
  return true;
}

void rf_note_disturbance(const char *call, const char *what) {
  note(false, call, "", what, "");
}

bool rf_allocation_fails(const char *call, const void *site) {
  return rf_fault(RF_CHOICE_ALLOC, 2, site) != 0 && rf_note_failed_call(call, ENOMEM, "");
}

bool rf_thread_creation_fails(const void *site) {
  if (!rf_may_fault(1U << RF_CHOICE_THREAD)) return false;
  if (creations_to_fail > 0) return creations_to_fail--;
  uint32_t outcome = rf_fault(RF_CHOICE_THREAD, 3, site);
  if (outcome == 2) creations_to_fail = SHORTAGE_CREATIONS - 1;
  return outcome != 0 &&
         rf_note_failed_call("pthread_create", EAGAIN, outcome == 2 ? ", 16 times over" : "");
}
