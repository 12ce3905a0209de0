// Events and findings, in the domain's words.
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#include "suite/stream/rules/rules.h"
#include "worker/harness/harness.h"

// Of a flood of values or sources, only enough is told to show progress.
enum { TOLD_PULLS = 40, TOLD_VALUES = 24, TOLD_SOURCES = 8, PROGRESS_EVERY = 64 };

static bool is_told(uint32_t number, uint32_t told) {
  return number <= told || number % PROGRESS_EVERY == 0;
}

static const char *name(const rf_ledger *ledger) {
  return ledger->name ? ledger->name : "";
}

static const char *colon(const rf_ledger *ledger) {
  return ledger->name ? ": " : "";
}

static const char *future_kind(const rf_ledger *ledger) {
  return ledger->name ? ledger->name : "future";
}

rf_words rf_inlet_words(const rf_inlet *input) {
  rf_words words;
  if (input->name) {
    (void)snprintf(words.text, sizeof words.text, "%s", input->name);
  } else {
    (void)snprintf(words.text, sizeof words.text, "source %u", input->number);
  }
  return words;
}

const char *rf_terminal_words(rf_item item) {
  return item.kind == RF_ITEM_END ? "the end" : "an error";
}

void rf_tell(const rf_ledger *ledger, const char *what) {
  rf_event("%s%s%s", name(ledger), colon(ledger), what);
}

void rf_tell_pull(const rf_ledger *ledger, const rf_pull_record *pull) {
  if (!is_told(pull->number, TOLD_PULLS)) return;
  rf_event_about(future_kind(ledger), pull->number, "%s%spull #%u", name(ledger), colon(ledger),
                 pull->number);
}

void rf_tell_completion(const rf_ledger *ledger, const rf_pull_record *pull) {
  const char *kind = future_kind(ledger);
  uint32_t number = pull->number;
  if (pull->item.kind == RF_ITEM_END) {
    rf_event_about(kind, number, "%s%s#%u completes: end", name(ledger), colon(ledger), number);
  } else if (pull->item.kind == RF_ITEM_ERROR) {
    rf_event_about(kind, number, "%s%s#%u completes: error %d", name(ledger), colon(ledger), number,
                   pull->item.id);
  } else if (is_told(number, TOLD_PULLS)) {
    rf_event_about(kind, number, "%s%s#%u completes: value %d", name(ledger), colon(ledger), number,
                   pull->item.id - ledger->id_base);
  }
}

static void tell_outer_answer(const rf_inlet *input, rf_item item, const rf_inlet *inner) {
  if (!inner) {
    rf_event("%s %s", input->name, item.kind == RF_ITEM_END ? "ends" : "fails");
  } else if (is_told(inner->number, TOLD_SOURCES)) {
    rf_event_about("source", inner->number, "source %u opens", inner->number);
  }
}

void rf_tell_answer(const rf_ledger *ledger, const rf_inlet *input, rf_item item,
                    const rf_inlet *inner) {
  uint32_t number = input->number;
  int value = item.id - ledger->id_base;
  if (ledger->upstream) return;  // That ledger has just told of it.
  if (input->name) {
    tell_outer_answer(input, item, inner);
  } else if (item.kind == RF_ITEM_ERROR) {
    rf_event_about("source", number, "source %u fails", number);
  } else if (item.kind == RF_ITEM_END) {
    if (number <= TOLD_SOURCES) rf_event_about("source", number, "source %u ends", number);
  } else if (is_told((uint32_t)value, TOLD_VALUES)) {
    rf_event_about("source", number, "source %u gives value %d", number, value);
  }
}

void rf_tell_mapped(const rf_ledger *ledger, int id, rf_item item) {
  int value = id - ledger->id_base;
  if (item.kind == RF_ITEM_ERROR) {
    rf_event("%s%smapping value %d fails", name(ledger), colon(ledger), value);
  } else if (value <= TOLD_VALUES) {
    rf_event("%s%svalue %d is mapped", name(ledger), colon(ledger), value);
  }
}

static bool is_excused(const rf_ledger *ledger) {
  for (const rf_ledger *before = ledger->upstream; before; before = before->upstream) {
    if (before->broke_a_rule) return true;
  }
  return ledger->muted;
}

void rf_break(rf_ledger *ledger, const char *rule, const char *format, ...) {
  if (is_excused(ledger)) return;
  ledger->broke_a_rule = true;
  char message[256];
  va_list values;
  va_start(values, format);
  (void)vsnprintf(message, sizeof message, format, values);
  va_end(values);
  if (ledger->name) {
    rf_fail(rule, "In %s: %s.", ledger->name, message);
  } else {
    rf_fail(rule, "%c%s.", toupper((unsigned char)message[0]), message + 1);
  }
}
