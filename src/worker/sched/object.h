// The table of modelled objects, by address. An idle one stays until its place is needed, since
// most are soon used again.
#ifndef RIFFLE_WORKER_SCHED_OBJECT_H
#define RIFFLE_WORKER_SCHED_OBJECT_H

#include "worker/sched/core.h"

enum { RF_OBJECT_BUCKET_BITS = 10 };

extern __attribute__((visibility("hidden")))
rf_object *rf_object_buckets[1 << RF_OBJECT_BUCKET_BITS];

void rf_objects_reset(void);
// Calls `visit` for each that is held alone.
void rf_each_owned_object(void (*visit)(const rf_object *object));
rf_object *rf_object_add(const void *address);
// A new lock stands at `address`, so nobody holds it.
void rf_object_forget(const void *address);

static inline rf_object **rf_object_bucket(const void *address) {
  uint64_t hash = (uint64_t)(uintptr_t)address * 0x9e3779b97f4a7c15U;
  return &rf_object_buckets[hash >> (64 - RF_OBJECT_BUCKET_BITS)];
}

static inline bool rf_object_is_idle(const rf_object *object) {
  return object->owner == NULL && object->count == 0 && rf_set_empty(&object->waiters);
}

// An idle object may be there or not.
static inline rf_object *rf_object_look_up(const void *address) {
  rf_object *object = *rf_object_bucket(address);
  while (object != NULL && object->address != address) object = object->next;
  return object;
}

// NULL if the object is idle.
static inline rf_object *rf_object_find(const void *address) {
  rf_object *object = rf_object_look_up(address);
  return object == NULL || rf_object_is_idle(object) ? NULL : object;
}

static inline bool rf_object_is_awaited(const void *address) {
  const rf_object *object = rf_object_look_up(address);
  return object != NULL && !rf_set_empty(&object->waiters);
}

// The pointer stays good while the caller owns, counts or waits on the object.
static inline rf_object *rf_object_get(const void *address) {
  rf_object *object = rf_object_look_up(address);
  return RF_LIKELY(object != NULL) ? object : rf_object_add(address);
}

#endif
