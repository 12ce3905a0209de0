// TSan moves a clock only between a thread and an address. So each thread gets two more of TSan's
// fibers, which run no code. One holds what the thread knew at its last release fence, and releases
// that at each relaxed store. The other acquires at each relaxed load, and hands that over at the
// next acquire fence.
#include "worker/sched/free.h"
#include "worker/sched/memory/memory.h"
#include "worker/sched/observe.h"
#include "worker/sched/sanitizer.h"

enum { TSAN_NO_SYNC = 1 };

typedef struct {
  void *releaser, *acquirer;
  const void *last_read;  // on free-running threads, its value came after the acquire
} stand_ins;

static stand_ins of_thread[RF_THREAD_ROOM];

static stand_ins *own_stand_ins(void) {
  bool is_observing = rf_self != NULL && rf_self->observing != 0;
  unsigned id = rf_current_thread();
  return id < RF_THREAD_ROOM && !is_observing ? &of_thread[id] : NULL;
}

static void act_as(void **fiber, void (*act)(const void *), const void *address) {
  if (*fiber == NULL) *fiber = __tsan_create_fiber(0);
  void *self = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(*fiber, TSAN_NO_SYNC);
  act(address);
  __tsan_switch_to_fiber(self, TSAN_NO_SYNC);
}

static void finish_last_read(stand_ins *own) {
  if (own->last_read != NULL) act_as(&own->acquirer, __tsan_acquire, own->last_read);
  own->last_read = NULL;
}

void rf_tsan_fence(unsigned order) {
  stand_ins *own = own_stand_ins();
  if (own == NULL) return;
  finish_last_read(own);
  if (rf_order_acquires(order) && own->acquirer != NULL) {
    act_as(&own->acquirer, __tsan_release, &own->acquirer);
    __tsan_acquire(&own->acquirer);
  }
  if (rf_order_releases(order)) {
    __tsan_release(&own->releaser);
    act_as(&own->releaser, __tsan_acquire, &own->releaser);
  }
}

// A relaxed store comes after its fence, so TSan would see it race with a `free` that it allows.
bool rf_tsan_pass_through_fences(const void *address, bool reads, bool writes, unsigned order) {
  stand_ins *own = own_stand_ins();
  if (own == NULL) return false;
  finish_last_read(own);
  if (reads && !rf_order_acquires(order)) {
    act_as(&own->acquirer, __tsan_acquire, address);
    if (rf_self == NULL) own->last_read = address;
  }
  if (!writes || rf_order_releases(order) || own->releaser == NULL) return false;
  act_as(&own->releaser, __tsan_release, address);
  return !reads || !rf_order_acquires(order);
}
