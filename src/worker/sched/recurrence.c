#include "worker/sched/recurrence.h"

#include "worker/sched/fingerprint.h"
#include "worker/sched/sanitizer.h"

enum {
  THREAD_SAMPLES = 16,
  THREAD_TRIES = 256,
  // Memory is slow to read. Its samples are spaced, to find the other threads at different points.
  MEMORY_SAMPLES = 3,
  MEMORY_TRIES = 16,
  MEMORY_SPACING_STEPS = 300,
};

// Samples from the first half of a watch, and whether one came back in the second.
typedef struct {
  const void *sites[THREAD_SAMPLES];
  uint64_t hashes[THREAD_SAMPLES];
  uint32_t count, tries;
  bool has_run, recurs;
} samples;

static struct {
  uint32_t steps;
  bool is_narrow;
  bool reads_memory;
  const rf_thread *memory_reader;
  uint32_t memory_due_at;
  samples memory;
  samples threads[RF_THREAD_ROOM];
} watch;

static void restart(bool reads_memory) {
  watch.steps = watch.memory_due_at = 0;
  watch.reads_memory = reads_memory;
  watch.memory_reader = NULL;
  for (size_t i = 0; i <= RF_THREAD_ROOM; i++) {
    samples *each = i < RF_THREAD_ROOM ? &watch.threads[i] : &watch.memory;
    each->count = each->tries = 0;
    each->has_run = each->recurs = false;
  }
}

void rf_recurrence_begin(bool is_last) {
  watch.is_narrow = is_last && (rf_has_asan() || rf_has_tsan());
  restart(false);
}

static bool is_first_half(void) {
  return watch.steps < RF_WATCH_STEPS / 2;
}

static bool wants(const samples *taken, const void *site, uint32_t most, uint32_t most_tries) {
  if (is_first_half()) return taken->count < most;
  for (uint32_t i = 0; i < taken->count; i++) {
    if (taken->sites[i] == site) return !taken->recurs && taken->tries < most_tries;
  }
  return false;
}

static void add(samples *taken, const void *site, uint64_t hash) {
  if (is_first_half()) {
    taken->sites[taken->count] = site;
    taken->hashes[taken->count++] = hash;
    return;
  }
  taken->tries++;
  for (uint32_t i = 0; i < taken->count; i++)
    taken->recurs |= hash != 0 && taken->hashes[i] == hash;
}

// Always by one thread at one point, where what it changes within a lap is the same.
static void sample_memory(const rf_thread *self) {
  if (watch.memory_reader == NULL && watch.threads[self->id].count == THREAD_SAMPLES) {
    watch.memory_reader = self;
  }
  if (self != watch.memory_reader || watch.steps < watch.memory_due_at) return;
  if (watch.memory.count > 0 && self->site != watch.memory.sites[0]) return;
  if (!wants(&watch.memory, self->site, MEMORY_SAMPLES, MEMORY_TRIES)) return;
  add(&watch.memory, self->site, rf_fingerprint_memory(watch.is_narrow));
  watch.memory_due_at = watch.steps + MEMORY_SPACING_STEPS;
}

static bool all_threads_recur(void) {
  for (size_t id = 0; id < RF_THREAD_ROOM; id++) {
    if (watch.threads[id].has_run && !watch.threads[id].recurs) return false;
  }
  return true;
}

// Most jobs count in a register or a frame, so memory is read only in a second round. TSan's own
// memory never recurs.
static rf_recurrence conclude(void) {
  if (!all_threads_recur()) return RF_STATE_CHANGES;
  if (watch.memory.recurs) return RF_STATE_RECURS;
  if (watch.reads_memory || (rf_has_tsan() && !watch.is_narrow)) return RF_STATE_CHANGES;
  restart(true);
  return RF_STILL_WATCHING;
}

rf_recurrence rf_recurrence_step(const rf_thread *self) {
  samples *own = &watch.threads[self->id];
  own->has_run = true;
  if (wants(own, self->site, THREAD_SAMPLES, THREAD_TRIES)) {
    add(own, self->site, rf_fingerprint_thread(self));
  }
  if (watch.reads_memory) sample_memory(self);
  return ++watch.steps < RF_WATCH_STEPS ? RF_STILL_WATCHING : conclude();
}
