#include "supervisor/search/recover.h"

#include <math.h>

#include "base/util.h"
#include "supervisor/search/nearby.h"
#include "supervisor/search/probe.h"
#include "supervisor/search/reanchor.h"
#include "supervisor/search/settle.h"

enum { USUAL_SCHEDULES = 2000, MOST_SCHEDULES = 100000, ANY_EFFORT = 1000 };
static const double search_s = 60;

typedef struct {
  rf_runner *runner;
  const rf_options *options;
  bool shrinks;
  rf_case centre;
  rf_recovery outcome;
} recovering;

// On fibers the usual schedules take a moment, so a failure gets a shrink's worth of work more.
static bool search(const recovering *work, rf_probe *probe, rf_witness *witness) {
  const rf_case *centre = &work->centre;
  bool is_limited = work->options->runs != RF_NO_RUN_LIMIT;
  uint64_t runs = is_limited ? work->options->runs : USUAL_SCHEDULES;
  if (rf_search_nearby(&probe->oracle, centre, runs / 2, witness)) return true;
  uint64_t made = rf_probe_runs(probe);
  if (made < runs && rf_probe_schedules(probe, centre, runs - made, witness)) return true;
  if (is_limited || centre->rule[0] == '\0' || probe->runner.job->backend != RF_BACKEND_FIBERS) {
    return false;
  }
  rf_probe_allow(probe, 1);
  return rf_probe_schedules(probe, centre, MOST_SCHEDULES - runs, witness);
}

static bool find_witness(recovering *work, rf_backend_kind backend, rf_witness *witness) {
  rf_probe probe;
  rf_probe_open(&probe, &work->runner->launch, backend, ANY_EFFORT, search_s);
  probe.runner.job->filter = work->options->filter;
  bool found = search(work, &probe, witness);
  const rf_record *last = &probe.runner.child.shared->record;
  if (!found && last->state == RF_RECORD_UNJUDGED && rf_now_s() < probe.runner.deadline_s) {
    RF_SET_TEXT(work->outcome.unjudged, last->reason);
  }
  work->outcome.searched += rf_probe_runs(&probe);
  rf_probe_close(&probe);
  return found;
}

static const rf_finding *confirm(recovering *work, rf_backend_kind backend, rf_witness *witness) {
  rf_witness shrunk = {rf_case_copy(&witness->found), witness->steps};
  bool gained = work->shrinks && rf_shrink_witness(&work->runner->launch, backend, -1, &shrunk);
  const rf_finding *finding = gained ? rf_confirm(work->runner, &shrunk.found) : NULL;
  rf_case_free(&shrunk.found);
  return finding != NULL ? finding : rf_confirm(work->runner, &witness->found);
}

static void search_on(recovering *work, rf_backend_kind backend) {
  rf_witness witness;
  if (!find_witness(work, backend, &witness)) return;
  rf_recovery *outcome = &work->outcome;
  outcome->finding = confirm(work, backend, &witness);
  if (outcome->finding == NULL && backend == RF_BACKEND_THREADS) {
    snprintf(outcome->unjudged, sizeof outcome->unjudged,
             "a schedule of its scenario broke %s once, but not again", witness.found.rule);
  }
  rf_case_free(&witness.found);
  if (outcome->finding == NULL && backend != RF_BACKEND_THREADS)
    search_on(work, RF_BACKEND_THREADS);
}

static bool fires_a_timer(const rf_case *recorded) {
  for (uint32_t i = 0; i < recorded->decision_count; i++) {
    if (recorded->decisions[i].kind == RF_DECIDE_TIMER) return true;
  }
  return false;
}

rf_recovery rf_recover(rf_runner *runner, const rf_case *recorded, const rf_options *options,
                       bool shrinks) {
  const rf_shared *shared = runner->child.shared;
  uint64_t runs_before = shared->tally.runs;
  runner->deadline_s = rf_now_s() + search_s;
  recovering work = {.runner = runner,
                     .options = options,
                     .shrinks = shrinks,
                     .centre = rf_reanchor(runner, recorded)};
  runner->deadline_s = INFINITY;
  work.outcome.anchor_runs = shared->tally.runs - runs_before;
  // A case that needed no delay is no reason to hold the subject to its deadlines for ever.
  if (recorded->max_delay_ms == RF_ANY_DELAY && !fires_a_timer(recorded)) {
    work.centre.max_delay_ms = 0;
  }
  if (shared->record.finding_count > 0) {
    work.outcome.finding = rf_gravest_form(&shared->record, &shared->record.findings[0]);
  } else {
    search_on(&work, options->has_backend ? options->backend : RF_BACKEND_FIBERS);
  }
  rf_case_free(&work.centre);
  return work.outcome;
}
