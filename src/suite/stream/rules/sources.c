// Records the sources' side of the boundary. Before the count of requests changes, the futures are
// looked at, so that each terminal is judged by the requests of its own time.
#include "suite/stream/rules/rules.h"
#include "worker/harness/harness.h"

uint32_t rf_ledger_source_entered(rf_ledger *ledger, rf_inlet *input, uintptr_t frame) {
  rf_observe_begin();
  rf_look_at_futures(ledger);
  rf_judge_work(ledger, "a source was pulled");
  rf_judge_overlap(ledger, input);
  uint32_t position = input->pulls++;
  input->entered++;
  input->pending++;
  ledger->requests++;
  if (!input->is_inner) ledger->root_requests++;
  rf_judge_stack(ledger, input, frame);
  rf_observe_end();
  return position;
}

void rf_ledger_source_left(rf_inlet *input) {
  rf_observe_begin();
  input->entered--;
  rf_observe_end();
}

static void note_source(rf_ledger *ledger, rf_inlet *inner, uint32_t position) {
  inner->position = position;
  ledger->sources_taken++;
  if (++ledger->open > ledger->most_open) ledger->most_open = ledger->open;
}

static void note_ended(rf_ledger *ledger, rf_inlet *input) {
  if (input->ended) return;
  input->ended = true;
  if (input->is_inner) {
    ledger->open--;
  } else {
    ledger->root_ended = true;
  }
}

void rf_ledger_source_answers(rf_ledger *ledger, rf_inlet *input, uint32_t position, rf_item item,
                              rf_inlet *inner) {
  rf_observe_begin();
  rf_look_at_futures(ledger);
  rf_tell_answer(ledger, input, item, inner);
  input->pending--;
  ledger->requests--;
  if (!input->is_inner) ledger->root_requests--;
  ledger->calls++;
  if (inner) note_source(ledger, inner, position);
  if (item.kind == RF_ITEM_VALUE) rf_note_value(ledger, input, position, item.id);
  if (rf_is_terminal(item)) note_ended(ledger, input);
  // A source may fail its pending pulls because it was closed. That is no news to the operator.
  if (item.kind == RF_ITEM_ERROR && !(input->closing && ledger->upstream)) {
    rf_note_failure(ledger, rf_inlet_words(input).text, item.id, position);
  }
  rf_judge_bounds(ledger);
  rf_observe_end();
}

void rf_ledger_map_called(rf_ledger *ledger) {
  rf_observe_begin();
  rf_judge_work(ledger, "the map function was called");
  ledger->maps++;
  rf_observe_end();
}

void rf_ledger_map_answers(rf_ledger *ledger, int id, rf_item item) {
  rf_observe_begin();
  rf_look_at_futures(ledger);
  rf_tell_mapped(ledger, id, item);
  ledger->maps--;
  ledger->calls++;
  if (item.kind == RF_ITEM_ERROR) {
    rf_ledger_value_dropped(ledger, id);
    rf_note_failure(ledger, "the map function", item.id, rf_position_of_value(ledger, id));
  }
  rf_observe_end();
}

void rf_ledger_answer_returns(rf_ledger *ledger) {
  rf_observe_begin();
  ledger->calls--;
  rf_observe_end();
}

void rf_ledger_source_closing(rf_ledger *ledger, rf_inlet *input) {
  rf_observe_begin();
  rf_judge_work(ledger, "a source was closed");
  if (input->closing) {
    rf_break(ledger, "work-after-close", "%s was closed twice", rf_inlet_words(input).text);
  } else if (input->entered > 0) {
    rf_break(ledger, "pull-overlaps", "%s was closed while a pull was inside it",
             rf_inlet_words(input).text);
  }
  input->closing = true;
  note_ended(ledger, input);
  rf_observe_end();
}

void rf_ledger_source_closed(rf_ledger *ledger) {
  rf_observe_begin();
  ledger->closes++;
  rf_observe_end();
}
