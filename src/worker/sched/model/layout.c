#include "worker/sched/model/layout.h"

#include <stdio.h>
#include <unistd.h>

#include "base/util.h"

rf_libc_layout rf_layout;

__attribute__((noreturn)) static void give_up(const char *what) {
  fprintf(stderr, "riffle: cannot tell where this C library keeps %s\n", what);
  _exit(3);
}

static rf_trait difference(const void *plain, const void *special, size_t size, const char *what) {
  for (uint32_t index = 0; index < size / sizeof(uint32_t); index++) {
    uint32_t mask = rf_word_of(plain, index) ^ rf_word_of(special, index);
    if (mask != 0) return (rf_trait){index, mask, rf_word_of(special, index) & mask};
  }
  give_up(what);
}

static uint32_t last_byte_clear_in_both(const void *one, const void *other, uint32_t size) {
  while (size-- > 0) {
    if (((const uint8_t *)one)[size] == 0 && ((const uint8_t *)other)[size] == 0) return size;
  }
  give_up("the state of a lock");
}

static void make_mutex(pthread_mutex_t *mutex, int type) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, type);
  pthread_mutex_init(mutex, &attributes);
}

static void learn_mutex(void) {
  static pthread_mutex_t plain, recursive, checking;
  make_mutex(&plain, PTHREAD_MUTEX_NORMAL);
  make_mutex(&recursive, PTHREAD_MUTEX_RECURSIVE);
  make_mutex(&checking, PTHREAD_MUTEX_ERRORCHECK);
  rf_layout.recursive = difference(&plain, &recursive, sizeof plain, "a mutex's type");
  rf_layout.error_checking = difference(&plain, &checking, sizeof plain, "a mutex's type");
  // A fourth type has the bits of both.
  rf_layout.recursive.mask |= rf_layout.error_checking.mask;
  rf_layout.error_checking.mask = rf_layout.recursive.mask;

  pthread_mutex_lock(&recursive);
  rf_layout.spare_mutex_byte = last_byte_clear_in_both(&recursive, &checking, sizeof plain);
  pthread_mutex_unlock(&recursive);

  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);  // as every robust one is
  pthread_mutex_init(&recursive, &attributes);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&checking, &attributes);
  rf_layout.robust = difference(&recursive, &checking, sizeof plain, "that a mutex is robust");

  make_mutex(&checking, PTHREAD_MUTEX_NORMAL);
  pthread_mutex_destroy(&checking);
  rf_layout.destroyed = difference(&plain, &checking, sizeof plain, "that a mutex is destroyed");

  const rf_trait kinds[] = {rf_layout.recursive, rf_layout.error_checking, rf_layout.robust,
                            rf_layout.destroyed};
  rf_layout.kind_index = kinds[0].index;
  for (size_t i = 0; i < RF_COUNT(kinds); i++) {
    if (kinds[i].index != kinds[0].index || kinds[i].value == 0) give_up("a mutex's kind");
  }
}

static void learn_condition(void) {
  static pthread_cond_t plain, monotonic;
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_cond_init(&plain, &attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(&monotonic, &attributes);
  rf_layout.monotonic = difference(&plain, &monotonic, sizeof plain, "a condition's clock");
}

static void learn_rwlock(void) {
  static pthread_rwlock_t plain, preferring;
  pthread_rwlockattr_t attributes;
  pthread_rwlockattr_init(&attributes);
  pthread_rwlock_init(&plain, &attributes);
  pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
  pthread_rwlock_init(&preferring, &attributes);
  rf_layout.prefers_writers =
      difference(&plain, &preferring, sizeof plain, "a read-write lock's kind");
  pthread_rwlock_wrlock(&preferring);
  rf_layout.spare_rwlock_byte = last_byte_clear_in_both(&plain, &preferring, sizeof plain);
  pthread_rwlock_unlock(&preferring);
}

static void learn_semaphore(void) {
  static sem_t plain, shared;
  sem_init(&plain, 0, 0);
  sem_init(&shared, 1, 0);
  rf_layout.process_shared = difference(&plain, &shared, sizeof plain, "a semaphore's scope");
}

static void learn_barrier(void) {
  static pthread_barrier_t one, two;
  pthread_barrier_init(&one, NULL, 1);
  pthread_barrier_init(&two, NULL, 2);
  rf_layout.parties_index = difference(&one, &two, sizeof one, "a barrier's count").index;
  if (rf_word_of(&two, rf_layout.parties_index) != 2) give_up("a barrier's count");
}

// No run has begun, so these calls all reach the library.
__attribute__((constructor(102))) void rf_learn_layout(void) {
  if (rf_layout.recursive.mask != 0) return;
  learn_mutex();
  learn_condition();
  learn_rwlock();
  learn_semaphore();
  learn_barrier();
}
