// What the C library keeps inside its objects. A release may move any of it, so each place is
// learnt from the library that is loaded, by making objects that differ in just that.
#ifndef RIFFLE_WORKER_SCHED_MODEL_LAYOUT_H
#define RIFFLE_WORKER_SCHED_MODEL_LAYOUT_H

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>

// An object has the trait if the bits `mask` of its word `index` are `value`.
typedef struct {
  uint32_t index, mask, value;
} rf_trait;

typedef struct {
  rf_trait recursive, error_checking, robust, destroyed;  // of a mutex
  uint32_t kind_index;       // the word of a mutex that is 0 only if it has none of those
  rf_trait monotonic;        // of a condition variable
  rf_trait prefers_writers;  // of a read-write lock
  rf_trait process_shared;   // of a semaphore
  uint32_t parties_index;    // the word of a barrier that has their number
  // A byte that the library clears when it sets a lock up, and leaves alone from then on.
  uint32_t spare_mutex_byte, spare_rwlock_byte;
} rf_libc_layout;

extern __attribute__((visibility("hidden"))) rf_libc_layout rf_layout;

// It is called as the code is loaded, and may be called sooner.
void rf_learn_layout(void);

static inline uint32_t rf_word_of(const void *object, uint32_t index) {
  typedef uint32_t __attribute__((may_alias)) any_word;
  return ((const any_word *)object)[index];
}

static inline bool rf_has_trait(const void *object, const rf_trait *trait) {
  return (rf_word_of(object, trait->index) & trait->mask) == trait->value;
}

#endif
