#include "worker/harness/spread.h"

#include <sys/param.h>

enum { KEY_BYTES = 3, MARK = KEY_BYTES, NUMBER = RF_SPREAD_HEADER_BYTES - 1, SERIES_RUNS = 32 };
static const uint8_t mark[NUMBER - MARK] = {0xf1, 's', 'p', 0x01};

void rf_spread_next(rf_random *dice, uint8_t *scenario) {
  static uint32_t key, count;
  if (count % SERIES_RUNS == 0) key = (uint32_t)rf_random_next(dice);
  for (size_t i = 0; i < KEY_BYTES; i++) scenario[i] = (uint8_t)(key >> 8 * i);
  for (size_t i = 0; i < sizeof mark; i++) scenario[MARK + i] = mark[i];
  scenario[NUMBER] = count++ % SERIES_RUNS;
}

bool rf_spread_open(const uint8_t *scenario, size_t size, rf_spread *spread) {
  if (size < RF_SPREAD_HEADER_BYTES) return false;
  for (size_t i = 0; i < sizeof mark; i++) {
    if (scenario[MARK + i] != mark[i]) return false;
  }
  *spread = (rf_spread){.number = scenario[NUMBER]};
  for (size_t i = 0; i < KEY_BYTES; i++) spread->key |= (uint32_t)scenario[i] << 8 * i;
  return true;
}

// Fractions of 1, in 32 bits.
#define ONE (UINT64_C(1) << 32)

// Each name goes round a circle from a start and by a stride of its own. A stride near a whole or a
// half turn would keep coming back to the same few values.
static uint32_t fraction(rf_spread spread, uint8_t byte, uint64_t name_hash) {
  uint64_t bits = rf_hash_number(name_hash, (uint64_t)byte << 32 | spread.key);
  uint32_t stride = (uint32_t)(ONE * 22 / 100 + (bits % ONE * 24 / 100));
  return (uint32_t)(bits >> 32) + (bits % 2 == 0 ? stride : -stride) * spread.number;
}

// Where `part` lies within `whole`, as a value from 0 to `max`. A hash fills the gaps between
// parts.
static uint32_t scaled(uint64_t part, uint64_t whole, uint32_t max) {
  uint64_t values = max + UINT64_C(1);
  return (uint32_t)((part * values + (rf_scramble(part) % ONE * values >> 32)) / whole);
}

uint32_t rf_spread_evenly(rf_spread spread, uint8_t byte, const char *name, uint32_t max) {
  return scaled(fraction(spread, byte, rf_hash_text(1, name)), ONE, max);
}

// Bugs need room, so the largest value comes in half of all runs besides. A coin stays fair.
uint32_t rf_spread_draw(rf_spread spread, uint8_t byte, const char *name, uint32_t max) {
  uint64_t even = max > 1 ? ONE / 2 : ONE;
  uint32_t drawn = fraction(spread, byte, rf_hash_text(1, name));
  return drawn < even ? scaled(drawn, even, max) : max;
}

static bool is_for_each_item(const char *format) {
  while (*format != '\0' && *format != '%') format++;
  return *format == '%';
}

// A sixth of all runs are calm, with half of the variations off. In the rest, a common one gets two
// chances, unless it has one for each item already. A rare one mostly ends a run early, so it gets
// a few runs of its own instead.
uint32_t rf_spread_rare(rf_spread spread, uint8_t byte, const char *name, const char *format,
                        uint32_t one_in, uint32_t max) {
  enum { COMMON = 6 };
  bool is_calm = fraction(spread, 0, 0) < ONE / 6;
  uint32_t luck = fraction(spread, 0, rf_hash_text(2, format));
  uint64_t odds = ONE / MAX(one_in, 1);
  if (is_calm && luck < ONE / 2) return 0;
  if (luck >= ONE - ONE / 16) {
    odds = MAX(odds, MIN(64 * odds, ONE - ONE / 8));
  } else if (!is_calm && one_in <= COMMON && !is_for_each_item(format)) {
    odds += odds * (ONE - odds) >> 32;
  }
  uint32_t drawn = ~fraction(spread, byte, rf_hash_text(1, name));
  return drawn < odds && max > 0 ? 1 + scaled(drawn, odds, max - 1) : 0;
}
