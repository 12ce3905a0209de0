// The table of modelled objects, by address.
#ifndef RIFFLE_SCHED_OBJECT_H
#define RIFFLE_SCHED_OBJECT_H

#include "sched/core.h"

enum { RF_OBJECT_BUCKET_BITS = 10 };

typedef struct {
  rf_object *free;
  size_t in_use;
  rf_object *buckets[1 << RF_OBJECT_BUCKET_BITS];
} rf_object_table;

extern __attribute__((visibility("hidden"))) rf_object_table rf_objects;

void rf_objects_reset(void);
void rf_objects_grow(void);

static inline rf_object **rf_object_bucket(const void *address) {
  uint64_t hash = (uint64_t)(uintptr_t)address * 0x9e3779b97f4a7c15U;
  return &rf_objects.buckets[hash >> (64 - RF_OBJECT_BUCKET_BITS)];
}

// NULL if the object is idle.
static inline rf_object *rf_object_find(const void *address) {
  rf_object *object = *rf_object_bucket(address);
  while (object != NULL && object->address != address) object = object->next;
  return object;
}

// The pointer stays good while the caller owns, counts or waits on the object.
static inline rf_object *rf_object_get(const void *address) {
  rf_object *object = rf_object_find(address);
  if (object != NULL) return object;
  if (RF_UNLIKELY(rf_objects.free == NULL)) rf_objects_grow();
  object = rf_objects.free;
  rf_objects.free = object->next;
  rf_objects.in_use++;
  rf_object **bucket = rf_object_bucket(address);
  object->address = address;
  object->next = *bucket;
  *bucket = object;
  return object;
}

// Forgets the object if it is idle.
static inline void rf_object_put(rf_object *object) {
  if (object->owner != NULL || object->count != 0 || !rf_set_empty(&object->waiters)) return;
  rf_object **link = rf_object_bucket(object->address);
  while (*link != object) link = &(*link)->next;
  *link = object->next;
  object->next = rf_objects.free;
  rf_objects.free = object;
  rf_objects.in_use--;
}

#endif
