// Failed allocations and thread creations. Targets are linked with --wrap for the allocators, which
// leaves the subject's source, and the sanitizers' own allocators, as they are.
#include <errno.h>

#include "worker/harness/harness.h"
#include "worker/harness/run.h"
#include "worker/sched/observe.h"

static rf_fault allocation_fault;

static void arm(rf_fault *fault, uint32_t nth) {
  __atomic_store_n(&fault->countdown, nth, __ATOMIC_SEQ_CST);
}

void rf_faults_begin(void) {
  allocation_fault = rf_thread_creation_fault = (rf_fault){0};
}

void rf_fail_allocation(uint32_t nth) {
  arm(&allocation_fault, nth);
}

void rf_fail_thread_creation(uint32_t nth) {
  arm(&rf_thread_creation_fault, nth);
}

bool rf_allocation_failed(void) {
  return __atomic_load_n(&allocation_fault.struck, __ATOMIC_SEQ_CST);
}

bool rf_thread_creation_failed(void) {
  return __atomic_load_n(&rf_thread_creation_fault.struck, __ATOMIC_SEQ_CST);
}

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);

static inline bool refused(void) {
  if (__atomic_load_n(&allocation_fault.countdown, __ATOMIC_RELAXED) == 0) return false;
  if (!rf_fault_strikes(&allocation_fault)) return false;
  rf_event("an allocation fails");
  errno = ENOMEM;
  return true;
}

void *__wrap_malloc(size_t size) {
  return refused() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
  return refused() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size) {
  return refused() ? NULL : __real_realloc(memory, size);
}
