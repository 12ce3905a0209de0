// What the runtime of a whole program adds to the modelled calls. A target leaves these NULL.
#ifndef RIFFLE_WORKER_SCHED_MODEL_PROCESS_H
#define RIFFLE_WORKER_SCHED_MODEL_PROCESS_H

#include "worker/sched/core.h"

typedef struct {
  // Whether the calling thread is inside a library's constructor.
  bool (*is_loading)(void);
  void (*end_start_up)(void);
  // Whether later runs might yet be forked from this one; and to have them so, if that is worth it.
  bool (*may_start_late)(void);
  void (*start_late)(void);
  // An error for pthread_create to give, or 0. `attributes` may be NULL in both.
  int (*check_attributes)(const pthread_attr_t *attributes);
  void (*note_thread)(const rf_thread *created, const pthread_attr_t *attributes);
  // Whether a child that is running, or one that has not been waited for, shares `address`.
  bool (*is_shared_with_child)(const void *address);
  // Answers a call made through `syscall` that has a modelled function. False if it has none.
  bool (*answer_system_call)(long number, const long *words, long *result);
  // Before stdio reads or writes. It may lower `*size`. False, with errno set, if the call fails.
  bool (*await_stream)(int file, short direction, size_t *size, const void *site);
  // A forked child is about to wait for a lock whose holder it does not have.
  void (*wait_for_ever)(void);
  // Whether the other end of a pipe is another process's.
  bool (*leads_outside)(int file);
  bool has_quit;            // its exit handlers have run
  const rf_thread *forker;  // in such a child, the one thread that it has
  bool shares_locks;        // it has made one that other processes may take
} rf_process_hooks;

extern __attribute__((visibility("hidden"))) rf_process_hooks rf_process;

#ifdef RF_PRELOADED
// The first thing in pthread_create. A library may call that before the runtime has been set up.
void rf_before_creating_thread(void);
#else
static inline void rf_before_creating_thread(void) {}
#endif

static inline bool rf_is_shared_with_child(const void *address) {
  return rf_process.is_shared_with_child != NULL && rf_process.is_shared_with_child(address);
}

#endif
