// Failed allocations and thread creations. Targets are linked with --wrap for the allocators, which
// leaves the subject's source, and the sanitizers' own allocators, as they are.
#include <errno.h>

#include "worker/harness/harness.h"
#include "worker/harness/heap.h"
#include "worker/harness/run.h"

static rf_countdown allocation_countdown;

void rf_failed_calls_begin(void) {
  allocation_countdown = rf_thread_creation_countdown = (rf_countdown){0};
  rf_heap_count(false);
}

void rf_fail_allocation(uint32_t nth) {
  __atomic_store_n(&allocation_countdown.calls_left, nth, __ATOMIC_SEQ_CST);
}

void rf_fail_thread_creation(uint32_t nth) {
  __atomic_store_n(&rf_thread_creation_countdown.calls_left, nth, __ATOMIC_SEQ_CST);
}

bool rf_allocation_failed(void) {
  return __atomic_load_n(&allocation_countdown.struck, __ATOMIC_SEQ_CST);
}

bool rf_thread_creation_failed(void) {
  return __atomic_load_n(&rf_thread_creation_countdown.struck, __ATOMIC_SEQ_CST);
}

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void __real_free(void *memory);
void __wrap_free(void *memory);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);

static inline bool refused(void) {
  if (__atomic_load_n(&allocation_countdown.calls_left, __ATOMIC_RELAXED) == 0) return false;
  if (!rf_count_down(&allocation_countdown)) return false;
  rf_event("an allocation fails");
  errno = ENOMEM;
  return true;
}

void *__wrap_malloc(size_t size) {
  return refused() ? NULL : rf_heap_add(__real_malloc(size), size);
}

void *__wrap_calloc(size_t count, size_t size) {
  return refused() ? NULL : rf_heap_add(__real_calloc(count, size), count * size);
}

void *__wrap_realloc(void *memory, size_t size) {
  if (refused()) return NULL;
  size_t old_size = rf_heap_remove(memory);
  void *moved = rf_heap_add(__real_realloc(memory, size), size);
  if (moved == NULL && size > 0) rf_heap_add(memory, old_size);
  return moved;
}

void __wrap_free(void *memory) {
  rf_heap_remove(memory);
  __real_free(memory);
}
