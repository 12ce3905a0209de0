// Telling a held lock from a new one in its place. A program may set a lock up again, or free it,
// while it is held, and a static initialiser does that with no call. So taking a lock leaves a mark
// in its memory, which either way of setting it up wipes.
#ifndef RIFFLE_WORKER_SCHED_MODEL_HELD_H
#define RIFFLE_WORKER_SCHED_MODEL_HELD_H

#include "worker/sched/model/process.h"
#include "worker/sched/object.h"

enum { RF_HELD_MARK = 0xa5 };

static inline void rf_mark_held(void *lock, uint32_t spare_byte) {
  ((uint8_t *)lock)[spare_byte] = RF_HELD_MARK;
}

static inline bool rf_is_marked(const void *lock, uint32_t spare_byte) {
  return ((const uint8_t *)lock)[spare_byte] == RF_HELD_MARK;
}

// Before the model of a lock is consulted.
static inline void rf_forget_if_new(const void *lock, uint32_t spare_byte) {
  if (RF_UNLIKELY(!rf_is_marked(lock, spare_byte))) rf_object_forget(lock);
}

// A forked child has the model as it stood, but none of the other threads that held locks.
static inline bool rf_is_orphaned(const void *lock, uint32_t spare_byte) {
  if (rf_process.forker == NULL) return false;
  rf_forget_if_new(lock, spare_byte);
  const rf_object *model = rf_object_find(lock);
  return model != NULL && model->owner != NULL && model->owner != rf_process.forker;
}

#endif
