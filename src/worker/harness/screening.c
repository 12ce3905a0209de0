#include "worker/harness/screening.h"

#include "worker/harness/identity.h"
#include "worker/races/check.h"

// TSan keeps the first runs, which meet most lazy set-up, and a share of the rest: it alone
// remembers earlier runs. A race that it is told to suppress may be in every run, so after each
// suspicion that it does not confirm, it keeps some more.
enum { FIRST_RUNS = 4096, ROUND_RUNS = 512, KEPT_RUNS = 32, RUNS_AFTER_SUSPICION = 16 };

static uint64_t screens_from = FIRST_RUNS;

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
      tally->runs < screens_from || !can_screen(tally->runs)) {
    return false;
  }
  rf_races_begin(&record->is_suspected);
  rf_execute(plan);
  rf_races_end();
  if (record->is_suspected && record->state == RF_RECORD_FINISHED) {
    screens_from = tally->runs + RUNS_AFTER_SUSPICION;
    return false;
  }
  tally->screened++;
  return true;
}
