// A libFuzzer mutator that knows the layout in worker/harness/input.h.
#include "fuzz/mutator.h"

#include "base/util.h"
#include "worker/harness/guide.h"
#include "worker/harness/input.h"
#include "worker/harness/run.h"

size_t LLVMFuzzerMutate(uint8_t *input, size_t size, size_t max_size);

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
  uint32_t strategy = rf_guide_strategy();
  if (strategy == RF_STRATEGY_STEER) return rf_guide_steer(&dice, input, max_size);
  mutation chosen = mutations[rf_random_below(&dice, RF_COUNT(mutations))];
  if (rf_share->tally.runs < FRESH_RUNS) chosen = NEW_INPUT;
  // A case's text is no use as bytes.
  if (chosen == NEW_INPUT || size <= RF_INPUT_HEADER_BYTES || size > max_size ||
      rf_looks_like_case(input, size)) {
    return rf_input_generate(&dice, strategy, input, max_size);
  }
  // Steering is slow, so a run that has no feedback does not inherit it.
  if (chosen == FORKED_SCHEDULE && (strategy != RF_ANY_STRATEGY || !rf_input_is_steered(input))) {
    rf_input_fork_schedule(&dice, input);
  } else {
    rf_input_generate_schedule(&dice, strategy, input);
    rf_input_redraw_some(&dice, input, size);
  }
  return size;
}
