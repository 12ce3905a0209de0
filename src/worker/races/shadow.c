#include "worker/races/shadow.h"

#include <sys/param.h>

enum {
  PAGE_BYTES = RF_SHADOW_PAGE_BYTES,
  // Of a block, TSan marks no more than these.
  ALLOCATED_BYTES = 64 << 10,
  FREED_BYTES = 1 << 10,
};

rf_shadow_tables rf_shadow;

void rf_shadow_begin_run(void) {
  for (uint32_t i = 0; i < rf_shadow.page_count; i++) {
    *rf_shadow_bucket(rf_shadow.pages[i].number) = NULL;
  }
  rf_shadow.page_count = 0;
  rf_shadow.access_count = rf_shadow.clock_count = 1;
}

rf_shadow_page *rf_add_shadow_page(uintptr_t address) {
  if (rf_shadow.page_count == RF_COUNT(rf_shadow.pages)) {
    rf_races_suspect();
    return rf_shadow.pages;
  }
  rf_shadow_page *added = &rf_shadow.pages[rf_shadow.page_count++];
  __builtin_memset_inline(&added->of, 0, sizeof added->of);
  added->number = address / PAGE_BYTES;
  added->next = *rf_shadow_bucket(added->number);
  return *rf_shadow_bucket(added->number) = added;
}

rf_race_clock *rf_add_shadow_clock(uint16_t *chain, uintptr_t address) {
  if (rf_shadow.clock_count == RF_COUNT(rf_shadow.clocks)) {
    rf_races_suspect();
    return &rf_shadow.clocks[0].clock;
  }
  rf_sync_point *added = &rf_shadow.clocks[rf_shadow.clock_count];
  rf_clear_race_clock(&added->clock);
  added->address = address;
  added->next = *chain;
  *chain = (uint16_t)rf_shadow.clock_count++;
  return &added->clock;
}

// An earlier access is dropped where this one comes after it, and is as strong.
void rf_add_any_access(uint32_t *list, const rf_racer *self, unsigned bytes, unsigned kind) {
  const rf_past_access *accesses = rf_shadow.accesses;
  uint32_t unchanged = *list;
  for (uint32_t at = *list; at != 0; at = accesses[at].next) {
    const rf_past_access *earlier = &accesses[at];
    if ((earlier->bytes & bytes) == 0) continue;
    if (!rf_comes_after(self, earlier)) {
      if ((earlier->kind & kind) == 0) rf_races_suspect();
    } else if (earlier->stamp.both == self->now.both && (bytes & ~earlier->bytes) == 0 &&
               rf_is_as_strong(earlier->kind, kind)) {
      return;
    } else if (rf_is_as_strong(kind, earlier->kind)) {
      unchanged = earlier->next;
    }
  }
  uint32_t kept = unchanged;
  for (uint32_t at = *list; at != unchanged; at = accesses[at].next) {
    const rf_past_access *earlier = &accesses[at];
    bool is_covered = rf_comes_after(self, earlier) && rf_is_as_strong(kind, earlier->kind);
    unsigned left = earlier->bytes & ~(is_covered ? bytes : 0);
    if (left != 0) kept = rf_prepend_access(kept, earlier->stamp, earlier->kind, left);
  }
  *list = rf_prepend_access(kept, self->now, kind, bytes);
}

void rf_shadow_access_range(uintptr_t address, size_t size, unsigned kind) {
  const rf_racer *self = rf_racer_here();
  if (self->ignores_accesses != 0) return;
  uint32_t last_before = UINT32_MAX;  // of a whole word
  uint32_t last_after = 0;
  rf_shadow_page *page = NULL;
  for (uintptr_t end = address + size; address < end && !*rf_races.is_suspected; address += size) {
    size = MIN(end - address, RF_WORD_BYTES - address % RF_WORD_BYTES);
    if (page == NULL || address % PAGE_BYTES == 0) page = rf_shadow_page_of(address);
    uint32_t *list = &page->of.accesses[rf_word_in_page(address)];
    if (size == RF_WORD_BYTES && *list == last_before) {
      *list = last_after;
      continue;
    }
    last_before = size == RF_WORD_BYTES ? *list : UINT32_MAX;
    rf_add_access(list, self, rf_bytes_in_word(address, size), kind);
    last_after = *list;
  }
}

// Within one page. `list` goes to the words before `marked_end`.
static void replace_words(rf_shadow_page *page, uintptr_t from, uintptr_t end, uintptr_t marked_end,
                          uint32_t list) {
  for (; from < end; from += RF_WORD_BYTES) {
    page->of.accesses[rf_word_in_page(from)] = from < marked_end ? list : 0;
    page->of.clocks[rf_word_in_page(from)] = 0;
  }
}

// By the range's pages or by those in use, whichever are fewer.
static void forget_range(uintptr_t from, uintptr_t end) {
  size_t range_pages = howmany(end, PAGE_BYTES) - from / PAGE_BYTES;
  bool is_small = range_pages < rf_shadow.page_count;
  for (size_t i = 0; i < MIN(range_pages, rf_shadow.page_count); i++) {
    rf_shadow_page *page =
        is_small ? rf_find_shadow_page(from + i * PAGE_BYTES) : &rf_shadow.pages[i];
    if (page == NULL) continue;
    uintptr_t start = page->number * PAGE_BYTES;
    replace_words(page, MAX(from, start), MIN(end, start + PAGE_BYTES), 0, 0);
  }
}

void rf_shadow_renew(uintptr_t address, size_t size, rf_range_event event) {
  const rf_racer *self = rf_racer_here();
  uintptr_t end = address + size;
  uintptr_t marked_end = address;
  uint32_t list = 0;
  if (event != RF_RANGE_RESET && self->ignores_accesses == 0) {
    bool is_freed = event == RF_RANGE_FREED;
    marked_end += MIN(size, is_freed ? FREED_BYTES : ALLOCATED_BYTES);
    if (is_freed) rf_shadow_access_range(address, marked_end - address, RF_RACE_WRITE);
    // No clock reaches the last time, so nothing is ordered after a free.
    rf_race_stamp stamp = is_freed ? (rf_race_stamp){.time = INT16_MAX} : self->now;
    list = rf_prepend_access(0, stamp, RF_RACE_WRITE, UINT8_MAX);
  }
  address -= address % RF_WORD_BYTES;
  for (uintptr_t next; address < marked_end; address = next) {
    next = MIN(end, (address / PAGE_BYTES + 1) * PAGE_BYTES);
    replace_words(rf_shadow_page_of(address), address, next, marked_end, list);
  }
  if (address < end) forget_range(address, end);
}
