#include "suite/stream/rules/script_test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "suite/stream/rules/ledger.h"
#include "worker/harness/testing.h"

enum { MOST = 64 };

typedef struct fake_future {
  bool finished;
  rf_item item;
} fake_future;

static struct stage {
  char script[8192];
  rf_ledger ledger;
  rf_value_record values[MOST];
  rf_pull_record pulls[MOST];
  fake_future futures[MOST];
  rf_inlet sources[MOST];
  uint32_t answered[MOST];
} stage;

typedef struct step {
  const char *verb;
  int subject;
  int object;
} step;

static bool is(step next, const char *verb) {
  return strcmp(next.verb, verb) == 0;
}

static bool peek(void *future, rf_item *item) {
  const fake_future *fake = future;
  if (fake->finished) *item = fake->item;
  return fake->finished;
}

static void call_back(step next, rf_item_kind kind) {
  rf_item item = {.kind = kind, .id = next.object};
  stage.futures[next.subject] = (fake_future){true, item};
  if (is(next, "settle")) return;
  rf_ledger_callback_begins(&stage.ledger, &stage.pulls[next.subject], item);
  if (!is(next, "linger")) rf_ledger_callback_returns(&stage.ledger);
}

static void play_pull(step next) {
  rf_ledger *ledger = &stage.ledger;
  uint32_t number = is(next, "return") ? (uint32_t)next.subject : ledger->pulls + 1;
  if (is(next, "pull") || is(next, "begin")) rf_ledger_pull_begins(ledger, &stage.pulls[number]);
  if (is(next, "pull") || is(next, "return")) {
    rf_ledger_pull_returns(ledger, &stage.pulls[number], &stage.futures[number]);
  }
  if (is(next, "value")) call_back(next, RF_ITEM_VALUE);
  if (is(next, "error")) call_back(next, RF_ITEM_ERROR);
  if (is(next, "end") || is(next, "settle") || is(next, "linger")) call_back(next, RF_ITEM_END);
}

static void ask(int source, uintptr_t frame) {
  rf_ledger_source_entered(&stage.ledger, &stage.sources[source], frame);
  rf_ledger_source_left(&stage.sources[source]);
}

static void answer(int source, rf_item_kind kind, int id, rf_inlet *inner) {
  rf_ledger_source_answers(&stage.ledger, &stage.sources[source], stage.answered[source]++,
                           (rf_item){.kind = kind, .id = id}, inner);
  rf_ledger_answer_returns(&stage.ledger);
}

static void flood(int source, uintptr_t frame_size) {
  for (uintptr_t i = 0; i < 200; i++) {
    ask(source, 1000000 - i * frame_size - i % 3 * 16);
    answer(source, RF_ITEM_END, 0, NULL);
  }
}

static void play_source(step next) {
  rf_inlet *source = &stage.sources[next.subject];
  if (is(next, "ask")) ask(next.subject, 0);
  if (is(next, "enter")) rf_ledger_source_entered(&stage.ledger, source, 0);
  if (is(next, "gives")) answer(next.subject, RF_ITEM_VALUE, next.object, NULL);
  if (is(next, "ends")) answer(next.subject, RF_ITEM_END, 0, NULL);
  if (is(next, "fails")) answer(next.subject, RF_ITEM_ERROR, next.object, NULL);
  if (is(next, "opens")) answer(0, RF_ITEM_SOURCE, 0, source);
  if (is(next, "shut")) rf_ledger_source_closing(&stage.ledger, source);
  if (is(next, "shut")) rf_ledger_source_closed(&stage.ledger);
  if (is(next, "loop")) flood(next.subject, 0);
  if (is(next, "recurse")) flood(next.subject, 64);
}

static void play_other(step next) {
  rf_ledger *ledger = &stage.ledger;
  rf_item value = {.kind = RF_ITEM_VALUE, .id = next.subject};
  if (is(next, "drop")) rf_ledger_value_dropped(ledger, next.subject);
  if (is(next, "map")) rf_ledger_map_called(ledger);
  if (is(next, "mapped")) rf_ledger_map_answers(ledger, next.subject, value);
  if (is(next, "cancel")) rf_ledger_cancel_begins(ledger);
  if (is(next, "cancel")) rf_ledger_cancel_returns(ledger);
  if (is(next, "close")) rf_ledger_close_begins(ledger);
  if (is(next, "closed")) rf_ledger_close_completes(ledger);
  if (is(next, "quiet")) rf_ledger_quiet(ledger);
  if (is(next, "stuck")) rf_ledger_stuck(ledger);
  if (is(next, "audit")) rf_ledger_audit_futures(ledger);
  if (is(next, "audit")) rf_ledger_audit_values(ledger);
}

static int next_number(char **words) {
  const char *word = strtok_r(NULL, " ", words);
  return word ? (int)strtol(word, NULL, 10) : 0;
}

static void play(void) {
  char *steps = NULL;
  for (char *text = strtok_r(stage.script, ",", &steps); text; text = strtok_r(NULL, ",", &steps)) {
    char *words = NULL;
    step next = {.verb = strtok_r(text, " ", &words)};
    next.subject = next_number(&words);
    next.object = next_number(&words);
    if (is(next, "gives") || is(next, "fails") || is(next, "ends")) {
      if (stage.sources[next.subject].pending == 0) ask(next.subject, 0);
    }
    if (is(next, "opens") && stage.sources[0].pending == 0) ask(0, 0);
    play_pull(next);
    play_source(next);
    play_other(next);
  }
}

const char *rf_play(uint32_t traits, uint32_t value_count, const char *script) {
  static char rules[512];
  stage = (struct stage){.ledger = {.traits = traits,
                                    .max_open = 1,
                                    .max_buffered = 1,
                                    .peek = peek,
                                    .value_count = value_count,
                                    .values = stage.values}};
  for (uint32_t i = 0; i < MOST; i++) stage.sources[i] = (rf_inlet){.number = i, .is_inner = i > 0};
  stage.sources[0].allows_overlap = traits & RF_TRAIT_READS_AHEAD;
  (void)snprintf(stage.script, sizeof stage.script, "%s", script);

  const rf_record *record = rf_testing_once(play);
  rules[0] = '\0';
  for (uint32_t i = 0; i < record->finding_count; i++) {
    size_t used = strlen(rules);
    (void)snprintf(rules + used, sizeof rules - used, "%s%s", i ? " " : "",
                   record->findings[i].rule);
  }
  return rules;
}
