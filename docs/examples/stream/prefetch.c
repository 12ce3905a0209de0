#include "prefetch.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

struct prefetch {
  prefetch_source *read;
  void *context;
  pthread_t thread;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  bool done;
  int error;
  unsigned depth, first, count;
  int values[];
};

// Queues a value and waits for room for the next, or marks that there will be no more.
static void publish(prefetch *self, int result) {
  pthread_mutex_lock(&self->lock);
  if (result > 0) self->values[(self->first + self->count++) % self->depth] = result;
  self->done = result <= 0;
  pthread_cond_broadcast(&self->changed);
  while (self->count == self->depth) pthread_cond_wait(&self->changed, &self->lock);
  pthread_mutex_unlock(&self->lock);
}

static void *fetch(void *argument) {
  prefetch *self = argument;
  int result = 0;
  do {
    result = self->read(self->context);
    publish(self, result);
  } while (result > 0);
  pthread_mutex_lock(&self->lock);
  self->error = result;
  pthread_mutex_unlock(&self->lock);
  return NULL;
}

prefetch *prefetch_start(prefetch_source *read, void *context, unsigned depth) {
  prefetch *self = malloc(sizeof *self + depth * sizeof(int));
  if (self == NULL) return NULL;
  *self = (prefetch){.read = read, .context = context, .depth = depth};
  pthread_mutex_init(&self->lock, NULL);
  pthread_cond_init(&self->changed, NULL);
  if (pthread_create(&self->thread, NULL, fetch, self) == 0) return self;
  free(self);
  return NULL;
}

int prefetch_next(prefetch *self) {
  pthread_mutex_lock(&self->lock);
  while (self->count == 0 && !self->done) pthread_cond_wait(&self->changed, &self->lock);
  int result = self->error;
  if (self->count > 0) {
    result = self->values[self->first];
    self->first = (self->first + 1) % self->depth;
    self->count--;
    pthread_cond_broadcast(&self->changed);
  } else {
    self->error = 0;
  }
  pthread_mutex_unlock(&self->lock);
  return result;
}

void prefetch_free(prefetch *self) {
  pthread_join(self->thread, NULL);
  pthread_cond_destroy(&self->changed);
  pthread_mutex_destroy(&self->lock);
  free(self);
}
