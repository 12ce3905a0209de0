// Atomics and shared memory accesses as scheduling points.
#include "worker/sched/model/access.h"

#include "worker/sched/core.h"
#include "worker/sched/free.h"
#include "worker/sched/policy/explore.h"

enum {
  // A thread might be spinning on a flag in its own frame that no other thread has touched yet.
  PRIVATE_ACCESSES_PER_YIELD = 1 << 16,
  // The neighbours of a variable that another thread touched are taken to be shared with it.
  NEIGHBOURHOOD_BYTES = 128,
};

static bool is_on_stack(const rf_thread *thread, const void *address) {
  return thread->stack_top - (uintptr_t)address < thread->stack_bytes;
}

rf_thread *rf_stack_owner(const void *address) {
  RF_FOR_EACH_ID(id, &rf_sched.live) {
    if (is_on_stack(&rf_sched.threads[id], address)) return &rf_sched.threads[id];
  }
  return NULL;
}

static size_t depth_of(const rf_thread *owner, const void *address) {
  return owner->stack_top - (uintptr_t)address;
}

static unsigned word_of(const rf_thread *owner, const void *address) {
  return (depth_of(owner, address) + 7) / 8 % RF_STACK_WORD_BITS;
}

static void reach_into_stack(const rf_thread *self, const void *address) {
  rf_thread *owner = rf_stack_owner(address);
  if (owner == NULL || owner == self) return;
  size_t depth_bytes = depth_of(owner, address) + NEIGHBOURHOOD_BYTES;
  if (depth_bytes > owner->stack_shared_bytes) owner->stack_shared_bytes = depth_bytes;
  unsigned word = word_of(owner, address);
  owner->stack_words_reached[word / 64] |= 1ULL << word % 64;
}

static bool is_private(const rf_thread *self, const void *address) {
  unsigned word = word_of(self, address);
  return is_on_stack(self, address) &&
         (depth_of(self, address) >= self->stack_shared_bytes ||
          (self->stack_words_reached[word / 64] >> word % 64 & 1) == 0);
}

static void before_shared(rf_thread *self, rf_access access, const void *address,
                          const void *site) {
  static const rf_op ops[] = {[RF_ACCESS_READ] = RF_OP_READ,
                              [RF_ACCESS_WRITE] = RF_OP_WRITE,
                              [RF_ACCESS_LOAD] = RF_OP_LOAD,
                              [RF_ACCESS_STORE] = RF_OP_STORE,
                              [RF_ACCESS_FUTILE] = RF_OP_STORE};
  reach_into_stack(self, address);
  self->private_accesses = 0;
  if (access == RF_ACCESS_WRITE || access == RF_ACCESS_STORE) {
    rf_end_spin(self);
    rf_note_work();
    rf_step(self, ops[access], address, site);
  } else {
    rf_step_to_look(self, ops[access], address, site);
  }
}

// The fair phase makes no decisions, so it has no use for more points.
static bool has_open_stack(const rf_thread *self) {
  return rf_sched.config.log->fair_from == 0 &&
         (rf_sched.config.open_stacks() & rf_stack_bit(self->id)) != 0;
}

// No other thread has touched this word yet, but one may be about to. Unoptimised code keeps its
// temporaries in such words, so writing one does not end a spin.
static void before_private(rf_thread *self, bool reads, const void *address, const void *site) {
  bool is_open = has_open_stack(self);
  if (!is_open && depth_of(self, address) >= self->stack_shared_bytes) {
    if (++self->private_accesses % PRIVATE_ACCESSES_PER_YIELD != 0) return;
    rf_note_work();
    rf_step(self, RF_OP_YIELD, NULL, site);
    return;
  }
  self->private_accesses = 0;
  bool repeats = self->address == address && self->site == site;
  if (reads && (repeats || !is_open)) {
    rf_step_to_look(self, RF_OP_READ, address, site);
  } else {
    rf_step(self, reads ? RF_OP_READ : RF_OP_WRITE, address, site);
  }
}

// What is read may be a pointer, on its way to code whose accesses are not seen.
static void follow_pointer(const rf_thread *self, const void *address) {
  enum { NULL_PAGE_BYTES = 4096 };  // an empty copy may come from there
  if ((uintptr_t)address % sizeof(void *) != 0 || (uintptr_t)address < NULL_PAGE_BYTES) return;
  rf_explore_note_pointer(self, *(void *const *)address);
}

void rf_before_access(rf_access access, const void *address, const void *site) {
  bool is_atomic = access >= RF_ACCESS_LOAD;
  rf_thread *self = rf_self;
  if (self == NULL) {
    if (is_atomic) rf_jitter();
    return;
  }
  if (self->observing != 0 || self->shielded != 0) return;
  rf_sched.config.log->sees_memory = true;
  // With nobody to switch to, only a spin on an atomic is worth a step: it can never end.
  if (rf_set_count(&rf_sched.live) == 1 && (!is_atomic || rf_sched.config.log->thread_count == 1)) {
    return;
  }
  if (is_atomic || !is_private(self, address)) {
    before_shared(self, access, address, site);
  } else {
    before_private(self, access == RF_ACCESS_READ, address, site);
  }
  if (access != RF_ACCESS_WRITE && rf_is_exploring()) follow_pointer(self, address);
}
