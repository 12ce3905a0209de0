// The collecting consumer. It has one pull in flight, so one thread at a time owns it: no lock.
#include <errno.h>
#include <stdlib.h>

#include "lib/stream/error.h"
#include "lib/stream/future.h"

typedef struct collector {
  rf_values values;  // First, because the collector itself becomes the result.
  size_t capacity;
  rf_generator *stream;
  rf_listener listener;
  rf_error *error;
  rf_future *all;
} collector;

static void drop_values(void *data) {
  rf_values *values = data;
  for (size_t i = 0; i < values->count; i++) {
    rf_result_drop(rf_result_value(values->items[i].data, values->items[i].drop));
  }
  free(values->items);
  free(values);
}

static void on_closed(void *argument) {
  collector *self = argument;
  rf_future *all = self->all;
  rf_error *error = self->error;
  if (error) drop_values(self);
  rf_future_finish(all, error ? rf_result_error(error) : rf_result_value(self, drop_values));
  rf_future_release(all);
}

static void finish(collector *self, rf_error *error) {
  self->error = error;
  rf_generator_close(self->stream, on_closed, self);
}

static bool make_room(collector *self) {
  if (self->values.count < self->capacity) return true;
  size_t capacity = self->capacity ? 2 * self->capacity : 4;
  rf_value *items = realloc(self->values.items, capacity * sizeof *items);
  if (!items) return false;
  self->values.items = items;
  self->capacity = capacity;
  return true;
}

// Takes a finished future. False if that was the last, and `self` may be gone.
static bool keep(collector *self, rf_future *future) {
  rf_result result = rf_future_take(future);
  rf_future_release(future);
  if (result.kind != RF_RESULT_VALUE) {
    finish(self, result.error);
    return false;
  }
  self->values.items[self->values.count++] = result.value;
  return true;
}

static void read_while_ready(collector *self) {
  rf_future *future = NULL;
  do {
    future = make_room(self) ? rf_generator_pull(self->stream) : NULL;
    if (!future) {
      finish(self, rf_error_no_memory());
      return;
    }
  } while (!rf_future_try_listen(future, &self->listener) && keep(self, future));
}

static void on_result(void *argument, rf_future *future) {
  if (keep(argument, future)) read_while_ready(argument);
}

rf_error *rf_collect(rf_generator *stream, rf_future **all) {
  *all = NULL;
  if (!stream) return rf_error_new(EINVAL, "collect needs a stream");
  collector *self = malloc(sizeof *self);
  *all = self ? rf_future_new() : NULL;
  if (!*all) {
    free(self);
    return rf_error_no_memory();
  }
  *self = (collector){.stream = stream,
                      .listener = {.notify = on_result, .argument = self},
                      .all = rf_future_reserve(*all)};
  read_while_ready(self);
  return NULL;
}
