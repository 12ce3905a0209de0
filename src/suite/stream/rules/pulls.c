// Records the consumer's side of the boundary.
#include "suite/stream/rules/rules.h"
#include "worker/harness/harness.h"

static void judge_completion(rf_ledger *ledger, const rf_pull_record *pull) {
  rf_tell_completion(ledger, pull);
  if (rf_is_terminal(pull->item)) {
    rf_judge_terminal(ledger, pull);
  } else {
    rf_judge_value(ledger, pull);
  }
  if (pull->item.kind == RF_ITEM_ERROR) rf_judge_error(ledger, pull);
  rf_judge_order(ledger, pull);
}

static void note_terminal(rf_ledger *ledger, const rf_pull_record *pull) {
  rf_note_final(ledger, pull);
  if (!pull->finished || pull->item.kind != RF_ITEM_END) return;
  if (!ledger->first_end || pull->returned < ledger->first_end->returned) ledger->first_end = pull;
}

// Peeks from the newest to the oldest. So a future that is pending here, while a later one is
// finished, was pending after that one finished, even if the subject runs on meanwhile.
// Returns those that finished, oldest first, linked through `older_pending`.
static rf_pull_record *take_finished(rf_ledger *ledger) {
  rf_pull_record *finished = NULL;
  rf_pull_record **place = &ledger->newest_pending;
  while (*place) {
    rf_pull_record *pull = *place;
    if (!pull->finished && pull->future) pull->finished = ledger->peek(pull->future, &pull->item);
    if (pull->finished) {
      *place = pull->older_pending;
      pull->older_pending = finished;
      finished = pull;
    } else {
      place = &pull->older_pending;
    }
  }
  return finished;
}

void rf_look_at_futures(rf_ledger *ledger) {
  for (rf_pull_record *pull = take_finished(ledger); pull; pull = pull->older_pending) {
    judge_completion(ledger, pull);
    note_terminal(ledger, pull);
  }
  rf_judge_ending(ledger);
}

static bool is_draining(const rf_ledger *ledger) {
  bool sources_done = ledger->failure_count > 0 || (ledger->root_ended && ledger->open == 0);
  return sources_done && ledger->newest_pending;
}

void rf_ledger_pull_begins(rf_ledger *ledger, rf_pull_record *pull) {
  rf_observe_begin();
  rf_look_at_futures(ledger);
  if (is_draining(ledger)) ledger->pulled_during_drain = true;
  pull->number = ++ledger->pulls;
  pull->began = ++ledger->clock;
  pull->returned = RF_NOT_YET;
  pull->older = ledger->newest;
  pull->older_pending = ledger->newest_pending;
  if (ledger->newest) ledger->newest->newer = pull;
  ledger->newest = ledger->newest_pending = pull;
  ledger->calls++;
  rf_tell_pull(ledger, pull);
  rf_observe_end();
}

void rf_ledger_pull_returns(rf_ledger *ledger, rf_pull_record *pull, void *future) {
  rf_observe_begin();
  pull->returned = ++ledger->clock;
  pull->future = future;
  ledger->calls--;
  note_terminal(ledger, pull);
  rf_look_at_futures(ledger);
  rf_observe_end();
}

bool rf_ledger_callback_begins(rf_ledger *ledger, rf_pull_record *pull, rf_item item) {
  rf_observe_begin();
  if (!pull->finished) {
    pull->finished = true;
    pull->item = item;
  }
  rf_look_at_futures(ledger);
  pull->callbacks++;
  ledger->callbacks++;
  ledger->calls++;
  bool is_first = rf_judge_callback(ledger, pull, item);
  rf_observe_end();
  return is_first;
}

void rf_ledger_callback_returns(rf_ledger *ledger) {
  rf_observe_begin();
  ledger->callbacks--;
  ledger->calls--;
  rf_observe_end();
}

bool rf_ledger_is_idle(rf_ledger *ledger) {
  rf_observe_begin();
  rf_look_at_futures(ledger);
  bool is_idle = !ledger->newest_pending && ledger->requests == 0 && ledger->maps == 0;
  rf_observe_end();
  return is_idle;
}

void rf_ledger_cancel_begins(rf_ledger *ledger) {
  rf_observe_begin();
  rf_look_at_futures(ledger);
  ledger->cancelled = true;
  ledger->calls++;
  rf_tell(ledger, "cancel");
  rf_observe_end();
}

void rf_ledger_cancel_returns(rf_ledger *ledger) {
  rf_observe_begin();
  ledger->calls--;
  ledger->cancelled_in_time = (uint64_t)ledger->pulls + ledger->max_buffered < ledger->value_count;
  rf_observe_end();
}

void rf_ledger_close_begins(rf_ledger *ledger) {
  rf_observe_begin();
  rf_look_at_futures(ledger);
  ledger->closing = true;
  rf_tell(ledger, "close");
  rf_observe_end();
}

void rf_ledger_close_completes(rf_ledger *ledger) {
  rf_observe_begin();
  rf_look_at_futures(ledger);
  rf_tell(ledger, "close completes");
  rf_judge_close(ledger);
  ledger->closed = true;
  rf_observe_end();
}
