// future-abandoned, future-completed-twice and work-after-close: everything ends, and only once.
#include "suite/stream/rules/rules.h"
#include "worker/harness/harness.h"

void rf_judge_work(rf_ledger *ledger, const char *what) {
  if (ledger->closed) rf_break(ledger, "work-after-close", "%s after close had completed", what);
}

static bool is_same(rf_item one, rf_item other) {
  return one.kind == other.kind && (one.kind == RF_ITEM_END || one.id == other.id);
}

bool rf_judge_callback(rf_ledger *ledger, const rf_pull_record *pull, rf_item item) {
  rf_judge_work(ledger, "a callback ran");
  if (pull->callbacks > 1 || !is_same(item, pull->item)) {
    rf_break(ledger, "future-completed-twice", "pull #%u completed twice", pull->number);
  }
  return pull->callbacks == 1;
}

// The number of a value that is neither freed nor the consumer's, or 0.
static uint32_t find_held_value(const rf_ledger *ledger) {
  if (!(ledger->traits & RF_TRAIT_DROPS_VALUES)) return 0;
  for (uint32_t i = 0; i < ledger->value_count; i++) {
    const rf_value_record *value = &ledger->values[i];
    if (value->received && !value->dropped && !value->delivered_by) return i + 1;
  }
  return 0;
}

static const char *find_work(const rf_ledger *ledger) {
  if (ledger->closed) return "it had completed before";
  if (ledger->requests > 0) return "a request to a source was outstanding";
  if (ledger->maps > 0) return "the map function was at work";
  if (ledger->callbacks > 0) return "a callback was running";
  bool sources_open = ledger->closes < ledger->sources_taken + 1;
  return sources_open && (ledger->traits & RF_TRAIT_CLOSES_SOURCES) ? "a source was open" : NULL;
}

void rf_judge_close(rf_ledger *ledger) {
  const char *work = find_work(ledger);
  uint32_t held = find_held_value(ledger);
  if (work) {
    rf_break(ledger, "work-after-close", "close completed though %s", work);
  } else if (held) {
    rf_break(ledger, "work-after-close", "close completed though value %u was still held", held);
  }
}

static void judge_abandoned(rf_ledger *ledger) {
  const rf_pull_record *oldest = NULL;
  for (const rf_pull_record *pull = ledger->newest; pull; pull = pull->older) {
    if (pull->callbacks == 0) oldest = pull;
  }
  if (!oldest) return;
  rf_break(ledger, "future-abandoned", "pull #%u %s, though every source had answered",
           oldest->number, oldest->finished ? "never called back" : "never completed");
}

void rf_ledger_stuck(rf_ledger *ledger) {
  rf_observe_begin();
  rf_look_at_futures(ledger);
  bool owes_nothing = ledger->requests == 0 && ledger->maps == 0;
  if (!rf_judge_slots(ledger) && owes_nothing) judge_abandoned(ledger);
  rf_observe_end();
}

// Some futures take a second result in silence, and only a last look shows it.
static void judge_final_state(rf_ledger *ledger, const rf_pull_record *pull) {
  rf_item item = {0};
  if (pull->future && !(ledger->peek(pull->future, &item) && is_same(item, pull->item))) {
    rf_break(ledger, "future-completed-twice", "pull #%u changed its result", pull->number);
  }
  uint32_t index = (uint32_t)pull->item.id - (uint32_t)ledger->id_base - 1;
  if (!pull->future || pull->item.kind != RF_ITEM_VALUE || index >= ledger->value_count) return;
  if ((ledger->traits & RF_TRAIT_DROPS_VALUES) && ledger->values[index].dropped) {
    rf_break(ledger, "memory-error", "value %u was freed while pull #%u held it", index + 1,
             pull->number);
  }
}

void rf_ledger_audit_futures(rf_ledger *ledger) {
  rf_observe_begin();
  rf_look_at_futures(ledger);
  judge_abandoned(ledger);
  rf_judge_values_before_error(ledger);
  for (const rf_pull_record *pull = ledger->newest; pull; pull = pull->older) {
    if (pull->finished) judge_final_state(ledger, pull);
  }
  rf_observe_end();
}
