// The stream rules, one file for each concern. The ledger calls them inside observer sections.
#ifndef RIFFLE_SUITE_STREAM_RULES_RULES_H
#define RIFFLE_SUITE_STREAM_RULES_RULES_H

#include "suite/stream/rules/ledger.h"

// Pulls that overlap have no order.
static inline bool rf_is_earlier(const rf_pull_record *one, const rf_pull_record *other) {
  return one->returned < other->began;
}

// Nothing has happened that lets the operator give up.
static inline bool rf_is_healthy(const rf_ledger *ledger) {
  return ledger->failure_count == 0 && !ledger->cancelled && !ledger->closing &&
         !ledger->first_error;
}

// pulls.c: notes and judges every future that has finished since the last look.
void rf_look_at_futures(rf_ledger *ledger);

// words.c
typedef struct rf_words {
  char text[RF_NAME_SIZE];
} rf_words;
rf_words rf_inlet_words(const rf_inlet *input);
const char *rf_terminal_words(rf_item item);
void rf_tell(const rf_ledger *ledger, const char *what);
void rf_tell_pull(const rf_ledger *ledger, const rf_pull_record *pull);
void rf_tell_completion(const rf_ledger *ledger, const rf_pull_record *pull);
void rf_tell_answer(const rf_ledger *ledger, const rf_inlet *input, rf_item item,
                    const rf_inlet *inner);
void rf_tell_mapped(const rf_ledger *ledger, int id, rf_item item);
void rf_break(rf_ledger *ledger, const char *rule, const char *format, ...) RF_PRINTF(3, 4);

// terminals.c
void rf_judge_terminal(rf_ledger *ledger, const rf_pull_record *pull);

// errors.c
void rf_note_failure(rf_ledger *ledger, const char *who, int code, uint32_t position);
void rf_judge_error(rf_ledger *ledger, const rf_pull_record *pull);
void rf_judge_ending(rf_ledger *ledger);
void rf_judge_values_before_error(rf_ledger *ledger);  // Once every future is finished.

// values.c
void rf_note_value(rf_ledger *ledger, rf_inlet *input, uint32_t position, int id);
uint32_t rf_position_of_value(const rf_ledger *ledger, int id);
void rf_judge_value(rf_ledger *ledger, const rf_pull_record *pull);
void rf_note_final(rf_ledger *ledger, const rf_pull_record *pull);
void rf_judge_order(rf_ledger *ledger, const rf_pull_record *pull);
void rf_judge_missing_values(rf_ledger *ledger);

// bounds.c
void rf_judge_overlap(rf_ledger *ledger, const rf_inlet *input);
void rf_judge_bounds(rf_ledger *ledger);
bool rf_judge_slots(rf_ledger *ledger);  // True if one is lost.
void rf_judge_stack(rf_ledger *ledger, rf_inlet *input, uintptr_t frame);

// lifetime.c
void rf_judge_work(rf_ledger *ledger, const char *what);
void rf_judge_close(rf_ledger *ledger);
bool rf_judge_callback(rf_ledger *ledger, const rf_pull_record *pull, rf_item item);

#endif
