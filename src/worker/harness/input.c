#include "worker/harness/input.h"

#include <endian.h>

#include "base/util.h"
#include "protocol/strategies.h"
#include "worker/harness/focus.h"
#include "worker/harness/run.h"
#include "worker/harness/spread.h"

// Offsets of the schedule's bytes.
enum {
  STRATEGY,
  DEPTH,  // or a focus's threads, since the strategy that counts those has no depth
  LENGTH,
  DISTURBANCE,
  FAIRNESS,
  JITTER,
  FORK,
  FORK_SEED,
  SEED,
  FOCUS_SITES = SEED + 4,
  FOCUS_COUNTS = FOCUS_SITES + 2 * RF_FOCUS_SITES,
  END = FOCUS_COUNTS + RF_FOCUS_THREADS,
  // In place of a focus: a mark that no site's code has, a count, and the orders.
  STEERED = FOCUS_SITES,
  ORDER_COUNT,
  ORDERS,
};
enum { STEERED_MARK = 0xa5, ORDER_BYTES = 4 };
_Static_assert(ORDERS + RF_MAX_ORDERS * ORDER_BYTES <= END, "the orders fit");
_Static_assert((int)END == (int)RF_SCHEDULE_BYTES, "the layout fills the schedule's bytes");

// The portfolio, weighted by `riffle bench bugs`.
static uint32_t decode_strategy(uint8_t code) {
  static const uint8_t mix[] = {RF_STRATEGY_RANDOM, RF_STRATEGY_PCT,   RF_STRATEGY_POS,
                                RF_STRATEGY_SURW,   RF_STRATEGY_SITE,  RF_STRATEGY_AMBUSH,
                                RF_STRATEGY_AMBUSH, RF_STRATEGY_AMBUSH};
  uint8_t chosen = rf_share->job.strategy;
  return chosen != RF_ANY_STRATEGY ? chosen : mix[code % RF_COUNT(mix)];
}

// Lengths are kept as eighths of a doubling, from 8 steps up.
static uint32_t decode_length(uint8_t code) {
  return (8U + code % 8) << (code / 8 % 22);
}

static uint8_t encode_length(uint32_t steps) {
  if (steps < 8) return 0;
  uint32_t doublings = 28 - (uint32_t)__builtin_clz(steps);
  return doublings >= 22 ? 22 * 8 - 1 : (uint8_t)(doublings * 8 + (steps >> doublings) % 8);
}

// Half of all runs have early timers or spurious wakeups, from one to dozens. One in eight has
// stalled threads instead.
enum { DISTURBANCE_CODES = 8, STALLS = 3 };

static uint32_t decode_disturbance(uint8_t code, uint32_t length) {
  static const uint32_t per_run[DISTURBANCE_CODES] = {0, 0, 0, [STALLS] = 4, 1, 3, 8, 24};
  uint32_t count = per_run[code % DISTURBANCE_CODES];
  return count == 0 ? 0 : 2 + length / count;
}

// Mostly far beyond the end of a run, but now and then inside it.
static uint32_t decode_fair_point(uint8_t code, uint32_t length) {
  return code < 240 ? 5000 + 8 * length : 1 + length * (code - 239U) / 8;
}

static rf_focus decode_focus(const uint8_t *bytes) {
  rf_focus focus = {.threads = bytes[DEPTH]};
#pragma GCC unroll 8
  for (size_t i = 0; i < RF_FOCUS_SITES; i++) {
    focus.sites[i] = (uint16_t)(bytes[FOCUS_SITES + 2 * i] << 8 | bytes[FOCUS_SITES + 2 * i + 1]);
  }
  __builtin_memcpy(focus.counts, bytes + FOCUS_COUNTS, RF_FOCUS_THREADS);
  return focus;
}

static void encode_focus(uint8_t *bytes, const rf_focus *focus) {
#pragma GCC unroll 8
  for (size_t i = 0; i < RF_FOCUS_SITES; i++) {
    bytes[FOCUS_SITES + 2 * i] = (uint8_t)(focus->sites[i] >> 8);
    bytes[FOCUS_SITES + 2 * i + 1] = (uint8_t)focus->sites[i];
  }
  __builtin_memcpy(bytes + FOCUS_COUNTS, focus->counts, RF_FOCUS_THREADS);
  if (focus->threads != 0) bytes[DEPTH] = focus->threads;
}

static rf_order decode_order(const uint8_t *bytes) {
  return (rf_order){.places = {(bytes[0] * 256U + bytes[1]) % RF_PLACES,
                               (bytes[2] * 256U + bytes[3]) % RF_PLACES},
                    .late_side = bytes[0] >> 7,
                    .lateness = bytes[2] >> 5};
}

static bool was_steered;  // the last input made, until its run is noted

void rf_input_steer(uint8_t *input, const rf_orders *orders) {
  was_steered = true;
  input[STEERED] = STEERED_MARK;
  input[ORDER_COUNT] = (uint8_t)orders->count;
  input[FORK] = 0;
  uint8_t *bytes = input + ORDERS;
  for (const rf_order *each = orders->items; each < orders->items + orders->count; each++) {
    *bytes++ = (uint8_t)(each->late_side << 7 | each->places[RF_FIRST] >> 8);
    *bytes++ = (uint8_t)each->places[RF_FIRST];
    *bytes++ = (uint8_t)(each->lateness << 5 | each->places[RF_THEN] >> 8);
    *bytes++ = (uint8_t)each->places[RF_THEN];
  }
}

bool rf_input_is_steered(const uint8_t *input) {
  return input[STEERED] == STEERED_MARK;
}

static void decode_steering(const uint8_t *bytes, rf_search_plan *plan) {
  if (!rf_input_is_steered(bytes) || rf_share->job.strategy != RF_ANY_STRATEGY) return;
  plan->strategy = RF_STRATEGY_STEER;
  plan->orders.count = bytes[ORDER_COUNT] % (RF_MAX_ORDERS + 1U);
  for (size_t i = 0; i < plan->orders.count; i++) {
    plan->orders.items[i] = decode_order(bytes + ORDERS + i * ORDER_BYTES);
  }
}

rf_schedule_plan rf_input_schedule(const uint8_t *input, size_t size) {
  static const uint32_t jitters[] = {0, 64, 16, 16, 6, 6, 3, 3};
  uint8_t padded[RF_SCHEDULE_BYTES];
  const uint8_t *bytes = size >= RF_SCHEDULE_BYTES ? input : padded;
  for (size_t i = 0; i < RF_SCHEDULE_BYTES && bytes == padded; i++)
    padded[i] = i < size ? input[i] : 0;
  uint64_t seed = 0;
#pragma GCC unroll 4
  for (size_t i = SEED; i < FOCUS_SITES; i++) seed = seed << 8 | bytes[i];
  uint32_t length = decode_length(bytes[LENGTH]);
  rf_schedule_plan plan = {
      .search = {.seed = rf_scramble(seed),
                 .strategy = decode_strategy(bytes[STRATEGY]),
                 .depth = bytes[DEPTH] % 8U,
                 .length = length,
                 .disturb_every = decode_disturbance(bytes[DISTURBANCE], length),
                 .stalls = bytes[DISTURBANCE] % DISTURBANCE_CODES == STALLS,
                 .focus = decode_focus(bytes),
                 .fork_at = bytes[FORK],
                 .fork_seed = bytes[FORK_SEED]},
      .fair_from = decode_fair_point(bytes[FAIRNESS], length),
      .jitter_one_in = jitters[bytes[JITTER] % RF_COUNT(jitters)]};
  decode_steering(bytes, &plan.search);
  return plan;
}

enum { RECENT_RUNS = 16, FIRST_LENGTH = 64, FIRST_SCENARIO_BYTES = 96 };

static struct {
  uint32_t count;
  uint32_t recent_steps[RECENT_RUNS];
  size_t most_bytes;
} noted;

void rf_input_note_run(uint32_t steps, size_t bytes_wanted) {
  // Steering may last for some times the usual length, so it would make that grow without end.
  if (!was_steered) noted.recent_steps[noted.count++ % RECENT_RUNS] = steps;
  was_steered = false;
  if (bytes_wanted > noted.most_bytes) noted.most_bytes = bytes_wanted;
}

static void fill(rf_random *dice, uint8_t *bytes, size_t size) {
  typedef uint64_t __attribute__((aligned(1), may_alias)) any_word;
  size_t i = 0;
  for (; i + 8 <= size; i += 8) *(any_word *)(bytes + i) = htole64(rf_random_next(dice));
  for (uint64_t word = i < size ? rf_random_next(dice) : 0; i < size; word >>= 8) {
    bytes[i++] = (uint8_t)word;
  }
}

void rf_input_generate_schedule(rf_random *dice, uint32_t strategy, uint8_t *input) {
  fill(dice, input, FOCUS_SITES);
  if (strategy != RF_ANY_STRATEGY) input[STRATEGY] = (uint8_t)strategy;
  input[FORK] = 0;
  // A watchdog that is made to fire ends its run early, so such runs are kept to a quarter.
  if (4 * rf_share->tally.gave_up > rf_share->tally.runs) input[DISTURBANCE] = 0;
  uint32_t known = noted.count < RECENT_RUNS ? noted.count : RECENT_RUNS;
  input[LENGTH] =
      encode_length(known == 0 ? FIRST_LENGTH : noted.recent_steps[rf_random_below(dice, known)]);
  rf_focus focus = {0};
  strategy = decode_strategy(input[STRATEGY]);
  if (strategy == RF_STRATEGY_SURW) {
    focus = rf_focus_on_object(dice, &rf_share->record.log);
  } else if (strategy == RF_STRATEGY_AMBUSH) {
    focus = rf_focus_on_busy_object(dice, &rf_share->record.log);
  } else if (strategy == RF_STRATEGY_SITE) {
    focus = rf_focus_on_site(dice, &rf_share->record.log);
  }
  encode_focus(input, &focus);
}

void rf_input_fork_schedule(rf_random *dice, uint8_t *input) {
  enum { LATEST_FORK = 160 };
  input[FORK] = (uint8_t)(1 + rf_random_below(dice, LATEST_FORK));
  input[FORK_SEED] = (uint8_t)rf_random_next(dice);
}

// A whole program's draws are all riffle's own, and stress has no runs to save. Leaning hides what
// needs a tight limit or many small values, so after the first runs only half do.
static bool leans(rf_random *dice) {
  enum { FIRST_RUNS = 8 };
  if (rf_run_in_fresh_process != NULL || rf_share->job.kind == RF_JOB_STRESS) return false;
  return rf_share->tally.runs < FIRST_RUNS || rf_random_below(dice, 2) == 0;
}

size_t rf_input_generate(rf_random *dice, uint32_t strategy, uint8_t *input, size_t max_size) {
  size_t wanted = noted.most_bytes + (noted.count < RECENT_RUNS ? FIRST_SCENARIO_BYTES : 16);
  size_t size =
      RF_INPUT_HEADER_BYTES + wanted < max_size ? RF_INPUT_HEADER_BYTES + wanted : max_size;
  if (size < RF_SCHEDULE_BYTES) {
    fill(dice, input, size);
    return size;
  }
  rf_input_generate_schedule(dice, strategy, input);
  uint8_t *scenario = input + RF_SCHEDULE_BYTES;
  size_t scenario_size = size - RF_SCHEDULE_BYTES;
  if (scenario_size < RF_SPREAD_HEADER_BYTES || !leans(dice)) {
    fill(dice, scenario, scenario_size);
    return size;
  }
  __builtin_memset(scenario, 0, scenario_size);
  rf_spread_next(dice, scenario);
  return size;
}

// Draws take their bytes in order, so a byte is replaced, never inserted or removed.
void rf_input_redraw_some(rf_random *dice, uint8_t *input, size_t size) {
  rf_spread spread;
  size_t first = RF_SCHEDULE_BYTES;
  if (rf_spread_open(input + first, size - first, &spread)) first += RF_SPREAD_HEADER_BYTES;
  for (uint32_t changes = 1 + rf_random_below(dice, 4); changes > 0 && first < size; changes--) {
    // Early bytes are likelier: a small scenario never reads the late ones.
    uint32_t offset = rf_random_below(dice, 1 + rf_random_below(dice, (uint32_t)(size - first)));
    input[first + offset] = (uint8_t)rf_random_next(dice);
  }
}
