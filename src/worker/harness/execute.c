#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/util.h"
#include "worker/harness/focus.h"
#include "worker/harness/identity.h"
#include "worker/harness/input.h"
#include "worker/harness/run.h"
#include "worker/sched/free.h"
#include "worker/sched/policy/script.h"

rf_shared *rf_share;
rf_record_state (*rf_run_in_fresh_process)(const rf_attempt *attempt);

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

rf_attempt rf_attempt_input(void (*test)(void), const uint8_t *input, size_t size) {
  const rf_job *job = &rf_share->job;
  rf_schedule_plan plan = rf_input_schedule(input, size);
  return (rf_attempt){.test = test,
                      .choices = {.input = input, .input_size = size},
                      .policy = rf_search_policy(&plan.search),
                      .backend = job->backend,
                      .fair_from = plan.fair_from,
                      .max_delay_ms = job->max_delay_ms,
                      .jitter_seed = plan.search.seed,
                      .jitter_one_in = job->no_jitter ? 0 : plan.jitter_one_in};
}

rf_attempt rf_attempt_script(void (*test)(void), rf_choices choices, const rf_decision *decisions,
                             uint32_t decision_count, uint32_t fair_from) {
  return (rf_attempt){.test = test,
                      .choices = choices,
                      .policy = rf_script_policy(decisions, decision_count, rf_share->job.loose),
                      .backend = rf_share->job.backend,
                      .fair_from = fair_from,
                      .max_delay_ms = rf_share->job.max_delay_ms};
}

rf_choices rf_given_choices(void) {
  const rf_given *given = &rf_share->given;
  return (rf_choices){.named = true,
                      .draws = given->draws,
                      .draw_count = given->draw_count,
                      .input = given->input,
                      .input_size = given->input_size};
}

rf_attempt rf_attempt_case(void (*test)(void), const rf_case *replayed) {
  rf_choices choices = {.named = true,
                        .draws = replayed->draws,
                        .draw_count = replayed->draw_count,
                        .input = replayed->input,
                        .input_size = replayed->input_size};
  rf_attempt attempt = rf_attempt_script(test, choices, replayed->decisions,
                                         replayed->decision_count, replayed->fair_from);
  // In a search's corpus, a case is held to the search's allowance.
  if (rf_share->job.max_delay_ms == 0) attempt.max_delay_ms = replayed->max_delay_ms;
  return attempt;
}

static void begin_record(rf_record *record, const rf_attempt *attempt) {
  record->scheduled = attempt->policy != NULL;
  record->warming_up = attempt->warming_up;
  record->gave_up = false;
  record->max_delay_ms = attempt->max_delay_ms;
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
  rf_on_give_up();
}

rf_record_state rf_run_scheduled(const rf_attempt *attempt) {
  const rf_sched_config config = {.backend = attempt->backend,
                                  .policy = attempt->policy,
                                  .log = &rf_share->record.log,
                                  .fair_from = attempt->fair_from,
                                  .break_at = attempt->break_at,
                                  .max_delay_ns = rf_max_delay_ns(attempt->max_delay_ms),
                                  .trace = attempt->trace,
                                  .fresh_process = rf_run_in_fresh_process != NULL,
                                  .yields_to_ignore = rf_yields_to_ignore,
                                  .open_stacks = rf_open_stacks,
                                  .on_abandon = end_process,
                                  .on_misuse = rf_report_misuse,
                                  .on_stuck = rf_report_stuck};
  return state_after(rf_sched_run(&config, attempt->test));
}

void rf_execute(const rf_attempt *attempt) {
  rf_record *record = &rf_share->record;
  rf_share->tally.progress++;
  begin_record(record, attempt);
  rf_choices_begin(&attempt->choices);
  rf_findings_begin();
  rf_reaches_begin();
  rf_faults_begin();
  rf_scaffolding_begin();
  rf_record_state state = RF_RECORD_FINISHED;
  if (rf_run_in_fresh_process != NULL) {
    state = rf_run_in_fresh_process(attempt);
  } else if (attempt->policy != NULL) {
    state = rf_run_scheduled(attempt);
  } else {
    rf_free_run(&record->log, attempt->jitter_seed, attempt->jitter_one_in, attempt->test);
  }
  rf_choices_end();
  if (attempt->trace || state != RF_RECORD_FINISHED) rf_note_loaded_modules();
  record->state = state;
}
