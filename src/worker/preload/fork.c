// The fork server: a new process for each run, with the same input and none of the last's output.
#include "worker/preload/fork.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/util.h"
#include "protocol/preload.h"
#include "worker/harness/harness.h"
#include "worker/harness/identity.h"
#include "worker/harness/last_words.h"
#include "worker/harness/run.h"
#include "worker/preload/changes.h"
#include "worker/preload/ending.h"
#include "worker/preload/forkable.h"
#include "worker/preload/late.h"
#include "worker/preload/machine.h"
#include "worker/preload/pages.h"
#include "worker/preload/pin.h"
#include "worker/preload/process.h"
#include "worker/preload/stamps.h"
#include "worker/preload/start_up.h"
#include "worker/preload/traps/loops.h"
#include "worker/preload/verdict.h"
#include "worker/sched/real.h"
#include "worker/sched/sanitizer.h"

RF_DECLARE_REAL(_Fork);

enum { OWN_OUTPUT = RF_WORKER_SOCKET - 1 };

static int own_output = -1;  // standard output, where it is judged and so kept apart
static ino_t socket_inode;
static struct sigaction programs_child_handler;

// A sanitizer must know of it.
pid_t rf_fork_unseen(void) {
  return rf_has_asan() || rf_has_tsan() || RF_REAL(_Fork) == NULL ? fork() : RF_REAL(_Fork)();
}

static ino_t inode_of(int file) {
  struct stat status;
  return fstat(file, &status) == 0 ? status.st_ino : 0;
}

bool rf_pass_on_workers_files(bool passes) {
  int flags = passes ? 0 : FD_CLOEXEC;
  return inode_of(RF_WORKER_SOCKET) == socket_inode &&
         fcntl(RF_WORKER_SOCKET, F_SETFD, flags) == 0 &&
         fcntl(RF_WORKER_MEMORY, F_SETFD, flags) == 0;
}

void rf_close_workers_files(void) {
  if (!rf_pass_on_workers_files(false)) return;
  close(RF_WORKER_SOCKET);
  close(RF_WORKER_MEMORY);
}

static void rewind_files(void) {
  if (rf_judges_output(&rf_share->job.terms) && !rf_share->job.debugged) {
    // It is opened anew, since the last run may have changed its flags or left it to a child.
    int fresh = memfd_create("output", MFD_CLOEXEC);
    own_output = dup3(fresh, OWN_OUTPUT, O_CLOEXEC);
    if (own_output < 0) rf_give_up("cannot keep a run's output: %s", strerror(errno));
    close(fresh);
  }
  if (!rf_restore_positions()) rf_give_up("cannot drop the last run's output: %s", strerror(errno));
  if (!rf_files_begin_run()) rf_refuse_changed_files();
}

static ino_t output_inode;

// Output that is judged must all be the run's own, by the one descriptor that it is given anew.
bool rf_can_serve_from_run(void) {
  return rf_pass_on_workers_files(false) && RF_REAL(_Fork) != NULL &&
         (own_output < 0 ||
          (inode_of(STDOUT_FILENO) == output_inode && lseek(STDOUT_FILENO, 0, SEEK_END) == 0));
}

static void begin_serving(void) {
  rf_note_positions();
  rf_files_keep_changes();
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &programs_child_handler);
  rf_keep_code_mapped();
}

void rf_fork_from_run(void) {
  rf_process_end_run();
  rf_share->program.pid = 0;
  rf_forget_reference();
  begin_serving();
}

__attribute__((noreturn)) static void be_the_program(const rf_run_plan *plan) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (own_output >= 0) {
    output_inode = inode_of(own_output);
    dup2(own_output, STDOUT_FILENO);
    close(own_output);
  } else if (plan->trace && !rf_is_late_server()) {
    setvbuf(stdout, NULL, _IOLBF, 0);  // so that a crash loses none of what is to be shown
  }
  if (programs_child_handler.sa_handler != SIG_DFL) {
    sigaction(SIGCHLD, &programs_child_handler, NULL);
  }
  rf_process_begin_run();
  rf_claim_last_words();
  rf_run_scheduled(plan);
  __builtin_unreachable();
}

// Endless output would fill the machine's memory.
static void watch_output(pid_t child) {
  enum { TICK_MS = 50 };
  struct pollfd end = {.fd = (int)syscall(SYS_pidfd_open, child, 0), .events = POLLIN};
  struct stat status;
  while (end.fd >= 0 && poll(&end, 1, TICK_MS) != 1 && fstat(own_output, &status) == 0) {
    if (status.st_size <= RF_MAX_OUTPUT_MIB << 20) continue;
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    rf_refuse_usage("a run wrote over %d MiB to standard output, which is too much to judge",
                    RF_MAX_OUTPUT_MIB);
  }
  close(end.fd);
}

static int wait_for(pid_t child) {
  int status = 0;
  rf_share->program.pid = child;
  if (own_output >= 0) watch_output(child);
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
                  ", with no points at plain memory accesses (`riffle cc` adds them)");
}

static rf_record_state run_again(const rf_run_plan *plan) {
  rf_files_end_run(false, false);
  rf_execute(plan);
  return rf_share->record.state;
}

static rf_record_state run_in_child(const rf_run_plan *plan) {
  static bool described_memory;
  rf_record *record = &rf_share->record;
  rewind_files();
  rf_prepare_late_start(plan);
  *rf_run_notes = (rf_notes){0};
  rf_prepare_loops(plan);
  rf_show_machine();
  rf_forget_loaded_modules();
  rf_pin_before_fork();
  pid_t child = rf_fork_unseen();
  if (child < 0) rf_give_up("cannot start a run: %s", strerror(errno));
  if (child == 0) be_the_program(plan);
  rf_pin_after_fork();
  int status = wait_for(child);
  rf_review_late_start(status);
  if (rf_loops_have_changed(status)) return run_again(plan);
  rf_files_end_run(plan->trace, status != 0 || record->finding_count > 0);
  if (record->log.sees_memory != described_memory) describe_points();
  described_memory = record->log.sees_memory;
  return rf_judge_ending(plan, status, own_output);
}

void rf_fork_each_run(void) {
  socket_inode = inode_of(RF_WORKER_SOCKET);
  begin_serving();
  describe_points();
  rf_start_up_set_up();
  rf_pin_set_up();
  rf_machine_set_up();
  rf_stamps_set_up();
  rf_process_set_up();
  rf_run_in_fresh_process = run_in_child;
}
