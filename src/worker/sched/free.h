// Free-running threads, for stress: the kernel schedules them, and riffle only adds jitter.
// The worker calls these, and the folder stress/ defines them.
#ifndef RIFFLE_WORKER_SCHED_FREE_H
#define RIFFLE_WORKER_SCHED_FREE_H

#include <pthread.h>

#include "protocol/log.h"

typedef struct {
  uint16_t id;
  uint32_t observing;  // depth of observer sections
  uint64_t random;
} rf_free_thread;

// NULL unless the calling thread belongs to a free-running run.
extern __attribute__((visibility("hidden"),
                      tls_model("initial-exec"))) _Thread_local rf_free_thread *rf_free_self;

// Serves a stress job: seeded scenarios, one after another.
void rf_stress(void (*test)(void));

// Runs `main` on the calling thread, then waits for every thread that it started. One call in
// `jitter_one_in` to lock, unlock or signal is delayed; 0 for none.
void rf_free_run(rf_sched_log *log, uint64_t seed, uint32_t jitter_one_in, void (*main)(void));

int rf_free_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*main)(void *),
                   void *argument, const char *name);
void rf_free_name(const char *name);
void rf_free_delay(void);

static inline void rf_jitter(void) {
  if (rf_free_self != NULL) rf_free_delay();
}

#endif
