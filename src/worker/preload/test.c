#include "worker/preload/test.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/random.h"
#include "base/util.h"
#include "protocol/corruption.h"
#include "protocol/test_verdict.h"
#include "worker/faults/faults.h"
#include "worker/harness/harness.h"
#include "worker/preload/fork.h"
#include "worker/preload/frameworks/runtime.h"
#include "worker/preload/late.h"
#include "worker/preload/process.h"
#include "worker/preload/verdict.h"
#include "worker/sched/real.h"

static uint64_t chosen;  // a hash of the test that this process has been told of, or 0
static uint32_t held_faults;

static uint64_t hash_of_test(void) {
  return rf_hash_text(1, rf_share->job.terms.test.selector);
}

void rf_hold_faults_until_chosen(void) {
  if (chosen != 0 || !rf_chooses_late(rf_share->job.terms.test.framework)) return;
  held_faults = rf_fault_kinds;
  rf_fault_kinds = 0;
}

RF_INTERPOSE const char *rf_chosen_test(void) {
  if (rf_share == NULL || !rf_is_runs_process()) return NULL;
  rf_start_late_if_fit();
  chosen = hash_of_test();
  rf_fault_kinds |= held_faults;
  return rf_share->job.terms.test.selector;
}

RF_INTERPOSE void rf_refuse_test(const char *why) {
  rf_give_up("%s", why);
}

bool rf_has_chosen_another_test(void) {
  return chosen != 0 && chosen != hash_of_test();
}

bool rf_has_test_changed(void) {
  static uint64_t last;
  uint64_t before = last;
  last = hash_of_test();
  return before != 0 && before != last;
}

// Both streams are one file. Of a long output this is the start and the end. It is static, since
// the next run inherits the heap.
static const char *read_output(void) {
  enum { HALF = 256 << 10 };
  static char text[2 * HALF + 1];
  off_t size = lseek(STDERR_FILENO, 0, SEEK_END);
  ssize_t got = pread(STDERR_FILENO, text, sizeof text - 1, 0);
  if (size > got && got > HALF) pread(STDERR_FILENO, text + HALF, HALF, size - HALF);
  for (ssize_t i = 0; i < got; i++) {
    if (text[i] == '\0') text[i] = '?';
  }
  text[got > 0 ? got : 0] = '\0';
  return text;
}

// A failed ASSERT returns past a thread that is still joinable, and that aborts.
bool rf_test_has_own_verdict(int status) {
  if (!rf_is_test(&rf_share->job.terms.test)) return false;
  if (WIFEXITED(status)) return true;
  char message[RF_MESSAGE_SIZE];
  return WTERMSIG(status) == SIGABRT && rf_find_test_failure(read_output(), message) &&
         !rf_tells_of_corruption(read_output());
}

// Patterns are compiled on the heap, so another process matches them.
static rf_test_verdict judge(int code, const char *output) {
  const rf_terms *terms = &rf_share->job.terms;
  const rf_test_terms *test = &terms->test;
  bool has_pattern = test->pass_pattern[0] || test->fail_pattern[0] || test->skip_pattern[0];
  if (!has_pattern) return rf_judge_test(terms, code, output);
  pid_t child = rf_fork_unseen();
  if (child == 0) _exit((int)rf_judge_test(terms, code, output));
  int status = 0;
  if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || !WIFEXITED(status)) {
    rf_give_up("cannot match the test's output against its patterns");
  }
  return (rf_test_verdict)WEXITSTATUS(status);
}

static rf_record_state state_without_blame(void) {
  return rf_share->record.finding_count > 0 ? RF_RECORD_ENDED : RF_RECORD_FINISHED;
}

static rf_record_state blame(const rf_run_plan *plan, rf_test_verdict verdict, int code,
                             const char *output) {
  if (rf_record_excuse(&rf_share->record, "exit-status")) return state_without_blame();
  if (plan->role == RF_RUN_ASIDE) return RF_RECORD_ENDED;
  char message[RF_MESSAGE_SIZE];
  if (verdict != RF_TEST_DID_NOT_FAIL && rf_find_test_failure(output, message)) {
    return rf_blame_assertion(message);
  }
  rf_describe_test_verdict(verdict, code, message);
  return rf_blame_exit(code, message);
}

// A library's own thread counts once the test has given it work, which ends the start-up.
static bool has_threads(void) {
  const rf_notes *notes = rf_run_notes;
  return notes->has_scheduled_child ||
         (notes->has_left_start_up && rf_share->record.log.thread_count > 1 + notes->timer_threads);
}

// With threads, whether a test skips itself may be up to the schedule.
static const char *why_unsearchable(rf_test_verdict verdict) {
  const rf_job *job = &rf_share->job;
  if (verdict == RF_TEST_SKIPPED && (job->kind == RF_JOB_CASE || !has_threads())) {
    return RF_SKIPS_ITSELF;
  }
  if (has_threads()) return NULL;
  if (rf_share->program.child_has_thread) {
    rf_refuse_test(
        "its threads are in a child process, which runs unscheduled: have it `exec` that "
        "program, or pass it over with --exclude");
  }
  if (job->terms.faults != 0) {
    bool has_site = !job->may_skip || rf_share->tally.sites.count > 0;
    return has_site ? NULL : "it starts no thread, and makes no call that could fail";
  }
  return rf_share->record.has_child ? "it starts no thread, but for any in a child process"
                                    : "it starts no thread";
}

// A replay must not pass on a test that no longer does anything.
static void skip(const char *why) {
  rf_job *job = &rf_share->job;
  if (job->kind == RF_JOB_CASE) {
    rf_give_up("there is nothing to replay, since %s", why);
  }
  if (!job->may_skip || rf_share->tally.runs > 1) return;
  RF_SET_TEXT(rf_share->tally.skipped, why);
  job->stop = true;
}

rf_record_state rf_judge_test_run(const rf_run_plan *plan, int status) {
  const char *output = read_output();
  int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  rf_test_verdict verdict = WIFEXITED(status) ? judge(code, output) : RF_TEST_FAILED;
  if (verdict == RF_TEST_ABSENT) rf_refuse_test("the suite has no such test");
  if (verdict != RF_TEST_PASSED && verdict != RF_TEST_SKIPPED) {
    return blame(plan, verdict, code, output);
  }
  rf_share->tally.has_skipped_itself |= verdict == RF_TEST_SKIPPED;
  rf_share->tally.has_passed |= verdict == RF_TEST_PASSED;
  const rf_record *record = &rf_share->record;
  bool is_plain = plan->role == RF_RUN_JUDGED && record->finding_count + record->passed_over == 0;
  const char *why = is_plain ? why_unsearchable(verdict) : NULL;
  if (why != NULL) skip(why);
  return state_without_blame();
}
