#include "slots.h"

void slots_acquire(slots *self) {
  pthread_mutex_lock(&self->lock);
  if (self->free == 0) pthread_cond_wait(&self->freed, &self->lock);
  self->free--;
  pthread_mutex_unlock(&self->lock);
}

void slots_release(slots *self) {
  pthread_mutex_lock(&self->lock);
  self->free++;
  pthread_cond_signal(&self->freed);
  pthread_mutex_unlock(&self->lock);
}
