// Our merge, on the load in merge_load.h.
#include <riffle/stream.h>

#include "bench/programs/merge_load.h"

typedef struct source {
  rf_generator generator;
  rf_pool *pool;  // Where it answers, if not at once.
  bool is_outer;
  size_t left;
  rf_task task;
  rf_future *pending;
} source;

static rf_generator *new_source(rf_pool *pool, bool is_outer, size_t count);

static rf_result next_result(source *self) {
  if (self->left == 0) return rf_result_end();
  self->left--;
  if (!self->is_outer) return rf_result_value(self, NULL);
  return rf_result_generator(new_source(self->pool, false, VALUES_PER_SOURCE));
}

static void answer(void *argument) {
  source *self = argument;
  rf_future *future = self->pending;
  rf_future_complete(future, next_result(self));
  rf_future_release(future);
}

static rf_future *pull(rf_generator *generator) {
  source *self = (source *)generator;
  if (self->is_outer || !self->pool) return rf_future_ready(next_result(self));
  rf_future *future = rf_future_new();
  if (!future) return NULL;
  self->pending = rf_future_acquire(future);
  rf_pool_submit(self->pool, &self->task);
  return future;
}

// Only an ended source is closed here, so no task is left to wait for.
static void close_source(rf_generator *generator, void (*closed)(void *), void *argument) {
  free(generator);
  closed(argument);
}

static rf_generator *new_source(rf_pool *pool, bool is_outer, size_t count) {
  static const rf_generator_type type = {pull, close_source};
  source *self = malloc(sizeof *self);
  if (!self) abort();
  *self = (source){{&type}, pool, is_outer, count, {.run = answer, .argument = self}, NULL};
  return &self->generator;
}

static bool read_value(rf_generator *stream) {
  rf_future *future = rf_generator_pull(stream);
  bool is_value = future && rf_future_wait(future)->kind == RF_RESULT_VALUE;
  rf_future_release(future);
  return is_value;
}

static size_t merge(bool on_pool, size_t sources) {
  rf_pool *pool = NULL;
  // With ready sources too, since glibc's locks and malloc are cheaper until a thread has started.
  if (rf_pool_new(POOL_THREADS, &pool)) abort();
  rf_generator *stream = new_source(on_pool ? pool : NULL, true, sources);
  if (rf_merge(&stream, MERGE_LIMIT)) abort();
  size_t values = 0;
  while (read_value(stream)) values++;
  rf_generator_close_and_wait(stream);
  rf_pool_destroy(pool);
  return values;
}

int main(int count, char **words) {
  return time_merge(count, words, merge);
}
