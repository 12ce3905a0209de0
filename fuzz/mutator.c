// A libFuzzer mutator that knows the layout in run/input.h.
#include "run/input.h"
#include "run/run.h"

size_t LLVMFuzzerMutate(uint8_t *input, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *input, size_t size, size_t max_size, unsigned seed);

// Draws take their bytes in order, so a byte is replaced, never inserted or removed.
static void redraw_some(rf_random *dice, uint8_t *input, size_t size) {
  uint32_t scenario_bytes = (uint32_t)(size - RF_SCHEDULE_BYTES);
  for (uint32_t changes = 1 + rf_random_below(dice, 4); changes > 0; changes--) {
    // Early bytes are likelier: a small scenario never reads the late ones.
    uint32_t offset = rf_random_below(dice, 1 + rf_random_below(dice, scenario_bytes));
    input[RF_SCHEDULE_BYTES + offset] = (uint8_t)rf_random_next(dice);
  }
}

size_t LLVMFuzzerCustomMutator(uint8_t *input, size_t size, size_t max_size, unsigned seed) {
  if (rf_test_reads_bytes() || (rf_share->job.without & RF_AID_MUTATOR) != 0)
    return LLVMFuzzerMutate(input, size, max_size);
  rf_random dice = {rf_hash_number(seed, rf_share->tally.runs)};
  uint32_t kind = rf_random_below(&dice, 4);
  // A case's text is no use as bytes.
  bool usable =
      size > RF_INPUT_HEADER_BYTES && size <= max_size && !rf_looks_like_case(input, size);
  if (kind < 2 || !usable) {
    return rf_input_generate(&dice, input,
                             max_size < RF_MAX_GENERATED_BYTES ? max_size : RF_MAX_GENERATED_BYTES);
  }
  rf_input_generate_schedule(&dice, input);
  if (kind == 3) redraw_some(&dice, input, size);
  return size;
}
