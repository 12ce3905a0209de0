// The scheduler is built once, uninstrumented, and finds at run time which sanitizer is present.
#ifndef RIFFLE_WORKER_SCHED_SANITIZER_H
#define RIFFLE_WORKER_SCHED_SANITIZER_H

#include <stdbool.h>
#include <stddef.h>

#define RF_WEAK __attribute__((weak))

RF_WEAK void __tsan_acquire(const void *address);
RF_WEAK void __tsan_release(const void *address);
RF_WEAK void __tsan_read1_pc(const void *address, const void *pc);
RF_WEAK void *__tsan_get_current_fiber(void);
RF_WEAK void *__tsan_create_fiber(unsigned flags);
RF_WEAK void __tsan_switch_to_fiber(void *fiber, unsigned flags);
RF_WEAK void __tsan_set_fiber_name(void *fiber, const char *name);
RF_WEAK void AnnotateIgnoreReadsBegin(const char *file, int line);
RF_WEAK void AnnotateIgnoreReadsEnd(const char *file, int line);
RF_WEAK void AnnotateIgnoreSyncBegin(const char *file, int line);
RF_WEAK void AnnotateIgnoreSyncEnd(const char *file, int line);
RF_WEAK void AnnotateBenignRaceSized(const char *file, int line, const void *address, size_t size,
                                     const char *description);
RF_WEAK void __asan_load1(const void *address);
RF_WEAK void __sanitizer_start_switch_fiber(void **fake_stack, const void *bottom, size_t size);
RF_WEAK void __sanitizer_finish_switch_fiber(void *fake_stack, const void **bottom, size_t *size);

// Not by __tsan_acquire, which code built with preemption may define for itself.
static inline bool rf_has_tsan(void) {
  return __tsan_create_fiber != NULL;
}

static inline bool rf_has_asan(void) {
  return __asan_load1 != NULL;
}

static inline void rf_tsan_acquire(const void *address) {
  if (rf_has_tsan()) __tsan_acquire(address);
}

static inline void rf_tsan_release(const void *address) {
  if (rf_has_tsan()) __tsan_release(address);
}

// Between these TSan sees no access, read or write, and no ordering.
static inline void rf_tsan_blind_begin(void) {
  if (!rf_has_tsan()) return;
  AnnotateIgnoreReadsBegin(NULL, 0);
  AnnotateIgnoreSyncBegin(NULL, 0);
}

static inline void rf_tsan_blind_end(void) {
  if (!rf_has_tsan()) return;
  AnnotateIgnoreSyncEnd(NULL, 0);
  AnnotateIgnoreReadsEnd(NULL, 0);
}

// The model never writes the real lock, so a use after free of it must be pointed out.
static inline void rf_sanitizer_touch(const void *address, const void *site) {
  if (rf_has_asan()) {
    __asan_load1(address);
  } else if (rf_has_tsan()) {
    __tsan_read1_pc(address, site);
  }
}

#endif
