#include "worker/sched/observe.h"

#include "worker/sched/core.h"
#include "worker/sched/free.h"
#include "worker/sched/real.h"
#include "worker/sched/sanitizer.h"

// Their names start with rf_, by which backend/fiber_locals.c knows them from the subject's.
#define RF_THREAD_LOCAL __attribute__((tls_model("initial-exec"))) _Thread_local

// Off the scheduler, sections exclude each other with a lock that TSan cannot see.
enum { UNLOCKED, LOCKED, CONTENDED };
static uint32_t section_lock;
static RF_THREAD_LOCAL uint32_t rf_section_depth;

static void lock_sections(void) {
  for (unsigned tries = 0; tries < 100; tries++) {
    uint32_t expected = UNLOCKED;
    if (__atomic_compare_exchange_n(&section_lock, &expected, LOCKED, false, __ATOMIC_ACQUIRE,
                                    __ATOMIC_RELAXED)) {
      return;
    }
  }
  while (__atomic_exchange_n(&section_lock, CONTENDED, __ATOMIC_ACQUIRE) != UNLOCKED) {
    rf_futex_wait(&section_lock, CONTENDED);
  }
}

static void unlock_sections(void) {
  if (__atomic_exchange_n(&section_lock, UNLOCKED, __ATOMIC_RELEASE) == CONTENDED) {
    rf_futex_wake(&section_lock);
  }
}

void rf_observe_begin(void) {
  if (rf_self != NULL) {
    rf_sched.touched_shared = true;
    if (rf_self->observing++ == 0) rf_tsan_blind_begin();
    return;
  }
  if (rf_section_depth++ != 0) return;
  if (rf_free_self != NULL) rf_free_self->observing++;
  rf_tsan_blind_begin();
  lock_sections();
}

void rf_observe_end(void) {
  if (rf_self != NULL) {
    RF_INVARIANT(rf_self->observing > 0);
    if (--rf_self->observing == 0) rf_tsan_blind_end();
    return;
  }
  if (--rf_section_depth != 0) return;
  unlock_sections();
  rf_tsan_blind_end();
  if (rf_free_self != NULL) rf_free_self->observing--;
}

uint16_t rf_current_thread(void) {
  if (rf_self != NULL) return rf_self->id;
  return rf_free_self != NULL ? rf_free_self->id : RF_NO_THREAD;
}

rf_countdown rf_thread_creation_countdown;

bool rf_count_down(rf_countdown *countdown) {
  uint32_t left = __atomic_load_n(&countdown->calls_left, __ATOMIC_RELAXED);
  if (RF_LIKELY(left == 0)) return false;
  if (rf_self != NULL) rf_sched.touched_shared = true;
  bool exposed = rf_self != NULL ? rf_self->observing == 0 && rf_self->shielded == 0
                                 : rf_free_self != NULL && rf_free_self->observing == 0;
  if (!exposed) return false;
  while (left != 0 && !__atomic_compare_exchange_n(&countdown->calls_left, &left, left - 1, false,
                                                   __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
  }
  if (left == 1) __atomic_store_n(&countdown->struck, true, __ATOMIC_SEQ_CST);
  return left == 1;
}

// No scheduling point comes between setting and reading this, so fibers may share it.
static RF_THREAD_LOCAL const char *rf_creation_name;

void rf_own_next_creation(const char *name) {
  rf_creation_name = name;
}

const char *rf_take_creation_name(void) {
  const char *name = rf_creation_name;
  rf_creation_name = NULL;
  return name;
}
