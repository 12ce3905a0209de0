// The stores to one place have an order. A load may read from any of them, and a store may go in
// after any, unless a later one was written or read by something that happens before it.
#include <sys/param.h>

#include "worker/sched/memory/memory.h"

enum { MOST_MISSED = 7 };

// A place in memory, as one thread finds it.
typedef struct {
  rf_word value;
  rf_store *writer;  // of that value; NULL if it is forgotten, or is no atomic store like this one
  uint32_t floor;    // if so, an acquire of the value sees this time
} place;

static bool is_like(const rf_store *store, const rf_atomic *operation) {
  return store->address == (uintptr_t)operation->address && store->size == operation->size;
}

static void mark_seen(rf_store *store, unsigned thread, uint32_t stamp, unsigned order) {
  uint32_t *own = &store->first_seen.lanes[rf_lane_of(thread)];
  uint32_t *sequential = &store->first_seen.lanes[RF_SEQUENTIAL_LANE];
  *own = MIN(*own, stamp);
  if (order == __ATOMIC_SEQ_CST) *sequential = MIN(*sequential, stamp);
}

// A store from before the thread's floor is passed over, as malloc may have given its place anew.
static place look_at(const rf_thread *self, rf_view *view, const rf_atomic *operation) {
  place found = {.value = rf_peek(operation->address, operation->size),
                 .floor = MAX(rf_time_of_absence(), rf_horizon())};
  uint32_t own_floor = view->ordered.lanes[RF_FLOOR_LANE];
  rf_store *newest = rf_newest_store(operation->address, operation->size, own_floor);
  if (newest == NULL || !newest->is_atomic) return found;
  if (!is_like(newest, operation)) {  // C11 says nothing of mixed sizes
    rf_catch_up(self, view, RF_PATH_FOREIGN);
    found.floor = rf_sched.memory_time;
  } else if (newest->value == found.value) {
    found.writer = newest;
  } else {
    mark_seen(newest, self->id, rf_stamp(self, view), operation->order);
  }
  return found;
}

static rf_clock released_with(const place *read) {
  if (read->writer == NULL) return rf_clock_at(read->floor);
  rf_clock released = read->writer->released;
  rf_clock_raise(&released, read->floor);
  return released;
}

static void take_value(const rf_thread *self, rf_view *view, const place *read, unsigned order) {
  const rf_clock released = released_with(read);
  rf_acquire(view, &released, order);
  if (read->writer == NULL) return;
  mark_seen(read->writer, self->id, rf_stamp(self, view), order);
  uint32_t *observed = &view->observed.lanes[rf_lane_of(read->writer->thread)];
  *observed = MAX(*observed, read->writer->stamp);
}

static place before_store(const rf_store *store, const rf_view *view) {
  rf_store *writer = NULL;
  if (store->follows) writer = rf_store_before(store, view->ordered.lanes[RF_FLOOR_LANE]);
  uint32_t floor = writer != NULL ? 0 : MAX(store->floor_before, rf_horizon());
  return (place){store->before, writer, floor};
}

// An exchange can only fail by a stale value, and no store may part an update from what it read.
static bool may_come_before(const rf_atomic *operation, const rf_store *store) {
  if (operation->kind == RF_ATOMIC_STORE) return !store->is_update;
  return operation->kind == RF_ATOMIC_LOAD || store->before != operation->expected;
}

// Chooses a store that has run, for the operation to come just before; or NULL.
static rf_store *choose_missed(const rf_view *view, const rf_atomic *operation, rf_store *newest) {
  const rf_clock bound = rf_bound_of_access(view, rf_order_of_failure(operation));
  rf_store *missed[MOST_MISSED];
  uint32_t count = 0;
  for (rf_store *each = newest; each != NULL && count < MOST_MISSED;
       each = before_store(each, view).writer) {
    if (rf_clock_reaches_any(&bound, &each->first_seen)) break;
    if (may_come_before(operation, each)) missed[count++] = each;
  }
  bool stores = operation->kind == RF_ATOMIC_STORE;
  uint32_t outcome =
      rf_choose(stores ? RF_CHOICE_STALE_STORE : RF_CHOICE_STALE_LOAD, 1 + count, operation->site);
  return outcome == 0 || outcome > count ? NULL : missed[outcome - 1];
}

static void read_stale(const rf_thread *self, rf_view *view, rf_atomic *operation,
                       const rf_store *missed) {
  const place read = before_store(missed, view);
  rf_trace_witness("saw", read.value, missed->size, read.writer);
  rf_trace_witness("missed", missed->value, missed->size, missed);
  take_value(self, view, &read, rf_order_of_failure(operation));
  operation->value = read.value;
}

// Foreign code may have changed the value and put it back, as by taking a lock and letting it go,
// and an update would then read from that. Only a thread that did not release this place itself is
// not suspected of it, or else its very exit would make up for its mistake.
static uint32_t floor_of_update(const rf_store *writer) {
  uint32_t time = rf_foreign_time(writer->is_release ? RF_NO_THREAD : writer->thread);
  return time >= writer->stamp ? time : 0;
}

// In C11, though not in C++20, a thread's own later stores go on with its release sequence.
static rf_clock carried_over(const rf_view *view, const place *old, bool updates, unsigned lane) {
  if (updates) return released_with(old);
  if (old->writer == NULL)
    return rf_clock_at(MAX(view->ordered.lanes[RF_FLOOR_LANE], rf_horizon()));
  return (old->writer->heads >> lane & 1) != 0 ? old->writer->released : rf_clock_at(0);
}

static rf_store *write_value(const rf_thread *self, rf_view *view, const rf_atomic *operation,
                             const place *old, uint32_t floor_before) {
  bool updates = operation->kind != RF_ATOMIC_STORE;
  bool releases = rf_order_releases(operation->order);
  unsigned lane = rf_lane_of(self->id);
  // The old store may be the very one that makes room.
  rf_clock released = carried_over(view, old, updates, lane);
  unsigned heads = old->writer != NULL ? old->writer->heads : UINT16_MAX;
  bool goes_on = updates && old->writer != NULL && old->writer->is_release;

  rf_store *store = rf_add_store(self, view, operation->address, operation->size, true);
  store->value = operation->value;
  store->is_update = updates;
  store->follows = old->writer != NULL;
  store->is_release = releases || goes_on || view->has_fenced;
  store->heads = (uint16_t)((updates ? heads : heads & 1U << lane) | (unsigned)releases << lane);
  store->floor_before = floor_before;
  rf_clock_join(&released, releases ? &view->ordered : &view->fenced);
  store->released = released;
  store->first_seen = rf_clock_at(UINT32_MAX);
  store->first_seen.lanes[RF_FLOOR_LANE] = store->stamp;
  mark_seen(store, self->id, store->stamp, operation->order);
  if (operation->order != __ATOMIC_SEQ_CST) rf_note_weak_store(view);
  return store;
}

static void write_stale(const rf_thread *self, rf_view *view, const rf_atomic *operation,
                        rf_store *missed) {
  const place old = before_store(missed, view);
  rf_trace_witness("stored", operation->value, missed->size, NULL);
  rf_trace_witness("beneath", missed->value, missed->size, missed);
  uint32_t missed_stamp = missed->stamp;
  rf_store *store = write_value(self, view, operation, &old, old.floor);
  store->before = old.value;
  rf_move_before(store, missed_stamp > rf_horizon() ? missed : NULL);
}

bool rf_model_atomic(rf_thread *self, rf_view *view, rf_atomic *operation) {
  place now = look_at(self, view, operation);
  bool compares = operation->kind == RF_ATOMIC_COMPARE;
  bool may_only_read = compares || operation->kind == RF_ATOMIC_LOAD;
  rf_store *missed =
      operation->kind != RF_ATOMIC_UPDATE ? choose_missed(view, operation, now.writer) : NULL;
  if (missed != NULL && may_only_read) read_stale(self, view, operation, missed);
  if (missed != NULL && !may_only_read) write_stale(self, view, operation, missed);
  if (missed != NULL) return true;

  bool writes = compares ? now.value == operation->expected : !may_only_read;
  uint32_t floor_before = now.writer != NULL ? 0 : now.floor;
  if (now.writer != NULL) now.floor = writes ? floor_of_update(now.writer) : 0;
  if (operation->kind != RF_ATOMIC_STORE) {
    take_value(self, view, &now, writes ? operation->order : rf_order_of_failure(operation));
  }
  if (writes) write_value(self, view, operation, &now, floor_before);
  return false;
}

void rf_model_failed_exchange(rf_thread *self, rf_view *view, const rf_atomic *exchange) {
  place now = look_at(self, view, exchange);
  if (now.writer != NULL) now.floor = 0;
  take_value(self, view, &now, exchange->failure_order);
}
