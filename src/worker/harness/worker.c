#include "worker/harness/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "worker/harness/explore.h"
#include "worker/harness/identity.h"
#include "worker/harness/last_words.h"
#include "worker/harness/leaks.h"
#include "worker/harness/trial.h"
#include "worker/sched/free.h"

void (*rf_before_seeded_run)(void (*test)(void));

static void flush_and_exit(void) {
  fflush(stdout);
  _exit(0);
}

bool rf_worker_attach(void) {
  if (getenv(RF_WORKER_VARIABLE) == NULL) return false;
  unsetenv(RF_WORKER_VARIABLE);
  rf_share = mmap(NULL, sizeof *rf_share, PROT_READ | PROT_WRITE, MAP_SHARED, RF_WORKER_MEMORY, 0);
  if (rf_share == MAP_FAILED || rf_share->version != RF_PROTOCOL_VERSION ||
      rf_share->size != sizeof *rf_share) {
    fputs("this target was built with another release of riffle: rebuild it\n", stderr);
    _exit(3);
  }
  fcntl(RF_WORKER_MEMORY, F_SETFD, FD_CLOEXEC);
  fcntl(RF_WORKER_SOCKET, F_SETFD, FD_CLOEXEC);
  rf_end_worker = flush_and_exit;
  rf_identify_process();
  rf_catch_fatal_signals();
  return true;
}

// A new fork server would repeat the program's start-up. Only the end of a worker ends the
// processes that a run has left, though.
static bool outlives_run(const rf_record *record) {
  bool has_died = record->state == RF_RECORD_ENDED || rf_share->program.failed_status != 0;
  return has_died && rf_run_in_fresh_process != NULL && !record->has_child;
}

void rf_worker_answer(void) {
  char answer = rf_share->record.state == RF_RECORD_FINISHED ? RF_JOB_DONE : RF_RUN_DIED;
  bool is_usable = answer == RF_JOB_DONE || outlives_run(&rf_share->record);
  if (!is_usable || rf_share->job.debugged) flush_and_exit();
  while (write(RF_WORKER_SOCKET, &answer, 1) != 1) {
    if (errno != EINTR) flush_and_exit();
  }
}

static void await_job(void) {
  char byte = 0;
  for (ssize_t got; (got = read(RF_WORKER_SOCKET, &byte, 1)) != 1;) {
    if (got == 0 || errno != EINTR) flush_and_exit();
  }
}

static void run_once(void (*test)(void)) {
  const rf_job *job = &rf_share->job;
  const rf_given *given = &rf_share->given;
  rf_run_plan plan = job->kind == RF_JOB_RAW
                         ? rf_plan_input(test, given->input, given->input_size)
                         : rf_plan_script(test, rf_given_draws(), given->decisions,
                                          given->decision_count, job->fair_from);
  plan.trace = job->trace;
  plan.break_at = job->break_at;
  rf_share->tally.runs++;
  rf_execute_checking_leaks(&plan);
  rf_share->tally.steps += rf_share->record.log.steps;
  rf_count_giving_up(&rf_share->tally, &rf_share->record);
  rf_settle_leaks();
}

static void run_seeds(void (*test)(void)) {
  do {
    if (rf_before_seeded_run != NULL) rf_before_seeded_run(test);
    rf_run_plan plan = rf_plan_next_seeded(test);
    rf_trial(&plan);
  } while (rf_job_goes_on());
}

static void warm_up_once(void (*test)(void)) {
  static bool warm;
  if (rf_run_in_fresh_process != NULL) return;
  if (warm || rf_share->job.skip_warm_up || rf_share->job.kind == RF_JOB_STRESS) return;
  warm = true;
  rf_warm_up(test);
  if (rf_share->record.state != RF_RECORD_FINISHED) flush_and_exit();
}

static void serve_from_job(void (*test)(void)) {
  for (;; rf_worker_answer(), await_job()) {
    warm_up_once(test);
    switch (rf_share->job.kind) {
      case RF_JOB_FUZZ:
        return;
      case RF_JOB_SEEDS:
        run_seeds(test);
        break;
      case RF_JOB_STRESS:
        rf_stress(test);
        break;
      case RF_JOB_EXPLORE:
        rf_explore(test);
        break;
      case RF_JOB_CASE:
      case RF_JOB_RAW:
        run_once(test);
        break;
    }
  }
}

void rf_worker_serve(void (*test)(void)) {
  await_job();
  serve_from_job(test);
}

void rf_worker_take_over_job(void (*test)(void)) {
  rf_share->tally.runs--;
  rf_share->exploration.has_run = false;
  serve_from_job(test);
}
