#include "supervisor/process/executor.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/process/campaign.h"
#include "supervisor/process/explored.h"
#include "supervisor/process/injected.h"
#include "supervisor/process/runner.h"
#include "supervisor/process/testimony.h"

// Rough costs, in scheduling steps under ASan.
enum {
  RUN_WORK = 50,
  JOB_WORK = 100,
  WORKER_WORK = 40000,
  LEAK_CHECK_WORK = 200000,
  SLOWDOWN_ON_THREADS = 10,
  MOST_PROGRAM_WORK = 8000,
};
enum { USUAL_SHRINK_S = 15, PROGRAM_SHRINK_S = 60 };

typedef struct {
  rf_executor executor;
  rf_launch launch;
  rf_worker_settings settings;
  // Each is opened as it is needed. The second's reports name lines, which is slow.
  rf_runner quick, traced, locator;
  rf_campaign *campaign;
} workers;

static void restart(rf_executor *executor) {
  workers *self = (workers *)executor;
  rf_runner_close(&self->quick);
  rf_runner_close(&self->traced);
  rf_runner_close(&self->locator);
}

// Fibers are the shortcut. A traced run takes it only if the user has asked for it.
static rf_backend_kind backend_for(const workers *self, rf_manner manner) {
  bool may = manner == RF_QUICK || (manner == RF_TRACED && self->settings.has_backend);
  return may && self->executor.takes_shortcuts ? RF_BACKEND_FIBERS : RF_BACKEND_THREADS;
}

static rf_runner *prepare_runner(workers *self, const rf_order *order) {
  static const rf_job_kind kinds[] = {[RF_FOLLOW] = RF_JOB_CASE,
                                      [RF_VARY] = RF_JOB_SEEDS,
                                      [RF_REPEAT] = RF_JOB_STRESS,
                                      [RF_DECODE] = RF_JOB_RAW};
  rf_runner *runner = order->manner == RF_QUICK ? &self->quick : &self->traced;
  const rf_launch launch = self->launch;
  if (runner->job == NULL) rf_runner_open(runner, &launch, order->manner != RF_QUICK);
  runner->deadline_s = order->deadline_s > 0 ? order->deadline_s : INFINITY;
  rf_job *job = runner->job;
  job->kind = kinds[order->kind];
  job->backend = backend_for(self, order->manner);
  job->trace = order->manner != RF_QUICK;
  job->keep_scenario = true;
  if (self->settings.check != NULL) RF_SET_TEXT(job->check, self->settings.check);
  job->preemption_budget = order->few;
  job->run_limit = runner->child.shared->tally.runs + order->runs;
  job->filter = order->filter != NULL ? *order->filter : *self->executor.filter;
  job->skip_leaks = order->filter != NULL && !rf_filter_wants(order->filter, "leak");
  return runner;
}

static uint64_t work_of(const rf_runner *runner, const rf_order *order, const rf_case *given,
                        const rf_evidence *evidence) {
  uint64_t work = evidence->steps + evidence->runs * RUN_WORK + given->input_size / 64;
  if (runner->job->backend == RF_BACKEND_THREADS) work *= SLOWDOWN_ON_THREADS;
  // A long run of a whole program has all the more to shrink.
  if (runner->launch.target->program != NULL) work = MIN(work, evidence->runs * MOST_PROGRAM_WORK);
  bool seeks_leak = order->filter != NULL && !runner->job->skip_leaks;
  if (runner->child.pid == 0) work += seeks_leak ? LEAK_CHECK_WORK : WORKER_WORK;
  return work + JOB_WORK;
}

static void run(rf_executor *executor, const rf_case *given, const rf_order *order,
                rf_evidence *evidence) {
  rf_runner *runner = prepare_runner((workers *)executor, order);
  const rf_tally *tally = &runner->child.shared->tally;
  uint64_t runs_before = tally->runs;
  uint64_t steps_before = tally->steps;
  rf_backend_kind backend = runner->job->backend;
  rf_child_give(&runner->child, given);
  const rf_record *record = rf_run_job(runner);
  // A finding that the filter passes over may end the worker, but not the repeats.
  while (order->kind == RF_REPEAT && record->state == RF_RECORD_ENDED &&
         record->finding_count == 0 && tally->runs < runner->job->run_limit) {
    rf_run_job(runner);
  }
  if (runner->job->backend != backend) executor->takes_shortcuts = false;

  rf_take_testimony(&runner->child, &runner->launch, &((workers *)executor)->locator, evidence);
  evidence->runs = tally->runs - runs_before;
  evidence->steps = order->kind == RF_FOLLOW ? record->log.steps : tally->steps - steps_before;
  evidence->work = work_of(runner, order, given, evidence);
  if (order->manner == RF_QUICK) return;
  evidence->diverged_at = rf_divergence(record, given);
  for (uint32_t i = 0; i < evidence->witness_count; i++) {
    rf_add_account(&runner->child, &record->findings[i], &evidence->witnesses[i]);
  }
  if (order->wants_route) rf_add_route(&runner->child, evidence);
}

static void begin(rf_executor *executor, const rf_budget *budget, rf_outcome *outcome) {
  workers *self = (workers *)executor;
  self->campaign = rf_campaign_begin(executor, &self->launch, &self->settings, budget, outcome);
}

static const rf_evidence *next(rf_executor *executor, rf_outcome *outcome, bool is_ending) {
  const rf_evidence *evidence =
      rf_campaign_next(((workers *)executor)->campaign, outcome, is_ending);
  if (evidence == NULL) restart(executor);
  return evidence;
}

// A program that fails on every schedule may just have been given the wrong arguments.
static void note_constant_failure(rf_executor *executor, const char *rule) {
  enum { SCHEDULES = 20 };
  const double budget_s = 2;
  RF_SCOPED_BY(rf_case_free) rf_case sought = {0};
  RF_SET_TEXT(sought.rule, rule);
  const rf_terms *terms = &((workers *)executor)->settings.terms;
  rf_terms_write(&(rf_terms){.expected_exit = terms->expected_exit}, &sought);
  const rf_order order = {.kind = RF_VARY, .runs = 1, .deadline_s = rf_now_s() + budget_s};
  RF_SCOPED_BY(rf_evidence_clear) rf_evidence evidence = {0};
  for (int i = 0; i < SCHEDULES; i++) {
    run(executor, &sought, &order, &evidence);
    if (rf_same_witness(&evidence, &sought) == NULL) return;
  }
  rf_say(
      "%s: %d other schedules all failed too, so this may not depend on the schedule. "
      "Does it pass without riffle?\n",
      executor->name, SCHEDULES);
}

static void note_few_schedules(rf_outcome *outcome) {
  enum { ENOUGH_RUNS = 200, FEW = 8 };
  uint64_t distinct = rf_outcome_interleavings(outcome);
  if (outcome->runs < ENOUGH_RUNS || distinct > FEW || outcome->finding_count > 0) return;
  rf_say("%s: only %" PRIu64
         " distinct schedule%s, so little was tested. Its threads meet at few points\n"
         "  that riffle can see: build it with `riffle cc`, or give them more work to share\n",
         outcome->target, distinct, rf_plural(distinct));
  rf_json_set(&outcome->more, "few_schedules", json_true());
}

static rf_exit conclude(rf_executor *executor, rf_outcome *outcome) {
  const workers *self = (workers *)executor;
  if (self->settings.kind == RF_JOB_EXPLORE)
    return rf_describe_exploration(outcome, &self->settings);
  const rf_target *target = self->launch.target;
  const rf_terms *terms = &self->settings.terms;
  // A test's schedules were searched, even if it has no call that could fail.
  if (rf_is_test(&terms->test) && outcome->sites == NULL) {
    note_few_schedules(outcome);
    return RF_EXIT_CLEAN;
  }
  if (!target->is_built_in && !target->is_parser && self->settings.kind != RF_JOB_STRESS) {
    rf_describe_faults(outcome, &self->settings.terms);
  }
  if (target->program != NULL && terms->faults == 0 && terms->signal == 0)
    note_few_schedules(outcome);
  if (target->program != NULL && outcome->finding_count > 0 && !rf_is_test(&terms->test)) {
    note_constant_failure(executor, outcome->findings[0].rule);
  }
  return RF_EXIT_CLEAN;
}

static char *replay_words(const rf_executor *executor, const char *case_path) {
  const workers *self = (const workers *)executor;
  const rf_target *target = self->launch.target;
  if (target->program == NULL) {
    const char *words[] = {"--target", target->mention, case_path, NULL};
    return rf_shell_words(words + (target->mention != NULL ? 0 : 2));
  }
  RF_SCOPED char *rest =
      rf_program_replay_words(target->program, &self->settings.terms.test, case_path);
  if (self->settings.check == NULL) return rf_format("%s", rest);
  RF_SCOPED char *check = rf_shell_quote(self->settings.check);
  return rf_format("--check %s %s", check, rest);
}

static void close_workers(rf_executor *executor) {
  restart(executor);
  free(executor);
}

rf_executor *rf_open_workers(const rf_target *target, rf_sanitizer sanitizer,
                             const rf_worker_settings *settings, const rf_filter *filter) {
  static const rf_executor_calls calls = {run,      restart,      begin,        next,
                                          conclude, replay_words, close_workers};
  bool wants_threads = settings->has_backend && settings->backend == RF_BACKEND_THREADS;
  workers *self = rf_allocate(1, sizeof *self);
  self->executor = (rf_executor){
      .calls = &calls,
      .name = target->name,
      .note = target->note,
      .commit = target->commit,
      .mention = target->mention,
      .planted = target->rule,
      .filter = filter,
      .chooses_schedules = target->program != NULL || (target->can_fuzz && !target->is_parser),
      .shrink_s = target->program != NULL ? PROGRAM_SHRINK_S : USUAL_SHRINK_S,
      .takes_shortcuts = RF_HAVE_FIBERS && target->program == NULL && !wants_threads};
  self->launch = (rf_launch){.target = target, .sanitizer = sanitizer};
  self->settings = *settings;
  self->settings.terms.input_is_pipe = target->program != NULL && target->program->input_is_pipe;
  return &self->executor;
}
