#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/util.h"
#include "worker/faults/begin.h"
#include "worker/harness/focus.h"
#include "worker/harness/heap.h"
#include "worker/harness/identity.h"
#include "worker/harness/input.h"
#include "worker/harness/run.h"
#include "worker/sched/free.h"
#include "worker/sched/policy/script.h"

rf_shared *rf_share;
rf_record_state (*rf_run_in_fresh_process)(const rf_run_plan *plan);

void rf_share_privately(void) {
  if (rf_share != NULL) return;
  rf_share = mmap(NULL, sizeof *rf_share, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (rf_share == MAP_FAILED) {
    perror("riffle: no memory for the record");
    _exit(3);
  }
  rf_share->job.strategy = RF_ANY_STRATEGY;
}

rf_run_plan rf_plan_input(void (*test)(void), const uint8_t *input, size_t size) {
  const rf_job *job = &rf_share->job;
  rf_schedule_plan schedule = rf_input_schedule(input, size);
  return (rf_run_plan){.test = test,
                       .source = {.input = input, .input_size = size},
                       .policy = rf_search_policy(&schedule.search),
                       .backend = job->backend,
                       .fair_from = schedule.fair_from,
                       .max_delay_ms = job->max_delay_ms,
                       .aims = rf_take_aim(schedule.search.seed),
                       .jitter_seed = schedule.search.seed,
                       .jitter_one_in = job->no_jitter ? 0 : schedule.jitter_one_in};
}

rf_run_plan rf_plan_script(void (*test)(void), rf_draw_source source, const rf_decision *decisions,
                           uint32_t decision_count, uint32_t fair_from) {
  return (rf_run_plan){.test = test,
                       .source = source,
                       .policy = rf_script_policy(decisions, decision_count, rf_share->job.loose),
                       .backend = rf_share->job.backend,
                       .fair_from = fair_from,
                       .max_delay_ms = rf_share->job.max_delay_ms};
}

rf_draw_source rf_given_draws(void) {
  const rf_given *given = &rf_share->given;
  return (rf_draw_source){.named = true,
                          .draws = given->draws,
                          .draw_count = given->draw_count,
                          .input = given->input,
                          .input_size = given->input_size};
}

rf_run_plan rf_plan_case(void (*test)(void), const rf_case *replayed) {
  rf_draw_source source = {.named = true,
                           .draws = replayed->draws,
                           .draw_count = replayed->draw_count,
                           .input = replayed->input,
                           .input_size = replayed->input_size};
  rf_run_plan plan = rf_plan_script(test, source, replayed->decisions, replayed->decision_count,
                                    replayed->fair_from);
  // In a search's corpus, a case is held to the search's allowance.
  if (rf_share->job.max_delay_ms == 0) plan.max_delay_ms = replayed->max_delay_ms;
  return plan;
}

static void begin_record(rf_record *record, const rf_run_plan *plan) {
  record->scheduled = plan->policy != NULL;
  record->warming_up = plan->warming_up;
  record->gave_up = record->has_child = record->was_signalled = record->is_misused =
      record->struck.is_failure = false;
  record->is_suspected = false;
  record->struck.text[0] = '\0';
  record->struck.site = record->struck.frames[0] = 0;
  record->max_delay_ms = plan->max_delay_ms;
  record->last_frames[0] = 0;
  record->reason[0] = '\0';
  record->event_count = record->clamped = record->passed_over = record->finding_count = 0;
  record->draw_count = record->input_size = 0;
  record->hash = 0;
  record->checkpoint = (rf_mark){0};
  rf_log_clear(&record->log);
  record->state = RF_RECORD_RUNNING;
}

static rf_record_state state_after(rf_run_end end) {
  rf_record *record = &rf_share->record;
  switch (end) {
    case RF_RUN_FINISHED:
      return RF_RECORD_FINISHED;
    case RF_RUN_STUCK:
      return RF_RECORD_ENDED;
    case RF_RUN_NEEDS_THREADS:
      snprintf(record->reason, sizeof record->reason, "the subject uses %s", rf_sched_reason());
      return RF_RECORD_NEEDS_THREADS;
    case RF_RUN_UNMODELLED:
      break;
  }
  snprintf(record->reason, sizeof record->reason, "the scheduler does not model %s",
           rf_sched_reason());
  return RF_RECORD_UNJUDGED;
}

static void end_process(rf_run_end end) {
  rf_note_loaded_modules();
  rf_share->record.state = state_after(end);
  rf_end_worker();
}

rf_record_state rf_run_scheduled(const rf_run_plan *plan) {
  const rf_sched_config config = {.backend = plan->backend,
                                  .policy = plan->policy,
                                  .log = &rf_share->record.log,
                                  .fair_from = plan->fair_from,
                                  .break_at = plan->break_at,
                                  .max_delay_ns = rf_max_delay_ns(plan->max_delay_ms),
                                  .trace = plan->trace,
                                  .is_sequential = rf_share->job.terms.is_sequential,
                                  .is_debugged = rf_share->job.debugged,
                                  .fresh_process = rf_run_in_fresh_process != NULL,
                                  .wakes_main = rf_is_test(&rf_share->job.terms.test),
                                  .yields_to_ignore = rf_yields_to_ignore,
                                  .open_stacks = rf_open_stacks,
                                  .aim = rf_aimed_outcome,
                                  .allows = rf_allows_fault,
                                  .on_abandon = end_process,
                                  .on_misuse = rf_report_misuse,
                                  .on_stuck = rf_report_stuck};
  return state_after(rf_sched_run(&config, plan->test));
}

void rf_execute(const rf_run_plan *plan) {
  rf_record *record = &rf_share->record;
  rf_share->tally.progress++;
  begin_record(record, plan);
  rf_draws_begin(&plan->source);
  rf_findings_begin();
  rf_reaches_begin();
  rf_countdowns_begin();
  rf_heap_count(false);
  rf_faults_begin(plan->has_no_faults ? 0 : rf_share->job.terms.faults, &plan->aims);
  rf_scaffolding_begin();
  rf_record_state state = RF_RECORD_FINISHED;
  if (rf_run_in_fresh_process != NULL) {
    state = rf_run_in_fresh_process(plan);
  } else if (plan->policy != NULL) {
    state = rf_run_scheduled(plan);
  } else {
    rf_free_run(&record->log, plan->jitter_seed, plan->jitter_one_in, plan->test);
  }
  rf_draws_end();
  if (plan->trace || state != RF_RECORD_FINISHED) rf_note_loaded_modules();
  record->state = state;
}
