// Atomics and shared memory accesses as scheduling points.
#include "sched/model/access.h"

#include "sched/core.h"
#include "sched/free.h"

enum {
  // A thread might be spinning on a flag in its own frame that no other thread has touched yet.
  PRIVATE_ACCESSES_PER_YIELD = 1 << 16,
  // The neighbours of a variable that another thread touched are taken to be shared with it.
  NEIGHBOURHOOD_BYTES = 128,
};

static bool is_on_stack(const rf_thread *thread, uintptr_t address) {
  return thread->stack_top - address < thread->stack_bytes;
}

// A thread's stack is its own, but for the frames that another thread has reached into.
static bool is_private(const rf_thread *self, uintptr_t address) {
  if (is_on_stack(self, address)) return self->stack_top - address >= self->stack_shared_bytes;
  RF_FOR_EACH_ID(id, &rf_sched.live) {
    rf_thread *owner = &rf_sched.threads[id];
    if (!is_on_stack(owner, address)) continue;
    size_t depth_bytes = owner->stack_top - address + NEIGHBOURHOOD_BYTES;
    if (depth_bytes > owner->stack_shared_bytes) owner->stack_shared_bytes = depth_bytes;
  }
  return false;
}

static void before_shared(rf_thread *self, rf_access access, const void *address,
                          const void *site) {
  static const rf_op ops[] = {[RF_ACCESS_READ] = RF_OP_READ,
                              [RF_ACCESS_WRITE] = RF_OP_WRITE,
                              [RF_ACCESS_LOAD] = RF_OP_LOAD,
                              [RF_ACCESS_STORE] = RF_OP_STORE,
                              [RF_ACCESS_FUTILE] = RF_OP_STORE};
  if (access == RF_ACCESS_WRITE || access == RF_ACCESS_STORE) {
    rf_end_spin(self);
    rf_note_work();
    rf_step(self, ops[access], address, site);
  } else {
    rf_probe(self, ops[access], address, site);
  }
}

void rf_before_access(rf_access access, const void *address, const void *site) {
  bool is_atomic = access >= RF_ACCESS_LOAD;
  rf_thread *self = rf_self;
  if (self == NULL) {
    if (is_atomic) rf_jitter();
    return;
  }
  if (self->quiet != 0 || self->shielded != 0) return;
  rf_sched.config.log->sees_memory = true;
  // With nobody to switch to, only a spin on an atomic is worth a step: it can never end.
  if (rf_set_count(&rf_sched.live) == 1 && (!is_atomic || rf_sched.config.log->thread_count == 1)) {
    return;
  }
  if (!is_private(self, (uintptr_t)address) || is_atomic) {
    self->private_accesses = 0;
    before_shared(self, access, address, site);
  } else if (++self->private_accesses % PRIVATE_ACCESSES_PER_YIELD == 0) {
    rf_note_work();
    rf_step(self, RF_OP_YIELD, NULL, site);
  }
}
