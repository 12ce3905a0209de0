// The fork server: a new process for each run, with the same input and none of the last's output.
#include "worker/preload/fork.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/util.h"
#include "protocol/preload.h"
#include "worker/harness/harness.h"
#include "worker/harness/identity.h"
#include "worker/harness/last_words.h"
#include "worker/harness/run.h"
#include "worker/preload/changes.h"
#include "worker/preload/machine.h"
#include "worker/preload/pages.h"
#include "worker/preload/pin.h"
#include "worker/preload/process.h"
#include "worker/preload/stamps.h"

static off_t input_offset;
static struct sigaction programs_child_handler;

static void rewind_files(void) {
  if (input_offset >= 0) lseek(STDIN_FILENO, input_offset, SEEK_SET);
  if (lseek(STDOUT_FILENO, 0, SEEK_END) > 0 && ftruncate(STDOUT_FILENO, 0) != 0) {
    rf_give_up("cannot drop the last run's output: %s", strerror(errno));
  }
}

__attribute__((noreturn)) static void be_the_program(const rf_run_plan *plan) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  close(RF_WORKER_SOCKET);
  if (programs_child_handler.sa_handler != SIG_DFL) {
    sigaction(SIGCHLD, &programs_child_handler, NULL);
  }
  rf_process_begin_run();
  rf_claim_last_words();
  rf_run_scheduled(plan);
  __builtin_unreachable();
}

static int wait_for(pid_t child) {
  int status = 0;
  rf_share->program.pid = child;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) rf_give_up("cannot wait for a run: %s", strerror(errno));
  }
  rf_share->program.pid = 0;
  return status;
}

static void describe_points(void) {
  RF_SET_TEXT(rf_share->identity.subject,
              rf_share->record.log.sees_memory ? RF_PROGRAM_SUBJECT
                  ", with points at synchronisation calls, atomics and shared memory accesses"
                                               : RF_PROGRAM_SUBJECT
                  ", with points at synchronisation calls only (`riffle cc` adds atomics and "
                  "memory accesses)");
}

static bool may_have_failed_for_a_signal(const rf_record *record, int status) {
  if (rf_run_notes->missed_signal) return status != 0 || record->finding_count > 0;
  return rf_run_notes->awaits_signal && rf_record_find(record, "livelock") != NULL;
}

// The supervisor reads a failed run's output, and diagnoses a crash, once the worker has ended.
static rf_record_state judge(const rf_record *record, int status) {
  if (may_have_failed_for_a_signal(record, status)) {
    rf_share->record.finding_count = 0;
    rf_give_up("a run failed that was owed a signal, and the scheduler does not model signals");
  }
  bool left_open = record->state == RF_RECORD_RUNNING || record->state == RF_RECORD_REPORTING;
  if (!left_open) return record->state;
  if (status != 0) {
    rf_share->program.failed_status = status;
    _exit(0);
  }
  if (record->log.thread_count <= 1) {
    rf_give_up(
        "the program started no thread, so it has no schedules to try. If it only starts "
        "another program, name that one: child processes run unscheduled");
  }
  return record->finding_count > 0 ? RF_RECORD_ENDED : RF_RECORD_FINISHED;
}

static rf_record_state run_in_child(const rf_run_plan *plan) {
  static bool described_memory;
  const rf_record *record = &rf_share->record;
  rewind_files();
  rf_files_begin_run();
  *rf_run_notes = (rf_notes){0};
  rf_show_machine();
  rf_forget_loaded_modules();
  rf_pin_before_fork();
  pid_t child = fork();
  if (child < 0) rf_give_up("cannot start a run: %s", strerror(errno));
  if (child == 0) be_the_program(plan);
  rf_pin_after_fork();
  int status = wait_for(child);
  rf_files_end_run(plan->trace, status != 0 || record->finding_count > 0);
  if (record->log.sees_memory != described_memory) describe_points();
  described_memory = record->log.sees_memory;
  return judge(record, status);
}

void rf_fork_each_run(void) {
  input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &programs_child_handler);
  describe_points();
  rf_keep_code_mapped();
  rf_pin_set_up();
  rf_machine_set_up();
  rf_stamps_set_up();
  rf_process_set_up();
  rf_run_in_fresh_process = run_in_child;
}
