// A source of ready values. It is a stage, so that it too takes pulls from any thread and its
// close waits for the generators among its values.
#include <errno.h>
#include <stdint.h>

#include "lib/stream/error.h"
#include "lib/stream/stage.h"

typedef struct generate {
  rf_stage stage;
  size_t next;
  size_t count;
  rf_value values[];
} generate;

static rf_result move_next(generate *self) {
  rf_value value = self->values[self->next++];
  return rf_result_value(value.data, value.drop);
}

static bool take_value(rf_stage *stage, rf_result *value) RF_REQUIRES(stage->lock) {
  generate *self = (generate *)stage;
  *value = move_next(self);
  if (self->next == self->count) rf_stage_stop_locked(stage, NULL);
  return true;
}

static bool start_nothing(rf_stage *stage) {
  (void)stage;
  return false;
}

static void discard_the_rest(rf_stage *stage) RF_REQUIRES(stage->lock) {
  generate *self = (generate *)stage;
  while (self->next < self->count) rf_stage_discard_locked(stage, move_next(self));
}

static void free_nothing(rf_stage *stage) {
  (void)stage;
}

rf_error *rf_generate(const rf_value *values, size_t count, rf_generator **stream) {
  static const rf_stage_type type = {take_value, start_nothing, discard_the_rest, free_nothing};
  if (!values && count > 0) return rf_error_new(EINVAL, "generate needs its values");
  if (count > (SIZE_MAX - sizeof(generate)) / sizeof *values) return rf_error_no_memory();
  generate *self = rf_stage_new(sizeof *self + count * sizeof *values, &type);
  if (!self) return rf_error_no_memory();
  for (size_t i = 0; i < count; i++) self->values[i] = values[i];
  self->count = count;
  self->stage.stopped = count == 0;
  *stream = &self->stage.generator;
  return NULL;
}
