#include "fuzz/counters.h"

#include <stdint.h>

#include "base/memory.h"
#include "base/util.h"

__attribute__((weak)) extern uint8_t __start___sancov_cntrs[], __stop___sancov_cntrs[];
__attribute__((weak)) extern uint8_t __start___libfuzzer_extra_counters[],
    __stop___libfuzzer_extra_counters[];

typedef uint8_t block __attribute__((vector_size(16), aligned(1), may_alias));

// A bit for each of libFuzzer's ranges, which start at these counts.
static block ranges_of(block counts) {
  static const uint8_t starts[] = {128, 32, 16, 8, 4, 3, 2, 1};
  block ranges = {0};
  block is_higher = {0};
#pragma clang loop unroll(full)
  for (size_t i = 0; i < RF_COUNT(starts); i++) {
    block is_as_high = (block)(counts >= starts[i]);
    ranges |= is_as_high & ~is_higher & (uint8_t)(1U << i);
    is_higher = is_as_high;
  }
  return ranges;
}

static bool is_zero(block bytes) {
  return (unsigned __int128)bytes == 0;
}

static bool take_news(uint8_t *counters, size_t count, block **seen) {
  if (count == 0) return false;
  if (*seen == NULL) *seen = rf_allocate(count / sizeof(block) + 1, sizeof(block));
  block news = {0};
  for (size_t at = 0; at < count; at += sizeof(block)) {
    block counts = {0};
    if (at + sizeof(block) <= count) {
      counts = *(block *)(counters + at);
      if (is_zero(counts)) continue;
      *(block *)(counters + at) = (block){0};
    } else {
      unsigned __int128 rest = 0;
      for (size_t i = count; i-- > at; counters[i] = 0) rest = rest << 8 | counters[i];
      counts = (block)rest;
    }
    block *known = *seen + at / sizeof(block);
    news |= ranges_of(counts) & ~*known;
    *known |= ranges_of(counts);
  }
  return !is_zero(news);
}

bool rf_counters_take_news(void) {
  static block *seen, *seen_extra;
  uint8_t *extra = __start___libfuzzer_extra_counters;
  bool has_news =
      take_news(extra, (size_t)(__stop___libfuzzer_extra_counters - extra), &seen_extra);
  uint8_t *edges = __start___sancov_cntrs;
  return take_news(edges, (size_t)(__stop___sancov_cntrs - edges), &seen) || has_news;
}
