#include "run/input.h"

#include "base/util.h"
#include "sched/strategy/names.h"

enum { STRATEGY, DEPTH, LENGTH, DISTURBANCE, FAIRNESS, JITTER, SEED = 8 };

// Lengths are kept as eighths of a doubling, from 8 steps up.
static uint32_t decode_length(uint8_t code) {
  return (8U + code % 8) << (code / 8 % 22);
}

static uint8_t encode_length(uint32_t steps) {
  if (steps < 8) return 0;
  uint32_t doublings = 28 - (uint32_t)__builtin_clz(steps);
  return doublings >= 22 ? 22 * 8 - 1 : (uint8_t)(doublings * 8 + (steps >> doublings) % 8);
}

// Half of all runs have no early timer or spurious wakeup, and the rest from one to dozens.
static uint32_t decode_disturbance(uint8_t code, uint32_t length) {
  static const uint32_t per_run[] = {0, 0, 0, 0, 1, 3, 8, 24};
  uint32_t count = per_run[code % RF_COUNT(per_run)];
  return count == 0 ? 0 : 2 + length / count;
}

// Mostly far beyond the end of a run, but now and then inside it.
static uint32_t decode_fair_point(uint8_t code, uint32_t length) {
  return code < 240 ? 5000 + 8 * length : 1 + length * (code - 239U) / 8;
}

rf_schedule_plan rf_input_schedule(const uint8_t *input, size_t size) {
  static const uint32_t jitters[] = {0, 64, 16, 16, 6, 6, 3, 3};
  uint8_t bytes[RF_SCHEDULE_BYTES];
  for (size_t i = 0; i < RF_SCHEDULE_BYTES; i++) bytes[i] = i < size ? input[i] : 0;
  uint64_t seed = 0;
  for (size_t i = SEED; i < RF_SCHEDULE_BYTES; i++) seed = seed << 8 | bytes[i];
  uint32_t length = decode_length(bytes[LENGTH]);
  return (rf_schedule_plan){
      .search = {.seed = seed,
                 .strategy = bytes[STRATEGY] % RF_STRATEGY_COUNT,
                 .depth = bytes[DEPTH] % 8U,
                 .length = length,
                 .disturb_every = decode_disturbance(bytes[DISTURBANCE], length)},
      .fair_from = decode_fair_point(bytes[FAIRNESS], length),
      .jitter_one_in = jitters[bytes[JITTER] % RF_COUNT(jitters)]};
}

static struct {
  uint32_t count;
  uint32_t recent_steps[16];
  size_t most_bytes;
} noted;

void rf_input_note_run(uint32_t steps, size_t bytes_wanted) {
  noted.recent_steps[noted.count++ % RF_COUNT(noted.recent_steps)] = steps;
  if (bytes_wanted > noted.most_bytes) noted.most_bytes = bytes_wanted;
}

static void fill(rf_random *dice, uint8_t *bytes, size_t size) {
  uint64_t word = 0;
  for (size_t i = 0; i < size; i++, word >>= 8) {
    if (i % 8 == 0) word = rf_random_next(dice);
    bytes[i] = (uint8_t)word;
  }
}

void rf_input_generate_schedule(rf_random *dice, uint8_t *input) {
  fill(dice, input, RF_SCHEDULE_BYTES);
  uint32_t known =
      noted.count < RF_COUNT(noted.recent_steps) ? noted.count : RF_COUNT(noted.recent_steps);
  input[LENGTH] = encode_length(known == 0 ? 64 : noted.recent_steps[rf_random_below(dice, known)]);
}

size_t rf_input_generate(rf_random *dice, uint8_t *input, size_t max_size) {
  size_t size = noted.most_bytes + RF_INPUT_HEADER_BYTES + 32;
  if (size > max_size) size = max_size;
  fill(dice, input, size);
  if (size >= RF_SCHEDULE_BYTES) rf_input_generate_schedule(dice, input);
  return size;
}
