#include "worker/harness/trial.h"

#include <stdio.h>
#include <string.h>

#include "worker/harness/guide.h"
#include "worker/harness/harness.h"
#include "worker/harness/input.h"
#include "worker/harness/leaks.h"
#include "worker/harness/long_runs.h"
#include "worker/harness/screening.h"
#include "worker/sched/policy/few_preemptions.h"

void rf_warm_up(void (*test)(void)) {
  rf_run_plan plan = rf_plan_script(test, (rf_draw_source){.named = true}, NULL, 0, 1);
  plan.warming_up = plan.has_no_faults = true;
  plan.trace = rf_share->job.trace;
  rf_share->tally.runs++;
  rf_execute(&plan);
  if (rf_share->record.state == RF_RECORD_FINISHED) rf_share->tally.runs--;
}

static uint64_t interleaving_of(const rf_record *record) {
  uint64_t hash = record->hash;
  for (uint32_t i = 0; i < record->log.decision_count; i++) {
    const rf_decision *decision = &record->log.decisions[i];
    uint64_t word = ((uint64_t)decision->target << 32 | decision->point) * 8 + decision->kind;
    hash = (hash << 7 | hash >> 57) + word * 0x9e3779b97f4a7c15U;  // no product waits for another
  }
  return rf_hash_number(hash, record->log.steps);
}

// False if the repeat ended in a way that the supervisor must hear of.
static bool repeat_on(rf_run_plan plan, rf_backend_kind backend, uint64_t *interleaving) {
  plan.backend = backend;
  plan.role = RF_RUN_REPEATED;
  rf_execute(&plan);
  *interleaving = interleaving_of(&rf_share->record);
  return rf_share->record.state == RF_RECORD_FINISHED && rf_share->record.finding_count == 0;
}

static void cross_check(const rf_run_plan *plan) {
  rf_record *record = &rf_share->record;
  uint64_t first = interleaving_of(record);
  uint64_t on_threads = 0;
  uint64_t again = 0;
  if (!repeat_on(*plan, RF_BACKEND_THREADS, &on_threads) || on_threads == first) return;
  if (!repeat_on(*plan, RF_BACKEND_THREADS, &again)) return;
  if (again != on_threads) {
    rf_give_up(
        "the subject is not deterministic: the same choices gave different events. It may "
        "keep state between runs, or depend on addresses, process or thread ids, random numbers or "
        "real time");
  }
  // The first run may only have met some lazy set-up.
  if (plan->backend == RF_BACKEND_THREADS) return;
  if (!repeat_on(*plan, plan->backend, &again) || again == on_threads) return;
  snprintf(record->reason, sizeof record->reason, "fibers and real threads gave different events");
  record->state = RF_RECORD_NEEDS_THREADS;
}

// Real threads are a hundred times slower, and TSan never frees all that it keeps of one. So the
// sample thins out to one run in 8,192, and then to 128 each time that the runs double.
static bool is_sampled(uint64_t run) {
  uint64_t stride = run & -run;
  return run >= 2 && (stride == run || (stride >= 8192 && run / stride < 256));
}

void rf_trial(const rf_run_plan *plan) {
  rf_tally *tally = &rf_share->tally;
  const rf_record *record = &rf_share->record;
  tally->runs++;
  if (!rf_execute_screened(plan)) rf_execute_checking_leaks(plan);
  tally->steps += record->log.steps;
  tally->passed_over += record->passed_over;
  rf_count_giving_up(tally, record);
  rf_reaches_count();
  rf_sketch_add(&tally->interleavings, interleaving_of(record));
  rf_input_note_run(record->log.steps, rf_draws_bytes_wanted());
  rf_guide_learn(plan);
  bool clean =
      record->state == RF_RECORD_FINISHED && record->finding_count == 0 && !record->is_suspected;
  if (clean && plan->policy != NULL && !plan->trace && !record->has_child &&
      is_sampled(tally->runs)) {
    cross_check(plan);
  }
}

rf_run_plan rf_plan_next_seeded(void (*test)(void)) {
  static uint8_t input[RF_MAX_GENERATED_BYTES];
  rf_random dice = {rf_hash_number(rf_share->job.seed, rf_share->tally.runs)};
  uint32_t strategy = rf_guide_strategy();
  bool steers = strategy == RF_STRATEGY_STEER;
  size_t size = steers ? rf_guide_steer(&dice, input, sizeof input)
                       : rf_input_generate(&dice, strategy, input, sizeof input);
  rf_run_plan plan = rf_plan_input(test, input, size);
  const rf_job *job = &rf_share->job;
  // A program's draws are all riffle's own, and those of a case may not suit another build.
  bool draws_anew = rf_run_in_fresh_process != NULL && job->preemption_budget.steps == 0 &&
                    rf_random_below(&dice, 2) == 0;
  if (job->keep_scenario && !draws_anew) plan.source = rf_given_draws();
  if (job->preemption_budget.steps != 0) {
    plan.policy = rf_few_preemptions_policy(&job->preemption_budget, rf_random_next(&dice));
    plan.fair_from = job->fair_from;
  }
  if (rf_run_in_fresh_process != NULL) rf_suit_long_runs(&plan, steers, &dice);
  return plan;
}

static rf_known_finding *find_known(rf_job *job, const rf_finding *finding) {
  for (rf_known_finding *known = job->known; known < job->known + job->known_count; known++) {
    if (known->origin == finding->origin && strcmp(known->rule, finding->rule) == 0) return known;
  }
  return NULL;
}

bool rf_is_known(const rf_finding *finding) {
  return find_known(&rf_share->job, finding) != NULL;
}

// When the job ends on a run's findings, the supervisor counts all of them. Otherwise they are
// counted here and dropped.
static bool absorb_known_findings(rf_job *job, rf_record *record) {
  for (uint32_t i = 0; i < record->finding_count; i++) {
    if (find_known(job, &record->findings[i]) == NULL) return false;
  }
  for (uint32_t i = 0; i < record->finding_count; i++) {
    const rf_finding *finding = &record->findings[i];
    if (rf_gravest_form(record, finding) == finding) find_known(job, finding)->hits++;
  }
  record->passed_over += record->finding_count;
  record->finding_count = 0;
  return true;
}

bool rf_job_goes_on(void) {
  rf_job *job = &rf_share->job;
  rf_record *record = &rf_share->record;
  if (record->state != RF_RECORD_FINISHED || record->is_suspected) return false;
  if (!absorb_known_findings(job, record)) return false;
  if (rf_share->tally.runs < job->run_limit && !__atomic_load_n(&job->stop, __ATOMIC_RELAXED)) {
    return true;
  }
  rf_settle_leaks();
  return false;
}
