#include "sched/object.h"

#include <sys/mman.h>

rf_object_table rf_objects;

// Mapped, not allocated, so that the subject's heap and its leak count are left alone.
void rf_objects_grow(void) {
  enum { BATCH = 4096 / sizeof(rf_object) };
  rf_object *batch =
      mmap(NULL, BATCH * sizeof *batch, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (batch == MAP_FAILED) rf_abandon(RF_RUN_UNMODELLED, "the scheduler ran out of memory");
  for (size_t i = 0; i < BATCH; i++) {
    batch[i].next = rf_objects.free;
    rf_objects.free = &batch[i];
  }
}

void rf_objects_reset(void) {
  for (size_t i = 0; i < RF_COUNT(rf_objects.buckets) && rf_objects.in_use > 0; i++) {
    while (rf_objects.buckets[i] != NULL) {
      rf_object *object = rf_objects.buckets[i];
      object->owner = NULL;
      object->count = 0;
      object->waiters = (rf_thread_set){0};
      rf_object_put(object);
    }
  }
}
