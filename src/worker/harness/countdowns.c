// The nth allocation or thread creation fails, for a scenario that asks for that.
#include "worker/harness/harness.h"
#include "worker/harness/run.h"

rf_countdown rf_allocation_countdown;

void rf_countdowns_begin(void) {
  rf_allocation_countdown = (rf_countdown){0};
  rf_thread_creation_countdown = (rf_countdown){0};
}

void rf_fail_allocation(uint32_t nth) {
  __atomic_store_n(&rf_allocation_countdown.calls_left, nth, __ATOMIC_SEQ_CST);
}

void rf_fail_thread_creation(uint32_t nth) {
  __atomic_store_n(&rf_thread_creation_countdown.calls_left, nth, __ATOMIC_SEQ_CST);
}

bool rf_allocation_failed(void) {
  return __atomic_load_n(&rf_allocation_countdown.struck, __ATOMIC_SEQ_CST);
}

bool rf_thread_creation_failed(void) {
  return __atomic_load_n(&rf_thread_creation_countdown.struck, __ATOMIC_SEQ_CST);
}
