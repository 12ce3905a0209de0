// A random chain of our operators, checked at every joint.
#include "base/util.h"
#include "suite/stream/adapters/subjects.h"
#include "suite/stream/scenario/chain.h"

// Cases keep these indexes: add only at the end. Those that flatten can only come first.
static rf_subject (*const operators[])(void) = {
    rf_map_subject,   rf_readahead_subject, rf_transfer_subject,       rf_plain_cancel_subject,
    rf_merge_subject, rf_concat_subject,    rf_sequenced_merge_subject};
enum { ANYWHERE = 4 };

void rf_test(void) {
  rf_subject subjects[RF_MAX_OPERATORS];
  uint32_t count = 2 + rf_draw(RF_MAX_OPERATORS - 2, "extra-stages");
  for (uint32_t i = 0; i < count; i++) {
    uint32_t choices = i == 0 ? RF_COUNT(operators) : ANYWHERE;
    subjects[i] = operators[rf_draw(choices - 1, "stage.%u.operator", i + 1)]();
  }
  rf_check_chain(subjects, count);
}
