// Counting the runs that reach each variation.
#include <string.h>

#include "base/util.h"
#include "worker/harness/harness.h"
#include "worker/harness/run.h"

enum { CACHE_SIZE = 1024 };  // a power of two, well above the number of literals

// Names are literals, so after the first call a name's address finds its counter.
static struct {
  const char *name;
  uint32_t index;
} cache[CACHE_SIZE];
static uint64_t reached[(RF_MAX_REACHES + 63) / 64];

static uint32_t find_by_text(const char *name) {
  rf_tally *tally = &rf_share->tally;
  for (uint32_t i = 0; i < tally->reach_count; i++) {
    if (strncmp(tally->reaches[i].name, name, RF_DRAW_NAME_SIZE - 1) == 0) return i;
  }
  if (tally->reach_count == RF_MAX_REACHES) rf_give_up("over %d reach counters", RF_MAX_REACHES);
  RF_SET_TEXT(tally->reaches[tally->reach_count].name, name);
  return tally->reach_count++;
}

__attribute__((nonnull)) static uint32_t find(const char *name) {
  size_t at = (uintptr_t)name % CACHE_SIZE;
  while (cache[at].name != name && cache[at].name != NULL) at = (at + 1) % CACHE_SIZE;
  if (cache[at].name == NULL) {
    rf_observe_begin();
    cache[at].index = find_by_text(name);
    rf_observe_end();
    cache[at].name = name;
  }
  return cache[at].index;
}

void rf_reach(const char *name, bool happened) {
  bool needs_section = !rf_sched_active();
  if (needs_section) rf_observe_begin();
  uint32_t index = find(name);
  reached[index / 64] |= (uint64_t)happened << (index % 64);
  if (needs_section) rf_observe_end();
}

void rf_reaches_begin(void) {
  for (size_t i = 0; i < RF_COUNT(reached); i++) reached[i] = 0;
}

void rf_reaches_count(void) {
  for (size_t i = 0; i < RF_COUNT(reached); i++) {
    for (uint64_t bits = reached[i]; bits != 0; bits &= bits - 1) {
      rf_share->tally.reaches[i * 64 + (size_t)__builtin_ctzll(bits)].runs++;
    }
  }
}
