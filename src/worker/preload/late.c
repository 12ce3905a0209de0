#include "worker/preload/late.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "protocol/preload.h"
#include "worker/harness/harness.h"
#include "worker/harness/identity.h"
#include "worker/preload/changes.h"
#include "worker/preload/entropy.h"
#include "worker/preload/fork.h"
#include "worker/preload/forkable.h"
#include "worker/preload/ids.h"
#include "worker/preload/process.h"
#include "worker/preload/start.h"
#include "worker/preload/start_up.h"
#include "worker/preload/test.h"
#include "worker/preload/traps/traps.h"
#include "worker/sched/backend/revival.h"
#include "worker/sched/model/process.h"
#include "worker/sched/real.h"
#include "worker/sched/sanitizer.h"

enum {
  // A start-up is long after any of these.
  LONG_POINTS = 2000,
  LONG_LOADED_BYTES = 16 << 20,
  LONG_NS = 3000000,
  MOST_DEPTH = 8,
  FIRST_RENEWAL_RUNS = 512,
};

static unsigned depth;  // of late servers, in this program
static uint32_t servers_seen, wrappers_passed;
static bool has_tried, may_stop;
static uint64_t runs_at_fork;
// The last server handed back the very run that had made it, so that run must not stop again.
static bool was_refused;

// The run that became this server, as it stood.
static struct {
  uint64_t runs;
  size_t loaded_bytes;
  bool is_traced;
  char log[offsetof(rf_sched_log, touches)];
  uint32_t skipped_points;
} stopped;

// Whether runs would differ in fewer ways for sharing the start-up so far.
static bool narrows_search(void) {
  return rf_has_used_entropy() || rf_has_loaded_thread();
}

static bool gives_fault_in_start_up(void) {
  const rf_given *given = &rf_share->given;
  for (const rf_decision *each = given->decisions; each < given->decisions + given->decision_count;
       each++) {
    if (rf_decision_is_fault(each) && each->thread < RF_THREAD_ROOM &&
        each->point <= rf_sched.choices_made[each->thread][each->op]) {
      return true;
    }
  }
  return false;
}

static bool fits_case(void) {
  return !(rf_has_used_entropy() && rf_given_value(RF_ENTROPY_DRAW) != rf_start_up_entropy()) &&
         !(rf_has_loaded_thread() && rf_given_value(RF_LOADING_DRAW) != 0) &&
         rf_given_value(RF_START_UP_DRAW) == 0 && !gives_fault_in_start_up();
}

// A search gets another start-up each time that its runs have doubled.
static bool fits(const rf_run_plan *plan) {
  if (rf_share->program.starts_early || rf_has_chosen_another_test()) return false;
  if (plan->role != RF_RUN_JUDGED) return true;
  if (plan->trace != stopped.is_traced) return false;
  if (plan->source.named) return fits_case();
  uint64_t runs = rf_share->tally.runs;
  return !narrows_search() || runs < FIRST_RENEWAL_RUNS || runs < 2 * stopped.runs;
}

__attribute__((noreturn)) static void hand_back(void) {
  rf_share->program.hands_back = true;
  _exit(0);
}

// A sanitizer knows threads by their ids, which a fork changes. A check runs where the server is.
static bool allows_late_start(const rf_run_plan *plan) {
  const rf_job *job = &rf_share->job;
  return plan->role == RF_RUN_JUDGED && !job->debugged && !job->terms.has_check &&
         !rf_share->program.starts_early && rf_files_are_kept_apart() && !rf_has_asan() &&
         !rf_has_tsan() && depth < MOST_DEPTH;
}

void rf_prepare_late_start(const rf_run_plan *plan) {
  if (depth > 0 && !fits(plan)) hand_back();
  if (rf_has_test_changed()) has_tried = was_refused = false;
  may_stop = !has_tried && !was_refused && allows_late_start(plan);
  was_refused = false;
  runs_at_fork = rf_share->tally.runs;
  if (may_stop) rf_note_inheritance();
  servers_seen = rf_share->program.servers;
}

bool rf_is_late_server(void) {
  return depth > 0;
}

__attribute__((noreturn)) static void end_like(int status) {
  if (WIFSIGNALED(status)) {
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
  }
  _exit(WEXITSTATUS(status));
}

void rf_review_late_start(int status) {
  rf_program_state *program = &rf_share->program;
  if (program->replaced_by[0] != '\0') {
    rf_give_up(
        "the program replaces itself with %s, which riffle's runtime cannot be loaded "
        "into: " RF_UNLOADABLE_ADVICE,
        program->replaced_by);
  }
  if (program->servers != servers_seen) {
    if (!program->hands_back) end_like(status);
    program->hands_back = false;
    was_refused = rf_share->tally.runs == runs_at_fork;
    rf_serve_anew();
  }
  has_tried |= may_stop && !rf_run_notes->scheduled_loading;
  if (depth == 0 || !rf_share->record.has_child || !rf_shows_other_id()) return;
  program->starts_early = true;
  hand_back();
}

void rf_refuse_changed_files(void) {
  rf_share->program.starts_early = true;
  if (depth > 0) hand_back();
  rf_give_up(
      "both the program and %s change files, and riffle cannot undo the one without the "
      "other: name the program itself, or let them with --real-files",
      wrappers_passed > 0 ? "its wrapper" : "a library that it loads");
}

bool rf_arrive_by_exec(void) {
  rf_program_state *program = &rf_share->program;
  if (program->replaced_by[0] == '\0') return false;
  program->replaced_by[0] = '\0';
  program->servers++;
  struct stat input;
  if (fstat(STDIN_FILENO, &input) == 0 && (S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode))) {
    rf_give_up(
        "a wrapper gives the program a pipe to read, which the first run would use up: give that "
        "input to riffle instead");
  }
  wrappers_passed = ++program->wrappers;
  if (wrappers_passed > rf_share->tally.wrappers) {
    rf_share->tally.wrappers = wrappers_passed;
    memset(&rf_share->tally.sites, 0, sizeof rf_share->tally.sites);
  }
  return true;
}

uint32_t rf_wrappers_passed(void) {
  return wrappers_passed;
}

void rf_resume_late_start(void) {
  if (depth == 0) return;
  memcpy(&rf_share->record.log, stopped.log, sizeof stopped.log);
  if (!rf_revive_threads())
    rf_give_up("this machine would not start a thread: %s", strerror(errno));
}

static size_t count_loaded_bytes(void) {
  rf_note_loaded_modules();
  const rf_identity *identity = &rf_share->identity;
  size_t bytes = 0;
  for (uint32_t i = 0; i < identity->module_count; i++) {
    bytes += identity->modules[i].end - identity->modules[i].begin;
  }
  return bytes;
}

// Time may decide only what makes no difference to the search.
static bool has_been_long(void) {
  if (!narrows_search()) {
    struct timespec spent = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &spent);
    return spent.tv_sec > 0 || spent.tv_nsec >= LONG_NS;
  }
  return rf_share->job.kind != RF_JOB_EXPLORE &&
         (rf_share->record.log.skipped_points - stopped.skipped_points >= LONG_POINTS ||
          count_loaded_bytes() - stopped.loaded_bytes >= LONG_LOADED_BYTES);
}

static bool is_worth_stopping(bool even_if_short) {
  const rf_record *record = &rf_share->record;
  bool is_eventful = record->log.decision_count + record->finding_count + record->passed_over > 0;
  return !is_eventful && !rf_has_met_fault_site() && (even_if_short || has_been_long()) &&
         rf_can_serve_from_run() && rf_is_forkable();
}

static void become_server(void) {
  const rf_sched_log *log = &rf_share->record.log;
  rf_files_end_run(false, false);
  rf_trap_inline_calls();
  depth++;
  rf_share->program.servers++;
  rf_identify_process();
  stopped.runs = rf_share->tally.runs;
  stopped.loaded_bytes = count_loaded_bytes();
  stopped.is_traced = rf_sched.config.trace;
  stopped.skipped_points = log->skipped_points;
  memcpy(stopped.log, log, sizeof stopped.log);
  rf_fork_from_run();
  rf_serve_from_here();
}

bool rf_may_start_late(void) {
  return rf_self != NULL && may_stop && rf_sched.is_starting && rf_self->id == 0;
}

static void consider_stopping(bool even_if_short) {
  if (!rf_may_start_late()) return;
  rf_thread *self = rf_self;
  if (self->observing != 0 || !rf_is_runs_process() || rf_process.is_loading()) return;
  RF_KEEP_ERRNO;
  rf_sched_leave();
  if (is_worth_stopping(even_if_short)) become_server();
  rf_sched_return(self);
}

void rf_consider_starting_late(void) {
  consider_stopping(false);
}

void rf_start_late_if_fit(void) {
  consider_stopping(true);
}
