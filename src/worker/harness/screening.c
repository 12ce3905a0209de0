#include "worker/harness/screening.h"

#include "worker/harness/identity.h"
#include "worker/races/check.h"

// TSan keeps the first runs, and a share of the rest: it alone remembers earlier runs.
enum { FIRST_RUNS = 4096, ROUND_RUNS = 512, KEPT_RUNS = 32 };
// A suspicion costs a new worker, and a race that TSan is told to suppress may be in every run.
enum { FIRST_SUSPICIONS = 8, RUNS_A_SUSPICION = 16384 };

static uint64_t suspicions;

// A library may be loaded at any time, so that is asked in each round.
static bool can_screen(uint64_t run) {
  static uint64_t last_round;
  static bool can;
  if (last_round == 0) can = rf_races_can_check();
  if (last_round != run / ROUND_RUNS) can = can && !rf_has_instrumented_library();
  last_round = run / ROUND_RUNS;
  return can && run % ROUND_RUNS >= KEPT_RUNS;
}

bool rf_execute_screened(const rf_run_plan *plan) {
  rf_record *record = &rf_share->record;
  rf_tally *tally = &rf_share->tally;
  if (!plan->may_be_screened || rf_races_begin == NULL || plan->backend != RF_BACKEND_FIBERS ||
      tally->runs < FIRST_RUNS || suspicions >= FIRST_SUSPICIONS + tally->runs / RUNS_A_SUSPICION ||
      !can_screen(tally->runs)) {
    return false;
  }
  rf_races_begin(&record->is_suspected);
  rf_execute(plan);
  rf_races_end();
  ++*(record->is_suspected ? &suspicions : &tally->screened);
  return true;
}
