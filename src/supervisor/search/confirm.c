#include "supervisor/search/confirm.h"

#include "base/memory.h"
#include "base/util.h"

static void replace(rf_witness *witness, rf_witness *again) {
  rf_witness_free(witness);
  *witness = rf_witness_move(again);
}

bool rf_confirm(rf_executor *executor, rf_witness *witness, char unjudged[RF_MESSAGE_SIZE]) {
  const rf_case *found = &witness->found;
  // The user's filter may not want it: what was sought as a hang may have become a deadlock.
  const rf_order order = {
      .kind = RF_FOLLOW, .manner = RF_STRICT, .wants_route = true, .filter = &(rf_filter){0}};
  RF_SCOPED_BY(rf_evidence_clear) rf_evidence evidence = {0};
  bool agrees = false;
  for (int tries = rf_tries_to_show(found); tries > 0 && !agrees; tries--) {
    rf_execute(executor, found, order, &evidence);
    rf_witness *again = rf_same_witness(&evidence, found);
    if (again == NULL) continue;
    agrees = again->found.hash == found->hash || rf_rule_is(found->rule, RF_MISSABLE);
    replace(witness, again);
  }
  rf_copy_text(unjudged, RF_MESSAGE_SIZE, agrees ? "" : evidence.unjudged);
  executor->calls->restart(executor);
  return agrees;
}

void rf_measure(rf_executor *executor, rf_witness *witness, uint32_t repeats) {
  const rf_order order = {.kind = RF_REPEAT, .manner = RF_TRACED, .runs = repeats};
  RF_SCOPED_BY(rf_evidence_clear) rf_evidence evidence = {0};
  rf_execute(executor, &witness->found, order, &evidence);
  rf_witness *again = rf_same_witness(&evidence, &witness->found);
  if (again != NULL) {
    replace(witness, again);
  } else {
    witness->failures = 0;
    witness->repeats = (uint32_t)evidence.runs;
  }
}
