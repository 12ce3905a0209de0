// pull-overlaps, bound-exceeded, slot-lost and stack-grows: how much is asked of the sources.
#include "suite/stream/rules/rules.h"
#include "worker/harness/harness.h"

// A loop has a handful of stack depths, and a recursion reaches a new one each time round. The
// verdict falls at fixed counts, so that it is the same whatever a sanitizer does to frame sizes.
enum { STACK_JUDGED_EVERY = 64, MAX_DESCENTS = 28 };

void rf_judge_overlap(rf_ledger *ledger, const rf_inlet *input) {
  if (input->closing) {
    rf_break(ledger, "work-after-close", "%s was pulled after it was closed",
             rf_inlet_words(input).text);
  } else if (input->entered > 0) {
    rf_break(ledger, "pull-overlaps", "%s was entered twice at once", rf_inlet_words(input).text);
  } else if (input->pending > 0 && !input->allows_overlap) {
    rf_break(ledger, "pull-overlaps", "%s was pulled while its last pull was pending",
             rf_inlet_words(input).text);
  }
}

// After a failure an operator may take answers only to drop them, which is not buffering.
void rf_judge_bounds(rf_ledger *ledger) {
  if (!rf_is_healthy(ledger)) return;
  if (ledger->open > ledger->max_open) {
    rf_break(ledger, "bound-exceeded", "%u sources are open, but the limit is %u", ledger->open,
             ledger->max_open);
  }
  if (ledger->received > (uint64_t)ledger->pulls + ledger->max_buffered) {
    rf_break(ledger, "bound-exceeded", "%u values are buffered, but the limit is %u",
             ledger->received - ledger->pulls, ledger->max_buffered);
  }
}

static bool judge_look_ahead(rf_ledger *ledger) {
  uint64_t asked = (uint64_t)ledger->received + ledger->requests;
  if (ledger->root_ended || ledger->pulls == 0 || ledger->max_buffered == RF_UNBOUNDED)
    return false;
  if (asked >= (uint64_t)ledger->pulls + ledger->max_buffered) return false;
  rf_break(ledger, "slot-lost",
           "the source was last asked for item %u, but pull #%u should put it %u ahead",
           (uint32_t)asked, ledger->pulls, ledger->max_buffered);
  return true;
}

bool rf_judge_slots(rf_ledger *ledger) {
  if (!(ledger->traits & RF_TRAIT_FILLS_SLOTS) || !rf_is_healthy(ledger)) return false;
  if (rf_allocation_failed() || rf_thread_creation_failed()) return false;
  if (!(ledger->traits & RF_TRAIT_FLATTENS)) return judge_look_ahead(ledger);
  if (ledger->root_ended || !ledger->newest_pending || ledger->root_requests > 0) return false;
  if (ledger->open >= ledger->max_open) return false;
  rf_break(ledger, "slot-lost",
           "pull #%u waits and the outer source has not ended, but only %u of %u slots are in use",
           ledger->newest_pending->number, ledger->open, ledger->max_open);
  return true;
}

void rf_ledger_quiet(rf_ledger *ledger) {
  rf_observe_begin();
  rf_look_at_futures(ledger);
  rf_judge_slots(ledger);
  rf_observe_end();
}

void rf_judge_stack(rf_ledger *ledger, rf_inlet *input, uintptr_t frame) {
  pthread_t self = pthread_self();
  if (input->pulls == 1 || !pthread_equal(input->stack.thread, self)) {
    input->stack.thread = self;
    input->stack.deepest = frame;
    input->stack.descents = 0;
  } else if (frame < input->stack.deepest) {
    input->stack.deepest = frame;
    input->stack.descents++;
  }
  if (input->pulls % STACK_JUDGED_EVERY != 0 || input->stack.descents < MAX_DESCENTS) return;
  ledger->stack_grew = true;
  rf_break(ledger, "stack-grows", "the stack kept growing over %u ready answers from %s",
           input->pulls, rf_inlet_words(input).text);
}
