// A pthread mutex that clang's thread-safety analysis can follow.
#ifndef RIFFLE_BASE_LOCK_H
#define RIFFLE_BASE_LOCK_H

#include <pthread.h>

#ifdef __clang__
#define RF_THREAD_SAFETY(annotation) __attribute__((annotation))
#else
#define RF_THREAD_SAFETY(annotation)
#endif

// In C, clang 19 cannot tie a field to a lock in the same struct. So it checks that some lock is
// held, and the argument tells the reader which.
#define RF_GUARDED_BY(lock) RF_THREAD_SAFETY(guarded_var)
#define RF_REQUIRES(lock) RF_THREAD_SAFETY(requires_capability(lock))
#define RF_ACQUIRES(lock) RF_THREAD_SAFETY(acquire_capability(lock))
#define RF_RELEASES(lock) RF_THREAD_SAFETY(release_capability(lock))
// For code that owns the object alone, such as its constructor.
#define RF_UNCHECKED RF_THREAD_SAFETY(no_thread_safety_analysis)

typedef struct RF_THREAD_SAFETY(capability("mutex")) rf_mutex {
  pthread_mutex_t native;
} rf_mutex;

#define RF_MUTEX_INIT {PTHREAD_MUTEX_INITIALIZER}

static inline void rf_mutex_init(rf_mutex *mutex) {
  pthread_mutex_init(&mutex->native, NULL);
}

static inline void rf_mutex_destroy(rf_mutex *mutex) {
  pthread_mutex_destroy(&mutex->native);
}

static inline void rf_lock(rf_mutex *mutex) RF_ACQUIRES(mutex) RF_UNCHECKED {
  pthread_mutex_lock(&mutex->native);
}

static inline void rf_unlock(rf_mutex *mutex) RF_RELEASES(mutex) RF_UNCHECKED {
  pthread_mutex_unlock(&mutex->native);
}

static inline void rf_wait(pthread_cond_t *cond, rf_mutex *mutex) RF_REQUIRES(mutex) {
  pthread_cond_wait(cond, &mutex->native);
}

#endif
