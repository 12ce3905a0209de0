// Which signals each thread blocks. What a handler blocks while it runs is left to the kernel.
#ifndef RIFFLE_WORKER_PRELOAD_SIGNALS_MASKS_H
#define RIFFLE_WORKER_PRELOAD_SIGNALS_MASKS_H

#include <signal.h>

#include "worker/sched/core.h"

bool rf_blocks(const rf_thread *thread, int number);
// The calling thread has this mask now, or with NULL the one that the kernel says.
void rf_note_mask(const sigset_t *mask);
void rf_inherit_mask(const rf_thread *created, const pthread_attr_t *attributes);
// Sets the calling thread's mask. Gives whether that let a handler run. `old` may be NULL.
bool rf_swap_mask(const sigset_t *mask, sigset_t *old);
// See rf_reserve_signal.
void rf_unblock_reserved(void);

#endif
