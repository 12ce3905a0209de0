// Failed and disturbed calls in code that nobody changed. Each is a recorded choice:
//   interposers, allocators.c, streams.c   ask before the real call
//   calls.c, interrupts.c                  say what a real system could do to it
//   aim.c, stacks.c                        pick the call site, and say whose call it is
#ifndef RIFFLE_WORKER_FAULTS_FAULTS_H
#define RIFFLE_WORKER_FAULTS_FAULTS_H

#include "worker/sched/core.h"

// The kinds that this run may meet, a bit for each.
extern __attribute__((visibility("hidden"))) uint32_t rf_fault_kinds;

static inline bool rf_may_fault(uint32_t kinds) {
  return (rf_fault_kinds & kinds) != 0 && rf_self != NULL && rf_self->observing == 0;
}

// Runs can share a start-up as far as its first call that could fail. It may return in another run.
void rf_approach_fault(rf_choice_kind kind, const void *site);

// rf_choose, if this run may meet the kind. After any outcome but 0, call one of the two below.
static inline uint32_t rf_fault(rf_choice_kind kind, uint32_t outcomes, const void *site) {
  if (RF_IS_STARTING && outcomes > 1 && rf_may_fault(1U << kind)) rf_approach_fault(kind, site);
  return rf_may_fault(1U << kind) ? rf_choose(kind, outcomes, site) : 0;
}

// The call fails, so the subject may give up. `how` follows the error's name. It sets errno, and
// gives true.
bool rf_note_failed_call(const char *call, int error, const char *how);
// What a real system may do at any time, and so excuses nothing.
void rf_note_disturbance(const char *call, const char *what);

// Each of these is asked before the real call. On true it is not made, and errno is set.

// The wrapper of `new` may be a library of its own, which must see this.
__attribute__((visibility("default"))) bool rf_allocation_fails(const char *call, const void *site);
bool rf_thread_creation_fails(const void *site);
// `restarts` if SA_RESTART applies to the call.
bool rf_is_interrupted(const char *call, bool would_wait, bool restarts, const void *site);

// These two may lower `*size` instead, unless `size` is NULL. `flags` are those of send or recv.
bool rf_read_fails(const char *call, int file, size_t *size, int flags, const void *site);
bool rf_write_fails(const char *call, int file, size_t *size, const void *site);
// Of a call that makes written data last, such as fsync. A close is made even so.
bool rf_sync_fails(const char *call, int file, const void *site);
bool rf_rename_fails(int folder, const char *path, const void *site);
bool rf_open_fails(const char *call, int folder, const char *path, const void *site);
bool rf_connect_fails(int file, const void *site);

#endif
