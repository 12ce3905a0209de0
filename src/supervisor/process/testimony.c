#include "supervisor/process/testimony.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/process/diagnose.h"
#include "supervisor/process/spawn.h"
#include "supervisor/timeline/locate.h"

rf_symbols rf_symbols_of(const rf_child *child) {
  return (rf_symbols){.identity = &child->shared->identity, .symbolizer = rf_symbolizer()};
}

// `runner` is opened if need be, and the caller closes it.
static const rf_record *rerun(rf_runner *runner, const rf_child *child, const rf_launch *launch,
                              const rf_case *given, bool trace) {
  if (runner->job == NULL) rf_runner_open(runner, launch, false);
  runner->job->backend = child->shared->job.backend;
  runner->job->skip_warm_up = child->shared->job.skip_warm_up;
  runner->job->filter = child->shared->job.filter;
  runner->job->trace = trace;
  runner->job->kind = RF_JOB_CASE;
  RF_SET_TEXT(runner->job->check, child->shared->job.check);
  rf_child_give(&runner->child, given);
  return rf_run_job(runner);
}

// Only a trace holds the stacks of the threads that wait, so the run is made again with one.
static rf_place locate_by_rerun(const rf_child *child, const rf_launch *launch, rf_runner *runner,
                                const rf_case *stuck) {
  const rf_record *record = rerun(runner, child, launch, stuck, true);
  const rf_finding *again = rf_record_find(record, stuck->rule);
  const rf_symbols symbols = rf_symbols_of(&runner->child);
  return again != NULL ? rf_locate(&symbols, &record->log, again, NULL) : (rf_place){0};
}

static void locate(const rf_child *child, const rf_launch *launch, rf_runner *locator,
                   const rf_finding *finding, rf_case *made) {
  const rf_record *record = &child->shared->record;
  const rf_symbols symbols = rf_symbols_of(child);
  const char *report = rf_ended_the_worker(record, finding) ? rf_find_report(child->output) : NULL;
  if (rf_rule_named(finding->rule)->placing == RF_PLACED_AT_WAIT && report == NULL &&
      made->scheduled && record->log.trace_count == 0) {
    made->place = locate_by_rerun(child, launch, locator, made);
    return;
  }
  made->place = rf_locate(&symbols, &record->log, finding, report);
  if (report != NULL) rf_reword_summary(made->message, &made->place);
}

static rf_case case_of(const rf_child *child, const rf_launch *launch, const rf_finding *finding) {
  const rf_identity *identity = &child->shared->identity;
  rf_case made = rf_case_from_record(&child->shared->record, finding);
  RF_SET_TEXT(made.target, launch->target->name);
  const rf_test_terms *test = &child->shared->job.terms.test;
  if (rf_is_test(test)) rf_test_target(test->name, made.target);
  RF_SET_TEXT(made.commit, launch->target->commit);
  RF_SET_TEXT(made.sanitizer, rf_sanitizer_name(launch->sanitizer));
  RF_SET_TEXT(made.subject, identity->subject);
  snprintf(made.build, sizeof made.build, "%016" PRIx64, identity->build);
  made.machine = identity->machine;
  rf_terms_write(&child->shared->job.terms, &made);
  return made;
}

void rf_take_testimony(const rf_child *child, const rf_launch *launch, rf_runner *locator,
                       rf_evidence *evidence) {
  const rf_record *record = &child->shared->record;
  rf_evidence_clear(evidence);
  if (record->state == RF_RECORD_UNJUDGED) RF_SET_TEXT(evidence->unjudged, record->reason);
  evidence->passed_over = record->passed_over;
  evidence->is_misused = record->state == RF_RECORD_UNJUDGED && record->is_misused;
  evidence->gave_up = record->gave_up && !record->struck.is_failure;
  evidence->delivered = record->gave_up && record->struck.is_failure;
  evidence->has_died = record->state == RF_RECORD_ENDED;
  evidence->ran = case_of(child, launch, NULL);
  free(evidence->ran.draws);
  evidence->ran.draws = rf_duplicate(record->draws, record->draw_count, sizeof *record->draws);
  evidence->ran.draw_count = record->draw_count;
  for (uint32_t i = 0; i < record->finding_count; i++) {
    const rf_finding *finding = &record->findings[i];
    rf_witness *witness = rf_evidence_add(evidence, case_of(child, launch, finding));
    witness->steps = finding->mark.step;
    witness->took_shortcut = record->scheduled && child->shared->job.backend == RF_BACKEND_FIBERS;
    if (locator != NULL) locate(child, launch, locator, finding, &witness->found);
  }
}

const rf_child *rf_best_witness(const rf_child *child, const rf_launch *launch, rf_runner *spare) {
  if (!child->shared->record.is_suspected) return child;
  RF_SCOPED_BY(rf_case_free) rf_case ran = case_of(child, launch, NULL);
  rerun(spare, child, launch, &ran, false);
  const char *output = spare->child.output;
  return output != NULL && strstr(output, "WARNING: ThreadSanitizer") != NULL ? &spare->child
                                                                              : child;
}

void rf_add_route(const rf_child *child, rf_evidence *evidence) {
  const rf_symbols symbols = rf_symbols_of(child);
  evidence->route = rf_route_make(&symbols, &child->shared->record.log);
  for (uint32_t i = 0; i < evidence->witness_count; i++) {
    rf_route_anchor(evidence->route, &evidence->witnesses[i].found);
  }
}

static uint32_t first_misfit(const rf_record *record, const rf_case *replayed) {
  uint32_t step = record->log.diverged_at;
  if (!replayed->has_hash || replayed->event_count == 0) return step;
  bool reached = record->event_count >= replayed->event_count;
  if (reached ? record->checkpoint.hash == replayed->hash : record->state != RF_RECORD_FINISHED) {
    return step;
  }
  uint32_t events_differ_at = reached ? record->checkpoint.step : record->log.steps;
  if (events_differ_at == 0) events_differ_at = 1;
  return step != 0 && step < events_differ_at ? step : events_differ_at;
}

uint32_t rf_divergence(const rf_record *record, const rf_case *replayed) {
  if (!replayed->scheduled) return 0;
  uint32_t step = first_misfit(record, replayed);
  // The same steps would have got stuck again, so a run that ends left them where the case stops.
  bool was_stuck = rf_rule_is(replayed->rule, RF_STUCK);
  if (step != 0 || !was_stuck || record->state != RF_RECORD_FINISHED) return step;
  return replayed->fair_from > 1 ? replayed->fair_from - 1 : 1;
}
