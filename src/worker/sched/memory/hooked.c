#include "worker/sched/free.h"
#include "worker/sched/memory/memory.h"
#include "worker/sched/sanitizer.h"

static bool has_fences;

// The view of the calling thread, or NULL if what it does is no concern of the model's.
static rf_view *followed_view(void) {
  rf_thread *self = rf_self;
  if (self == NULL || rf_hooked.enter == NULL || rf_sched.config.is_sequential) return NULL;
  if (rf_sched.has_stale_read) rf_end_stale_read();
  if (rf_sched.config.log->thread_count == 1) return NULL;
  rf_view *view = rf_view_of(self);
  bool has_seen_all = view->ordered.lanes[RF_FLOOR_LANE] == rf_sched.memory_time;
  bool is_alone = has_seen_all && rf_set_count(&rf_sched.live) == 1;
  if (!is_alone && self->observing == 0 && self->shielded == 0) return view;
  view->position = NULL;
  return NULL;
}

static void before_access(rf_access access, const void *address, size_t size, const void *site) {
  rf_view *view = followed_view();
  if (view != NULL) rf_flow_arrive(rf_self, view, site);
  rf_before_access(access, address, site);
  if (view == NULL) return;
  rf_flow_depart(view, site);
  if (access == RF_ACCESS_READ) rf_model_read(view, address, size, site);
  if (access == RF_ACCESS_WRITE) rf_model_write(rf_self, view, address, size);
  view->owes_store = access == RF_ACCESS_WRITE;
}

// A copy happens all at once, after both of its points.
static void before_copy(const void *to, const void *from, size_t size, const void *site) {
  if (from != NULL) before_access(RF_ACCESS_READ, from, 0, site);
  rf_view *view = followed_view();
  if (view != NULL && from != NULL) view->position = RF_IN_HOOK;
  before_access(RF_ACCESS_WRITE, to, size, site);
  if (view != NULL && from != NULL) rf_model_read(view, from, size, site);
}

// Of an operation that the model makes itself, TSan hears only how it orders. The hooks see to it
// that an address's clock is only ever added to, so it still has what an older store released.
static void tell_tsan(const rf_atomic *operation) {
  bool writes = operation->kind == RF_ATOMIC_STORE;
  unsigned order = rf_order_of_failure(operation);
  if (writes && rf_order_releases(order)) rf_tsan_release(operation->address);
  if (!writes && rf_order_acquires(order)) rf_tsan_acquire(operation->address);
  if (has_fences) rf_tsan_pass_through_fences(operation->address, !writes, writes, order);
}

// Foreign code may hold a full fence, and no point need come before it. A weak store, and then a
// sequentially consistent load, could so never be seen in the other order: hence a point here.
static bool pause_after_load(rf_view *view, rf_atomic *operation) {
  if (operation->kind != RF_ATOMIC_LOAD || operation->order != __ATOMIC_SEQ_CST) return false;
  if (view->pauses_left == 0) return false;
  view->pauses_left--;
  operation->value = rf_peek(operation->address, operation->size);
  tell_tsan(operation);
  view->position = RF_IN_HOOK;
  rf_step(rf_self, RF_OP_POINT, NULL, operation->site);
  rf_flow_depart(view, operation->site);
  return true;
}

static rf_atomic_course settle(rf_atomic *operation) {
  bool compares = operation->kind == RF_ATOMIC_COMPARE;
  rf_view *view = followed_view();
  if (view != NULL && rf_model_atomic(rf_self, view, operation)) {
    tell_tsan(operation);
    return RF_IS_DONE;
  }
  if (view != NULL && pause_after_load(view, operation)) return RF_IS_DONE;
  if (!has_fences) return RF_CARRY_OUT;
  bool fails = compares && rf_peek(operation->address, operation->size) != operation->expected;
  bool reads = operation->kind != RF_ATOMIC_STORE;
  // On free-running threads, an exchange that would fail now may yet succeed.
  bool writes = operation->kind != RF_ATOMIC_LOAD && !(fails && rf_self != NULL);
  unsigned order = fails && !writes ? operation->failure_order : operation->order;
  bool is_unseen = rf_tsan_pass_through_fences(operation->address, reads, writes, order);
  return is_unseen ? RF_CARRY_OUT_UNSEEN : RF_CARRY_OUT;
}

static bool fails_weakly(const rf_atomic *exchange) {
  if (rf_self == NULL || rf_sched.config.is_sequential) return false;
  rf_view *view = followed_view();
  if (view != NULL) rf_flow_arrive(rf_self, view, exchange->site);
  if (view != NULL) rf_flow_depart(view, exchange->site);
  bool would_succeed = rf_peek(exchange->address, exchange->size) == exchange->expected;
  if (rf_choose(RF_CHOICE_WEAK_EXCHANGE, would_succeed ? 2 : 1, exchange->site) == 0) return false;
  if (view != NULL) rf_model_failed_exchange(rf_self, view, exchange);
  tell_tsan(exchange);
  return true;
}

static void fence(unsigned order, const void *site) {
  if (has_fences) rf_tsan_fence(order);
  rf_view *view = followed_view();
  if (view == NULL) return;
  rf_flow_arrive(rf_self, view, site);
  rf_flow_depart(view, site);
  rf_fence(rf_self, view, order);
}

static void enter(const void *site, const void *caller) {
  rf_view *view = followed_view();
  if (view == NULL) return;
  rf_flow_enter(rf_self, view, site, caller);
  rf_flow_depart(view, site);
}

static void leave(const void *site) {
  rf_view *view = followed_view();
  if (view == NULL) return;
  rf_flow_arrive(rf_self, view, site);
  rf_flow_depart(view, rf_flow_return(view));
}

static void note_atomics(void) {
  rf_hooked.enter = enter;
  rf_hooked.leave = leave;
}

static void note_fences(void) {
  has_fences = rf_has_tsan();
}

rf_hooked_calls rf_hooked = {.has_hooks = rf_add_hooks,
                             .has_atomics = note_atomics,
                             .has_fences = note_fences,
                             .before_access = before_access,
                             .before_copy = before_copy,
                             .settle = settle,
                             .fails_weakly = fails_weakly,
                             .fence = fence};
