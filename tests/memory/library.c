// For handoffs.c, and built with no hooks. Optimised, most of these make no trace at all.
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

void library_raise(atomic_int *flag) {
  atomic_store_explicit(flag, 1, memory_order_release);
}

bool library_is_raised(atomic_int *flag) {
  return atomic_load_explicit(flag, memory_order_acquire) != 0;
}

void library_call_if_raised(atomic_int *flag, void (*callback)(void)) {
  if (atomic_load_explicit(flag, memory_order_acquire)) callback();
}

void library_call_twice(atomic_int *flag, void (*first)(void), void (*if_raised)(void)) {
  first();
  if (atomic_load_explicit(flag, memory_order_acquire)) if_raised();
}

void library_lock(atomic_int *lock) {
  while (atomic_exchange_explicit(lock, 1, memory_order_acquire) != 0) sched_yield();
}

void library_unlock(atomic_int *lock) {
  atomic_store_explicit(lock, 0, memory_order_release);
}
