#include "worker/sched/memory/memory.h"

static rf_view views[RF_THREAD_ROOM];
static rf_clock at_full_fences;  // what any thread knew at one

static bool has_weak_stores;
static uint32_t time_of_absence;

static struct {
  uint32_t time;
  unsigned thread;
  uint32_t time_of_another;
} last_foreign;

static void begin_run(void) {
  rf_sched.memory_time = 1;
  at_full_fences = rf_clock_at(0);
  has_weak_stores = false;
  time_of_absence = last_foreign.time = last_foreign.time_of_another = 0;
  rf_stores_begin_run();
  rf_flow_begin_run();
}

rf_view *rf_view_of(rf_thread *self) {
  rf_view *view = &views[self->id];
  if (RF_LIKELY(self->has_view)) return view;
  if (rf_sched.memory_time == 0) begin_run();
  self->has_view = true;
  view->ordered = rf_clock_at(self->created_at);
  view->pending = view->fenced = view->observed = rf_clock_at(0);
  view->has_fenced = false;
  view->pauses_left = 0;
  view->position = NULL;
  view->depth = 0;
  return view;
}

uint32_t rf_stamp(const rf_thread *self, rf_view *view) {
  return view->ordered.lanes[rf_lane_of(self->id)] = ++rf_sched.memory_time;
}

void rf_note_absence(const rf_thread *thread, const rf_view *view, rf_path path) {
  time_of_absence = rf_sched.memory_time;
  if (path == RF_PATH_RUNTIME) {
    if (!thread->finished) rf_clock_join(&at_full_fences, &view->ordered);
    return;
  }
  if (thread->id != last_foreign.thread) last_foreign.time_of_another = last_foreign.time;
  last_foreign.time = rf_sched.memory_time;
  last_foreign.thread = thread->id;
}

void rf_catch_up(const rf_thread *self, rf_view *view, rf_path path) {
  rf_note_absence(self, view, path);
  view->ordered = view->fenced = rf_clock_at(rf_sched.memory_time);
  view->pauses_left = 0;
  rf_sched.touched_shared |= has_weak_stores;
}

uint32_t rf_time_of_absence(void) {
  return time_of_absence;
}

uint32_t rf_foreign_time(unsigned but_thread) {
  return but_thread == last_foreign.thread ? last_foreign.time_of_another : last_foreign.time;
}

void rf_acquire(rf_view *view, const rf_clock *released, unsigned order) {
  rf_clock_join(rf_order_acquires(order) ? &view->ordered : &view->pending, released);
  rf_clock_join(&view->observed, released);
}

// Sequentially consistent operations are taken to have happened in the order in which they ran.
static void join_full_fences(rf_clock *clock) {
  rf_clock_join(clock, &at_full_fences);
  rf_clock_raise(clock, last_foreign.time);
  clock->lanes[RF_SEQUENTIAL_LANE] = rf_sched.memory_time;
}

void rf_fence(const rf_thread *self, rf_view *view, unsigned order) {
  rf_stamp(self, view);
  if (rf_order_acquires(order)) rf_clock_join(&view->ordered, &view->pending);
  if (order == __ATOMIC_SEQ_CST) {
    join_full_fences(&view->ordered);
    at_full_fences = view->ordered;
    view->pauses_left = 0;
    rf_sched.touched_shared |= has_weak_stores;
  }
  if (!rf_order_releases(order)) return;
  view->fenced = view->ordered;
  view->has_fenced = true;
}

// For `explore --reduce`, it commutes with no other, nor with foreign code or a full fence.
void rf_note_weak_store(rf_view *view) {
  enum { PAUSES = 3 };
  view->pauses_left = PAUSES;
  has_weak_stores = rf_sched.touched_shared = true;
}

rf_clock rf_bound_of_access(const rf_view *view, unsigned order) {
  rf_clock bound = view->ordered;
  if (order == __ATOMIC_SEQ_CST) join_full_fences(&bound);
  return bound;
}
