#include "worker/preload/ending.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/corruption.h"
#include "worker/harness/harness.h"
#include "worker/preload/process.h"
#include "worker/preload/test.h"
#include "worker/preload/verdict.h"

static const char *end_of_errors(void) {
  static char tail[16 << 10];
  off_t size = lseek(STDERR_FILENO, 0, SEEK_END);
  off_t from = size >= (off_t)sizeof tail ? size - (off_t)sizeof tail + 1 : 0;
  ssize_t got = pread(STDERR_FILENO, tail, sizeof tail - 1, from);
  for (ssize_t i = 0; i < got; i++) {
    if (tail[i] == '\0') tail[i] = '?';
  }
  tail[got > 0 ? got : 0] = '\0';
  return tail;
}

// Not every sanitizer calls a hook, and each exits as a program might.
static bool has_sanitizers_report(const rf_record *record) {
  return record->state == RF_RECORD_REPORTING || strstr(end_of_errors(), "Sanitizer") != NULL;
}

static bool is_expected(int status) {
  int32_t expected = rf_share->job.terms.expected_exit;
  if (!WIFEXITED(status)) return false;
  return expected == RF_ANY_ERROR ? status != 0 : WEXITSTATUS(status) == expected;
}

// Most failed calls end so, and a new worker for each would be slow. SIGPIPE is how a broken pipe
// is reported by default, and a breakpoint is how some libraries abort.
static bool gives_up(rf_record *record, int status) {
  int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  bool is_chosen = signal == 0 || (signal == SIGPIPE && record->struck.is_failure) ||
                   signal == SIGALRM || signal == SIGTRAP ||
                   (signal == SIGABRT && !rf_tells_of_corruption(end_of_errors()));
  return status != 0 && is_chosen && rf_record_excuse(record, "exit-status");
}

// With any status and any output, a program that was asked to stop has done so.
static bool obeys_signal(int status) {
  return WIFEXITED(status) || WTERMSIG(status) == rf_share->job.terms.signal;
}

// The supervisor reads a failed run's output, and diagnoses a crash, once the job has ended.
rf_record_state rf_judge_ending(const rf_run_plan *plan, int status, int own_output) {
  rf_record *record = &rf_share->record;
  bool left_open = record->state == RF_RECORD_RUNNING || record->state == RF_RECORD_REPORTING;
  if (!left_open) return record->state;
  bool has_report = (status != 0 || record->was_signalled) && has_sanitizers_report(record);
  bool has_failed = !is_expected(status) || (status != 0 && has_report);
  if (record->was_signalled && obeys_signal(status) && !has_report) {
    return record->finding_count > 0 ? RF_RECORD_ENDED : RF_RECORD_FINISHED;
  }
  if (!has_report && rf_test_has_own_verdict(status)) return rf_judge_test_run(plan, status);
  if (status != 0 && !has_report && gives_up(record, status)) {
    return record->finding_count > 0 ? RF_RECORD_ENDED : RF_RECORD_FINISHED;
  }
  if (has_failed && status == 0) {
    return rf_blame_run("error-lost", "The program exited 0, though it was expected to fail.");
  }
  if (has_failed && plan->role == RF_RUN_ASIDE) return RF_RECORD_ENDED;
  if (has_failed && WIFEXITED(status) && !has_report) {
    return rf_blame_exit(WEXITSTATUS(status), NULL);
  }
  if (has_failed) {
    rf_share->program.failed_status = status;
    return record->state;
  }
  const rf_terms *terms = &rf_share->job.terms;
  bool has_threads = record->log.thread_count > 1 + rf_run_notes->timer_threads ||
                     rf_run_notes->has_scheduled_child;
  if (!has_threads && terms->faults == 0 && terms->signal == 0) {
    rf_give_up(
        "the program started no thread, so it has no schedules to try, though --faults could "
        "test it. If it only starts another program, name that one: child processes run "
        "unscheduled");
  }
  if (record->finding_count > 0) return RF_RECORD_ENDED;
  bool is_due = own_output >= 0 && plan->role == RF_RUN_JUDGED && record->passed_over == 0;
  return is_due ? rf_judge_output(plan, own_output) : RF_RECORD_FINISHED;
}
