// Named draws.
#include <stdlib.h>

#include "base/util.h"
#include "protocol/case.h"
#include "worker/harness/format.h"
#include "worker/harness/harness.h"
#include "worker/harness/input.h"
#include "worker/harness/run.h"
#include "worker/harness/spread.h"

static rf_draw_source source;
static size_t next_byte;
static bool is_spread;
static rf_spread spread;
static uint32_t next_given;
static uint8_t *exact_input;
static bool reads_bytes;
static bool has_drawn_spins;
static uint32_t spins;
static bool has_drawn_stacks;
static uint32_t open_stacks;

void rf_draws_begin(const rf_draw_source *given) {
  source = *given;
  is_spread = source.input_size > RF_SCHEDULE_BYTES &&
              rf_spread_open(source.input + RF_SCHEDULE_BYTES,
                             source.input_size - RF_SCHEDULE_BYTES, &spread);
  next_byte = is_spread ? RF_SCHEDULE_BYTES + RF_SPREAD_HEADER_BYTES : RF_INPUT_HEADER_BYTES;
  next_given = spins = 0;
  has_drawn_spins = has_drawn_stacks = false;
}

void rf_draws_end(void) {
  if (exact_input != NULL) free(exact_input);
  exact_input = NULL;
}

size_t rf_draws_bytes_wanted(void) {
  return next_byte - RF_INPUT_HEADER_BYTES;
}

bool rf_test_reads_bytes(void) {
  return reads_bytes;
}

static bool is_from_bytes(void) {
  return !source.named && source.supply == NULL;
}

static uint8_t byte_at(size_t offset) {
  return offset < source.input_size ? source.input[offset] : 0;
}

// Wide ranges take more bytes than they need, which keeps them close to uniform.
static uint32_t take_number(uint32_t max) {
  size_t size = max < 32 ? 1 : max < 8192 ? 2 : 5;
  uint64_t number = 0;
  for (size_t i = 0; i < size; i++) number |= (uint64_t)byte_at(next_byte++) << (8 * i);
  return (uint32_t)(number % ((uint64_t)max + 1));
}

// In half of all runs, a quarter or a half of the variations are off.
static bool is_switched_off(const char *format) {
  static const uint8_t quarters_off[] = {0, 0, 1, 2};
  uint32_t quarters = quarters_off[byte_at(RF_SCHEDULE_BYTES) % RF_COUNT(quarters_off)];
  uint64_t seed = byte_at(RF_SCHEDULE_BYTES + 1) * 256U + byte_at(RF_SCHEDULE_BYTES + 2);
  return quarters != 0 && rf_scramble(rf_hash_text(seed, format)) % 4 < quarters;
}

static uint32_t take_rare(uint32_t one_in, uint32_t max, const char *format) {
  bool happens = one_in <= 1 || take_number(one_in - 1) == one_in - 1;
  uint32_t value = max > 1 ? 1 + take_number(max - 1) : max;
  return happens && !is_switched_off(format) ? value : 0;
}

// A case lists draws in the order made, so the search starts where the last one ended.
static uint32_t look_up(const rf_named_draw *draw) {
  for (uint32_t i = 0; i < source.draw_count; i++) {
    uint32_t at = (next_given + i) % source.draw_count;
    if (!rf_is_same_text(source.draws[at].name, draw->name)) continue;
    next_given = at + 1;
    if (source.draws[at].value <= draw->max) return source.draws[at].value;
    rf_share->record.clamped++;
    return draw->max;
  }
  return 0;
}

// A search has no time for this check, but every finding is replayed by name.
static void check_name(const rf_record *record, const rf_named_draw *draw) {
  if (!rf_draw_name_is_well_formed(draw->name)) {
    rf_give_up("the draw \"%s\" needs a name of a-z, 0-9, '.', '-' and '_'", draw->name);
  }
  for (const rf_named_draw *earlier = record->draws; earlier < draw; earlier++) {
    if (rf_is_same_text(earlier->name, draw->name)) {
      rf_give_up("the name \"%s\" is drawn twice in one run: add an index to it", draw->name);
    }
  }
}

static rf_named_draw *name_draw(uint32_t max, const char *format, va_list arguments) {
  rf_record *record = &rf_share->record;
  if (record->draw_count == RF_MAX_DRAWS) rf_give_up("a run made over %d draws", RF_MAX_DRAWS);
  rf_named_draw *draw = &record->draws[record->draw_count++];
  draw->max = max;
  if (!rf_quick_format(draw->name, sizeof draw->name, format, arguments)) {
    rf_give_up("the name of the draw \"%s...\" is over %d characters", draw->name,
               RF_DRAW_NAME_SIZE - 1);
  }
  return draw;
}

static rf_named_draw *add_draw(uint32_t max, const char *format, va_list arguments) {
  rf_named_draw *draw = name_draw(max, format, arguments);
  if (source.supply != NULL) {
    draw->value = source.supply(draw);
  } else if (source.named) {
    if (rf_share->job.trace || rf_share->tally.runs <= 1) check_name(&rf_share->record, draw);
    draw->value = look_up(draw);
  }
  return draw;
}

uint32_t rf_draw(uint32_t max, const char *name, ...) {
  va_list arguments;
  va_start(arguments, name);
  rf_named_draw *draw = add_draw(max, name, arguments);
  va_end(arguments);
  if (!is_from_bytes()) return draw->value;
  return draw->value = is_spread ? rf_spread_draw(spread, byte_at(next_byte++), draw->name, max)
                                 : take_number(max);
}

// For riffle's own settings, where the largest value is no likelier to show a bug.
RF_PRINTF(2, 3) static uint32_t draw_evenly(uint32_t max, const char *name, ...) {
  va_list arguments;
  va_start(arguments, name);
  rf_named_draw *draw = add_draw(max, name, arguments);
  va_end(arguments);
  if (!is_from_bytes()) return draw->value;
  return draw->value = is_spread ? rf_spread_evenly(spread, byte_at(next_byte++), draw->name, max)
                                 : take_number(max);
}

uint32_t rf_draw_as(uint32_t value, const char *name, ...) {
  va_list arguments;
  va_start(arguments, name);
  rf_named_draw *draw = name_draw(UINT32_MAX, name, arguments);
  va_end(arguments);
  return draw->value = value;
}

const rf_draw_source *rf_source_of_draws(void) {
  return &source;
}

uint32_t rf_given_value(const char *name) {
  for (uint32_t i = 0; i < source.draw_count && source.named; i++) {
    if (rf_is_same_text(source.draws[i].name, name)) return source.draws[i].value;
  }
  return 0;
}

uint32_t rf_draw_rare(uint32_t one_in, uint32_t max, const char *name, ...) {
  va_list arguments;
  va_start(arguments, name);
  rf_named_draw *draw = add_draw(max, name, arguments);
  va_end(arguments);
  if (!is_from_bytes()) return draw->value;
  return draw->value =
             is_spread ? rf_spread_rare(spread, byte_at(next_byte++), draw->name, name, one_in, max)
                       : take_rare(one_in, max, name);
}

uint32_t rf_draw_some(uint32_t max, const char *name, ...) {
  va_list arguments;
  va_start(arguments, name);
  rf_named_draw *draw = add_draw(max, name, arguments);
  va_end(arguments);
  if (!is_from_bytes()) return draw->value;
  uint8_t byte = byte_at(next_byte++);
  if (is_spread && max > 0) {
    bool is_none = rf_spread_evenly(spread, byte, "none", 15) == 0;
    return draw->value = is_none ? 0 : 1 + rf_spread_draw(spread, byte, draw->name, max - 1);
  }
  draw->value = byte < 16 || max == 0 ? 0 : 1 + byte % max;
  return draw->value;
}

uint32_t rf_draw_threads(uint32_t max) {
  uint32_t extra = rf_draw((source.named ? RF_MAX_DRAWN_THREADS : max) - 1, "threads");
  rf_named_draw *draw = &rf_share->record.draws[rf_share->record.draw_count - 1];
  draw->value = rf_share->job.threads != 0 ? rf_share->job.threads - 1 : extra;
  draw->max = draw->value > max - 1 ? draw->value : max - 1;
  return draw->value + 1;
}

// The order of the counts suits `riffle explore`, which tries the first two.
static const uint32_t spin_counts[] = {0, 32, 0, 4096};

void rf_draw_spins(void) {
  has_drawn_spins = true;
  spins = spin_counts[draw_evenly(RF_COUNT(spin_counts) - 1, "scheduler.spins")];
}

// Drawn at the first yield, so that other cases never mention it. That is too late for an
// exploration, which shares out its scenarios by their draws.
uint32_t rf_yields_to_ignore(void) {
  if (!has_drawn_spins && source.supply == NULL) rf_draw_spins();
  return spins;
}

// Rare, since most of the points that it adds are at variables that no other thread can reach.
uint32_t rf_open_stacks(void) {
  if (!has_drawn_stacks) open_stacks = rf_draw_rare(3, (1U << RF_STACK_BITS) - 1, RF_STACKS_DRAW);
  has_drawn_stacks = true;
  return open_stacks;
}

const uint8_t *rf_input(size_t *size) {
  rf_record *record = &rf_share->record;
  *size = source.input_size < RF_MAX_INPUT ? source.input_size : RF_MAX_INPUT;
  reads_bytes = true;
  if (exact_input != NULL) return exact_input;
  rf_observe_begin();
  exact_input =
      malloc(*size);  // NOLINT(clang-analyzer-optin.portability.UnixAPI): none may be read
  if (exact_input == NULL) rf_give_up("out of memory");
  for (size_t i = 0; i < *size; i++) exact_input[i] = record->input[i] = source.input[i];
  record->input_size = (uint32_t)*size;
  rf_observe_end();
  return exact_input;
}
