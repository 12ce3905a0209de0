// Limits how many threads use something at once. It knows nothing of riffle.
#ifndef SLOTS_H
#define SLOTS_H

#include <pthread.h>

typedef struct {
  pthread_mutex_t lock;
  pthread_cond_t freed;
  int free;
} slots;

#define SLOTS(count) {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, count}

void slots_acquire(slots *self);
void slots_release(slots *self);

#endif
