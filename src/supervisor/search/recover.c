#include "supervisor/search/recover.h"

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/search/confirm.h"
#include "supervisor/search/finder.h"
#include "supervisor/search/nearby.h"
#include "supervisor/search/reanchor.h"

enum { USUAL_SCHEDULES = 2000, MOST_SCHEDULES = 100000, ANY_EFFORT = 1000 };
static const double search_s = 60;

typedef struct {
  rf_executor *executor;
  uint64_t runs;
  bool shrinks;
  rf_case centre;
  rf_recovery outcome;
} recovering;

// By a shortcut the usual schedules take a moment, so a failure gets a shrink's worth of work more.
static bool search(const recovering *work, rf_finder *finder, rf_witness *witness) {
  const rf_case *centre = &work->centre;
  bool is_limited = work->runs != RF_NO_RUN_LIMIT;
  uint64_t runs = is_limited ? work->runs : USUAL_SCHEDULES;
  if (rf_search_nearby(&finder->oracle, centre, runs / 2, witness)) return true;
  if (finder->runs < runs && rf_finder_schedules(finder, centre, runs - finder->runs, witness)) {
    return true;
  }
  if (is_limited || centre->rule[0] == '\0' || !work->executor->takes_shortcuts) return false;
  rf_finder_allow(finder, 1);
  return rf_finder_schedules(finder, centre, MOST_SCHEDULES - runs, witness);
}

static bool find_witness(recovering *work, rf_witness *witness) {
  RF_SCOPED_BY(rf_finder_close) rf_finder finder;
  rf_finder_open(&finder, work->executor, ANY_EFFORT, search_s);
  bool found = search(work, &finder, witness);
  if (!found && rf_now_s() < finder.deadline_s) {
    RF_SET_TEXT(work->outcome.unjudged, finder.last.unjudged);
  }
  work->outcome.searched += finder.runs;
  return found;
}

static bool confirm(const recovering *work, rf_witness *witness) {
  char unjudged[RF_MESSAGE_SIZE];
  rf_witness shrunk = rf_witness_copy(witness);
  bool holds = work->shrinks && rf_shrink_witness(work->executor, -1, &shrunk) &&
               rf_confirm(work->executor, &shrunk, unjudged);
  rf_witness_free(holds ? witness : &shrunk);
  if (holds) *witness = shrunk;
  return holds || rf_confirm(work->executor, witness, unjudged);
}

static void search_widely(recovering *work) {
  rf_recovery *outcome = &work->outcome;
  while (find_witness(work, &outcome->witness)) {
    bool took_shortcut = outcome->witness.took_shortcut;
    outcome->has_failed = confirm(work, &outcome->witness);
    if (outcome->has_failed) return;
    if (!took_shortcut) {
      snprintf(outcome->unjudged, sizeof outcome->unjudged,
               "a schedule of its scenario broke %s once, but not again",
               outcome->witness.found.rule);
      return;
    }
    rf_witness_free(&outcome->witness);
    work->executor->takes_shortcuts = false;
  }
}

static bool fires_a_timer(const rf_case *recorded) {
  for (uint32_t i = 0; i < recorded->decision_count; i++) {
    if (recorded->decisions[i].kind == RF_DECIDE_TIMER) return true;
  }
  return false;
}

rf_recovery rf_recover(rf_executor *executor, const rf_case *recorded, uint64_t runs,
                       bool shrinks) {
  recovering work = {.executor = executor, .runs = runs, .shrinks = shrinks};
  RF_SCOPED_BY(rf_evidence_clear) rf_evidence last = {0};
  work.centre = rf_reanchor(executor, recorded, rf_now_s() + search_s, &last);
  work.outcome.anchor_runs = last.runs;
  // A case that needed no delay is no reason to hold the subject to its deadlines for ever.
  if (recorded->max_delay_ms == RF_ANY_DELAY && !fires_a_timer(recorded)) {
    work.centre.max_delay_ms = 0;
  }
  rf_witness *witness = rf_witness_for(&last, recorded);
  work.outcome.has_failed = witness != NULL;
  if (witness != NULL) {
    work.outcome.witness = rf_witness_move(witness);
  } else {
    search_widely(&work);
  }
  rf_case_free(&work.centre);
  return work.outcome;
}
