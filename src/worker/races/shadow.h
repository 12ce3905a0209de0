// Each word of memory has a list of the accesses that a later one could race with, and the clocks
// that were released there. Lists never change, so the words of a block can share one. All of it
// is dropped at the start of a run.
#ifndef RIFFLE_WORKER_RACES_SHADOW_H
#define RIFFLE_WORKER_RACES_SHADOW_H

#include "worker/races/races.h"

enum {
  RF_WORD_BYTES = 8,
  RF_PAGE_WORDS = 32,
  RF_SHADOW_PAGE_BYTES = RF_PAGE_WORDS * RF_WORD_BYTES,
  RF_SHADOW_BUCKET_BITS = 12,
  RF_MAX_PAST_ACCESSES = 1 << 18,
};

// Lists and chains are of indexes, and end at 0.
typedef struct {
  uint32_t next;
  rf_race_stamp stamp;
  uint8_t kind;
  uint8_t bytes;  // a bit for each of the word's
} rf_past_access;

typedef struct {
  rf_race_clock clock;
  uintptr_t address;
  uint16_t next;
} rf_sync_point;

typedef struct rf_shadow_page {
  uintptr_t number;
  struct rf_shadow_page *next;
  struct {
    uint32_t accesses[RF_PAGE_WORDS];
    uint16_t clocks[RF_PAGE_WORDS];
  } of;
} rf_shadow_page;

// A run that fills a table is suspected, so nothing that is said of it from then on matters.
typedef struct {
  uint32_t page_count, access_count, clock_count;
  rf_shadow_page *buckets[1 << RF_SHADOW_BUCKET_BITS];
  rf_sync_point clocks[1 << 13];
  rf_past_access accesses[RF_MAX_PAST_ACCESSES];
  rf_shadow_page pages[1 << 14];
} rf_shadow_tables;

extern __attribute__((visibility("hidden"))) rf_shadow_tables rf_shadow;

void rf_shadow_begin_run(void);
void rf_shadow_access_range(uintptr_t address, size_t size, unsigned kind);

typedef enum { RF_RANGE_RESET, RF_RANGE_ALLOCATED, RF_RANGE_FREED } rf_range_event;
// Forgets the accesses and clocks in a range. An allocation counts as a write, as does a free.
void rf_shadow_renew(uintptr_t address, size_t size, rf_range_event event);

// The rare halves of what follows.
rf_shadow_page *rf_add_shadow_page(uintptr_t address);
rf_race_clock *rf_add_shadow_clock(uint16_t *chain, uintptr_t address);
void rf_add_any_access(uint32_t *list, const rf_racer *self, unsigned bytes, unsigned kind);

RF_INLINE rf_shadow_page **rf_shadow_bucket(uintptr_t number) {
  return &rf_shadow.buckets[(uint32_t)number * 0x9e3779b1U >> (32 - RF_SHADOW_BUCKET_BITS)];
}

RF_INLINE rf_shadow_page *rf_find_shadow_page(uintptr_t address) {
  uintptr_t number = address / RF_SHADOW_PAGE_BYTES;
  rf_shadow_page *found = *rf_shadow_bucket(number);
  while (RF_LIKELY(found != NULL) && RF_UNLIKELY(found->number != number)) found = found->next;
  return found;
}

RF_INLINE rf_shadow_page *rf_shadow_page_of(uintptr_t address) {
  rf_shadow_page *found = rf_find_shadow_page(address);
  return RF_LIKELY(found != NULL) ? found : rf_add_shadow_page(address);
}

RF_INLINE size_t rf_word_in_page(uintptr_t address) {
  return address / RF_WORD_BYTES % RF_PAGE_WORDS;
}

RF_INLINE unsigned rf_bytes_in_word(uintptr_t address, size_t size) {
  return ((1U << size) - 1) << address % RF_WORD_BYTES;
}

// The clock of what has been released at `address`. If there is none it gives NULL, or makes one.
RF_INLINE rf_race_clock *rf_shadow_clock(rf_shadow_page *page, uintptr_t address, bool makes) {
  uint16_t *chain = &page->of.clocks[rf_word_in_page(address)];
  for (uint16_t at = *chain; RF_LIKELY(at != 0); at = rf_shadow.clocks[at].next) {
    if (RF_LIKELY(rf_shadow.clocks[at].address == address)) return &rf_shadow.clocks[at].clock;
  }
  return makes ? rf_add_shadow_clock(chain, address) : NULL;
}

RF_INLINE uint32_t rf_prepend_access(uint32_t list, rf_race_stamp stamp, unsigned kind,
                                     unsigned bytes) {
  uint32_t at = rf_shadow.access_count;
  if (RF_UNLIKELY(at == RF_MAX_PAST_ACCESSES)) {
    rf_races_suspect();
    return 0;
  }
  rf_shadow.access_count = at + 1;
  rf_shadow.accesses[at] = (rf_past_access){list, stamp, (uint8_t)kind, (uint8_t)bytes};
  return at;
}

RF_INLINE bool rf_comes_after(const rf_racer *self, const rf_past_access *earlier) {
  return earlier->stamp.time <= self->clock.times[earlier->stamp.thread];
}

// Whether an access of one kind races with all that one of the other would.
RF_INLINE bool rf_is_as_strong(unsigned kind, unsigned other) {
  return (kind & ~other) == 0;
}

// Most often the latest access took in these bytes, and was as strong. If this comes after that
// one, it can race with nothing that that one did not.
RF_INLINE void rf_add_access(uint32_t *list, const rf_racer *self, unsigned bytes, unsigned kind) {
  const rf_past_access *latest = &rf_shadow.accesses[*list];
  if (RF_LIKELY((bytes & ~latest->bytes) == 0 && rf_is_as_strong(latest->kind, kind))) {
    if (latest->stamp.both == self->now.both) return;
    if (RF_LIKELY(rf_comes_after(self, latest))) {
      bool replaces = (latest->kind == kind) & (latest->bytes == bytes);
      *list = rf_prepend_access(RF_EITHER(replaces, latest->next, *list), self->now, kind, bytes);
      return;
    }
  }
  rf_add_any_access(list, self, bytes, kind);
}

RF_INLINE void rf_shadow_access(uintptr_t address, size_t size, unsigned kind) {
  bool is_in_word = size - 1 < RF_WORD_BYTES - address % RF_WORD_BYTES;
  const rf_racer *self = rf_known_racer();
  if (RF_LIKELY(self != NULL && is_in_word)) {
    if (self->ignores_accesses != 0) return;
    rf_shadow_page *page = rf_find_shadow_page(address);
    if (RF_LIKELY(page != NULL)) {
      uint32_t *list = &page->of.accesses[rf_word_in_page(address)];
      rf_add_access(list, self, rf_bytes_in_word(address, size), kind);
      return;
    }
  }
  rf_shadow_access_range(address, size, kind);
}

#endif
