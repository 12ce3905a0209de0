// The mutexes that a thread has really locked, outside any run. If it then comes under the
// scheduler, as in a library's constructor or a forked child, the model takes them over.
#ifndef RIFFLE_WORKER_SCHED_MODEL_NATIVE_H
#define RIFFLE_WORKER_SCHED_MODEL_NATIVE_H

#include "worker/sched/core.h"

// Each passes on the real call's result.
#ifdef RF_PRELOADED
int rf_note_native_lock(pthread_mutex_t *mutex, int error);
int rf_note_native_unlock(const pthread_mutex_t *mutex, int error);
#else
#define rf_note_native_lock(mutex, error) (error)
#define rf_note_native_unlock(mutex, error) (error)
#endif

// The first comes before any fork, since a mutex may know its holder's id.
void rf_release_native_locks(void);
void rf_adopt_native_locks(rf_thread *self);

#endif
