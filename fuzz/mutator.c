// A libFuzzer mutator that knows the layout in worker/harness/input.h.
#include "fuzz/mutator.h"

#include "base/util.h"
#include "worker/harness/input.h"
#include "worker/harness/run.h"

size_t LLVMFuzzerMutate(uint8_t *input, size_t size, size_t max_size);

// Draws take their bytes in order, so a byte is replaced, never inserted or removed.
static void redraw_some(rf_random *dice, uint8_t *input, size_t size) {
  uint32_t scenario_bytes = (uint32_t)(size - RF_SCHEDULE_BYTES);
  for (uint32_t changes = 1 + rf_random_below(dice, 4); changes > 0; changes--) {
    // Early bytes are likelier: a small scenario never reads the late ones.
    uint32_t offset = rf_random_below(dice, 1 + rf_random_below(dice, scenario_bytes));
    input[RF_SCHEDULE_BYTES + offset] = (uint8_t)rf_random_next(dice);
  }
}

// For small races, fresh luck beats any inheritance. So the first inputs are all new, and then
// half.
enum { FRESH_RUNS = 500 };
typedef enum { NEW_INPUT, FORKED_SCHEDULE, NEARBY_SCENARIO } mutation;
static const mutation mutations[] = {NEW_INPUT, NEW_INPUT, FORKED_SCHEDULE, NEARBY_SCENARIO};

size_t rf_mutate(uint8_t *input, size_t size, size_t max_size, unsigned seed) {
  if (rf_test_reads_bytes() || rf_share->job.plain_mutator) {
    return LLVMFuzzerMutate(input, size, max_size);
  }
  rf_random dice = {rf_hash_number(seed, rf_share->tally.runs)};
  mutation chosen = mutations[rf_random_below(&dice, RF_COUNT(mutations))];
  if (rf_share->tally.runs < FRESH_RUNS) chosen = NEW_INPUT;
  // A case's text is no use as bytes.
  if (chosen == NEW_INPUT || size <= RF_INPUT_HEADER_BYTES || size > max_size ||
      rf_looks_like_case(input, size)) {
    return rf_input_generate(&dice, input, max_size);
  }
  if (chosen == FORKED_SCHEDULE) {
    rf_input_fork_schedule(&dice, input);
  } else {
    rf_input_generate_schedule(&dice, input);
    redraw_some(&dice, input, size);
  }
  return size;
}
