// A plain read that races with a write is undefined, so any value would do. It is given the old one
// only if atomics told its thread of that write but were too weak to order it, which is how such a
// mistake shows on a weak processor. Other races, as on a volatile flag, behave as on x86.
#include "worker/sched/memory/memory.h"
#include "worker/sched/sanitizer.h"

static struct {
  void *address;
  size_t size;
  rf_word stale, fresh;
} lent;

// Of a long access, the start stands for the whole.
static size_t followed_size(const void *address, size_t size) {
  enum { NULL_PAGES_BYTES = 1 << 16 };
  if (size == 0 || (uintptr_t)address < NULL_PAGES_BYTES) return 0;
  return size >= sizeof(rf_word) ? sizeof(rf_word) : (size_t)1 << (63 - __builtin_clzll(size));
}

void rf_model_write(const rf_thread *self, rf_view *view, const void *address, size_t size) {
  size = followed_size(address, size);
  if (size != 0 && rf_set_count(&rf_sched.live) > 1) rf_add_store(self, view, address, size, false);
}

// The program makes the read itself, so the old value is put in memory for that long.
static bool read_stale(const rf_store *missed, const void *site) {
  if (rf_choose(RF_CHOICE_STALE_READ, 2, site) == 0) return false;
  lent.address = (void *)missed->address;
  lent.size = missed->size;
  lent.stale = missed->before;
  lent.fresh = rf_peek(lent.address, lent.size);
  rf_trace_witness("saw", lent.stale, lent.size, NULL);
  rf_trace_witness("missed", lent.fresh, lent.size, missed);
  rf_poke(lent.address, lent.size, lent.stale);
  rf_sched.has_stale_read = true;
  rf_sched.quick_until = 0;
  return true;
}

void rf_model_read(rf_view *view, const void *address, size_t size, const void *site) {
  size = followed_size(address, size);
  if (size == 0) return;
  const rf_store *newest = rf_newest_store(address, size, view->ordered.lanes[RF_FLOOR_LANE]);
  if (newest == NULL) return;
  unsigned lane = rf_lane_of(newest->thread);
  if (newest->stamp <= view->ordered.lanes[lane]) return;
  // TSan reports the race itself.
  bool may_be_stale =
      !newest->is_atomic && newest->stamp <= view->observed.lanes[lane] && !rf_has_tsan();
  if (may_be_stale && read_stale(newest, site)) return;
  rf_clock_raise(&view->ordered, newest->stamp);
  rf_clock_raise(&view->fenced, newest->stamp);
}

void rf_end_stale_read(void) {
  rf_sched.has_stale_read = false;
  if (rf_peek(lent.address, lent.size) == lent.stale) rf_poke(lent.address, lent.size, lent.fresh);
}
