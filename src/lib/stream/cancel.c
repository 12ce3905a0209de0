// A window that also listens to a signal. The listener counts as a cleanup: close waits for it.
#include <errno.h>

#include "lib/stream/error.h"
#include "lib/stream/window.h"

typedef struct cancel {
  rf_window window;
  rf_future *signal;
  rf_listener listener;
} cancel;

static void on_signal(void *argument, rf_future *signal) {
  rf_stage *stage = argument;
  rf_error *reason = rf_future_peek(signal)->error;
  rf_lock(&stage->lock);
  stage->cleanups--;
  rf_stage_stop_locked(stage, reason ? rf_error_acquire(reason) : rf_error_cancelled());
  rf_stage_advance_and_unlock(stage);
}

static void release_signal_and_source(rf_stage *stage) RF_REQUIRES(stage->lock) {
  cancel *self = (cancel *)stage;
  if (rf_future_unlisten(self->signal, &self->listener)) stage->cleanups--;
  rf_window_release(stage);
}

static void destroy(rf_stage *stage) {
  rf_future_release(((cancel *)stage)->signal);
  rf_window_destroy(stage);
}

rf_error *rf_cancel(rf_generator **stream, rf_future *signal) {
  static const rf_stage_type type = {rf_window_take, rf_window_start, release_signal_and_source,
                                     destroy};
  if (!*stream || !signal) return rf_error_new(EINVAL, "cancel needs a stream and a signal");
  cancel *self = rf_window_new(stream, sizeof *self, &type);
  if (!self) return rf_error_no_memory();
  self->signal = rf_future_acquire(signal);
  self->listener = (rf_listener){.notify = on_signal, .argument = &self->window.stage};
  self->window.stage.cleanups++;
  rf_future_listen(signal, &self->listener);
  return NULL;
}
