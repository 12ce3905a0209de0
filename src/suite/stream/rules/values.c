// value-lost, value-repeated, value-misordered and value-after-terminal, and each value's lifetime.
#include "suite/stream/rules/rules.h"
#include "worker/harness/harness.h"

// NULL unless the operator has been given that value.
static rf_value_record *find_value(const rf_ledger *ledger, int id) {
  int64_t index = (int64_t)id - ledger->id_base - 1;
  if (index < 0 || index >= ledger->value_count) return NULL;
  return ledger->values[index].received ? &ledger->values[index] : NULL;
}

void rf_note_value(rf_ledger *ledger, rf_inlet *input, uint32_t position, int id) {
  int64_t index = (int64_t)id - ledger->id_base - 1;
  if (index < 0 || index >= ledger->value_count) return;  // The operator before is to blame.
  ledger->values[index] = (rf_value_record){.received = true, .input = input, .position = position};
  ledger->received++;
}

uint32_t rf_position_of_value(const rf_ledger *ledger, int id) {
  const rf_value_record *value = find_value(ledger, id);
  return value ? value->position : 0;
}

void rf_judge_value(rf_ledger *ledger, const rf_pull_record *pull) {
  rf_value_record *value = find_value(ledger, pull->item.id);
  int number = pull->item.id - ledger->id_base;
  if (!value || pull->item.kind != RF_ITEM_VALUE) {
    rf_break(ledger, "value-repeated", "pull #%u got value %d, which no source had given",
             pull->number, number);
  } else if (value->delivered_by) {
    rf_break(ledger, "value-repeated", "pulls #%u and #%u both got value %d",
             value->delivered_by->number, pull->number, number);
  } else {
    value->delivered_by = pull;
    ledger->delivered++;
  }
}

static bool must_precede(const rf_ledger *ledger, const rf_value_record *one,
                         const rf_value_record *other) {
  if (one->input == other->input) return one->position < other->position;
  return (ledger->traits & RF_TRAIT_KEEPS_SOURCE_ORDER) &&
         one->input->position < other->input->position;
}

static void judge_values(rf_ledger *ledger, const rf_pull_record *earlier,
                         const rf_pull_record *later) {
  const rf_value_record *first = find_value(ledger, earlier->item.id);
  const rf_value_record *second = find_value(ledger, later->item.id);
  if (!first || !second || !must_precede(ledger, second, first)) return;
  rf_break(ledger, "value-misordered", "pull #%u got value %d, but the later #%u got value %d",
           earlier->number, earlier->item.id - ledger->id_base, later->number,
           later->item.id - ledger->id_base);
}

static bool is_final(const rf_ledger *ledger, rf_item item) {
  bool continues = ledger->traits & RF_TRAIT_CONTINUES_AFTER_ERROR;
  return item.kind == RF_ITEM_END || (item.kind == RF_ITEM_ERROR && !continues);
}

void rf_note_final(rf_ledger *ledger, const rf_pull_record *pull) {
  if (!pull->finished || !is_final(ledger, pull->item)) return;
  const rf_pull_record *first = ledger->first_final;
  if (!first || pull->returned < first->returned) ledger->first_final = pull;
}

static void judge_pair(rf_ledger *ledger, const rf_pull_record *earlier,
                       const rf_pull_record *later) {
  if (!earlier->finished || !later->finished || !rf_is_earlier(earlier, later)) return;
  if (later->item.kind != RF_ITEM_VALUE) return;
  if (earlier->item.kind == RF_ITEM_VALUE) {
    judge_values(ledger, earlier, later);
  } else if (is_final(ledger, earlier->item)) {
    rf_break(ledger, "value-after-terminal", "pull #%u got %s, but the later #%u got value %d",
             earlier->number, rf_terminal_words(earlier->item), later->number,
             later->item.id - ledger->id_base);
  }
}

// Delivered values are listed in their due order, the furthest first. Only one that this value has
// to pass on the way to its place can have come too soon, and in a sound run those are few.
static void judge_older_values(rf_ledger *ledger, const rf_pull_record *pull) {
  rf_value_record *value = find_value(ledger, pull->item.id);
  if (pull->item.kind != RF_ITEM_VALUE || !value || value->delivered_by != pull) return;
  bool has_one_order = ledger->traits & RF_TRAIT_KEEPS_SOURCE_ORDER;
  rf_value_record **place = has_one_order ? &ledger->furthest : &value->input->furthest;
  for (; *place && must_precede(ledger, value, *place); place = &(*place)->before) {
    judge_pair(ledger, (*place)->delivered_by, pull);
  }
  value->before = *place;
  *place = value;
}

// Every pair of pulls is covered, however far apart, without a walk over all the older ones.
void rf_judge_order(rf_ledger *ledger, const rf_pull_record *pull) {
  judge_older_values(ledger, pull);
  if (ledger->first_final) judge_pair(ledger, ledger->first_final, pull);
  for (const rf_pull_record *newer = pull->newer; newer; newer = newer->newer) {
    judge_pair(ledger, pull, newer);
  }
}

void rf_judge_missing_values(rf_ledger *ledger) {
  uint32_t index = 0;
  while (ledger->values[index].delivered_by) index++;
  rf_break(ledger, "value-lost",
           "nothing failed, yet the stream ended after %u of %u values, without value %u",
           ledger->delivered, ledger->value_count, index + 1);
}

void rf_ledger_value_dropped(rf_ledger *ledger, int id) {
  rf_observe_begin();
  rf_value_record *value = find_value(ledger, id);
  if (!value || value->dropped) {
    rf_break(ledger, "memory-error", "value %d was freed %s", id - ledger->id_base,
             value ? "twice" : "though no source had given it");
  } else {
    value->dropped = true;
  }
  rf_observe_end();
}

void rf_ledger_audit_values(rf_ledger *ledger) {
  rf_observe_begin();
  for (uint32_t i = 0; (ledger->traits & RF_TRAIT_DROPS_VALUES) && i < ledger->value_count; i++) {
    if (!ledger->values[i].received || ledger->values[i].dropped) continue;
    rf_break(ledger, "leak", "value %u was never freed", i + 1);
    break;
  }
  rf_observe_end();
}
