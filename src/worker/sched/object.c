#include "worker/sched/object.h"

#include <sys/mman.h>

rf_object *rf_object_buckets[1 << RF_OBJECT_BUCKET_BITS];

static rf_object *spare;
static uint16_t filled[RF_COUNT(rf_object_buckets)];  // the buckets that this run has used
static size_t filled_count;

// Mapped, not allocated, so that the subject's heap and its leak count are left alone.
static void make_spares(void) {
  enum { BATCH = 4096 / sizeof(rf_object) };
  rf_object *batch =
      mmap(NULL, BATCH * sizeof *batch, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (batch == MAP_FAILED) rf_abandon(RF_RUN_UNMODELLED, "the scheduler ran out of memory");
  for (size_t i = 0; i < BATCH; i++) {
    batch[i].next = spare;
    spare = &batch[i];
  }
}

rf_object *rf_object_add(const void *address) {
  rf_object **bucket = rf_object_bucket(address);
  if (*bucket == NULL) filled[filled_count++] = (uint16_t)(bucket - rf_object_buckets);
  rf_object *object = *bucket;
  while (object != NULL && !rf_object_is_idle(object)) object = object->next;
  if (object != NULL) {
    object->address = address;
    return object;
  }
  if (spare == NULL) make_spares();
  object = spare;
  spare = object->next;
  *object = (rf_object){.address = address, .next = *bucket};
  *bucket = object;
  return object;
}

// A mutex's count is of the condition waiters that will want it back, and they still do.
static uint32_t count_relockers(const rf_object *lock) {
  uint32_t count = 0;
  RF_FOR_EACH_ID(id, &rf_sched.live) count += rf_sched.threads[id].relock == lock;
  return count;
}

void rf_object_forget(const void *address) {
  rf_object *lock = rf_object_find(address);
  if (lock == NULL) return;
  lock->owner = NULL;
  lock->extra_holds = 0;
  lock->count = count_relockers(lock);
  RF_FOR_EACH_ID(id, &lock->waiters) {
    uint8_t op = rf_sched.threads[id].op;
    if (op == RF_OP_LOCK || op == RF_OP_BLOCK) rf_set_add(&rf_sched.enabled, id);
  }
}

void rf_objects_reset(void) {
  while (filled_count > 0) {
    rf_object **bucket = &rf_object_buckets[filled[--filled_count]];
    rf_object *last = *bucket;
    while (last->next != NULL) last = last->next;
    last->next = spare;
    spare = *bucket;
    *bucket = NULL;
  }
}

void rf_each_owned_object(void (*visit)(const rf_object *object)) {
  for (size_t i = 0; i < filled_count; i++) {
    for (const rf_object *each = rf_object_buckets[filled[i]]; each != NULL; each = each->next) {
      if (each->owner != NULL) visit(each);
    }
  }
}
