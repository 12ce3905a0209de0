// What happens before what.
#include <sys/param.h>

#include "worker/races/shadow.h"
#include "worker/sched/memory/memory.h"

RF_INLINE uint32_t blocks_in_use(void) {
  return howmany(rf_races.racer_count, RF_RACE_LANES_A_BLOCK);
}

RF_INLINE void join(rf_race_clock *clock, const rf_race_clock *other) {
  uint32_t i = 0;
  do {
    clock->blocks[i] = __builtin_elementwise_max(clock->blocks[i], other->blocks[i]);
  } while (RF_UNLIKELY(++i < blocks_in_use()));
}

void rf_order_begin_run(void) {
  rf_races.racer_count = 0;
}

// A new thread knows nothing until it acquires what its creator released.
rf_racer *rf_admit_racer(void) {
  if (rf_self->id >= RF_RACE_THREADS) rf_races_suspect();
  uint32_t id = MIN(rf_self->id, RF_RACE_THREADS - 1);
  for (; rf_races.racer_count <= id; rf_races.racer_count++) {
    rf_racer *racer = &rf_races.racers[rf_races.racer_count];
    rf_clear_race_clock(&racer->clock);
    rf_clear_race_clock(&racer->pending);
    racer->now = (rf_race_stamp){.time = 1, .thread = (uint16_t)rf_races.racer_count};
    racer->clock.times[racer->now.thread] = 1;
    racer->ignores_accesses = racer->ignores_order = 0;
    racer->has_fenced = false;
  }
  return &rf_races.racers[id];
}

// The whole block is stored, since a load of it could not be served from a narrower store.
RF_INLINE void move_on(rf_racer *self) {
  static const rf_race_clock steps = {.times = {[RF_RACE_LANES_A_BLOCK - 1] = 1}};
  typedef __typeof__(steps.blocks[0]) __attribute__((aligned(2), may_alias)) block;
  if (RF_UNLIKELY(self->now.time == INT16_MAX - 1)) {
    rf_races_suspect();
    return;
  }
  rf_race_stamp now = self->now;
  self->now.both = now.both + (rf_race_stamp){.time = 1}.both;
  unsigned lanes_after = RF_RACE_LANES_A_BLOCK - 1 - now.thread % RF_RACE_LANES_A_BLOCK;
  self->clock.blocks[now.thread / RF_RACE_LANES_A_BLOCK] += *(block *)&steps.times[lanes_after];
}

void rf_order_acquire(uintptr_t address) {
  rf_racer *self = rf_racer_here();
  const rf_race_clock *released = rf_shadow_clock(rf_shadow_page_of(address), address, false);
  if (released != NULL && self->ignores_order == 0) join(&self->clock, released);
}

void rf_order_release(uintptr_t address) {
  rf_racer *self = rf_racer_here();
  if (self->ignores_order != 0) return;
  join(rf_shadow_clock(rf_shadow_page_of(address), address, true), &self->clock);
  move_on(self);
}

// The read is judged before the lock orders anything, and recorded after, when it can take the
// place of the last holder's.
void rf_races_lock(const void *lock) {
  uintptr_t address = (uintptr_t)lock;
  rf_racer *self = rf_racer_here();
  rf_shadow_page *page = rf_shadow_page_of(address);
  uint32_t *list = &page->of.accesses[rf_word_in_page(address)];
  unsigned bytes = rf_bytes_in_word(address, 1);
  for (uint32_t at = *list; at != 0; at = rf_shadow.accesses[at].next) {
    const rf_past_access *earlier = &rf_shadow.accesses[at];
    bool conflicts = (earlier->kind & RF_RACE_READ) == 0 && (earlier->bytes & bytes) != 0;
    if (conflicts && !rf_comes_after(self, earlier) && self->ignores_accesses == 0)
      rf_races_suspect();
  }
  if (self->ignores_order == 0) join(&self->clock, rf_shadow_clock(page, address, true));
  if (self->ignores_accesses == 0) rf_add_access(list, self, bytes, RF_RACE_READ);
}

void rf_races_unlock(const void *lock) {
  uintptr_t address = (uintptr_t)lock;
  rf_racer *self = rf_racer_here();
  rf_shadow_page *page = rf_shadow_page_of(address);
  uint32_t *list = &page->of.accesses[rf_word_in_page(address)];
  if (self->ignores_accesses == 0)
    rf_add_access(list, self, rf_bytes_in_word(address, 1), RF_RACE_READ);
  if (self->ignores_order != 0) return;
  join(rf_shadow_clock(page, address, true), &self->clock);
  move_on(self);
}

void rf_order_atomic(uintptr_t address, bool reads, bool writes, unsigned order) {
  rf_racer *self = rf_racer_here();
  bool is_release = writes && rf_order_releases(order);
  rf_race_clock *released = rf_shadow_clock(rf_shadow_page_of(address), address,
                                            is_release || (writes && self->has_fenced));
  if (released == NULL) return;
  if (is_release && !reads) rf_clear_race_clock(released);  // it ends the release sequence
  if (self->ignores_order != 0) return;
  if (reads) join(rf_order_acquires(order) ? &self->clock : &self->pending, released);
  if (is_release) {
    join(released, &self->clock);
    move_on(self);
  } else if (writes && self->has_fenced) {
    join(released, &self->fenced);
  }
}

void rf_order_fence(unsigned order) {
  rf_racer *self = rf_racer_here();
  if (self->ignores_order != 0) return;
  if (rf_order_acquires(order)) join(&self->clock, &self->pending);
  if (!rf_order_releases(order)) return;
  if (!self->has_fenced) rf_clear_race_clock(&self->fenced);
  join(&self->fenced, &self->clock);
  self->has_fenced = true;
  move_on(self);
}
