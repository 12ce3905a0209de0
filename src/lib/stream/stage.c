// The consumer's side of a stage: pulls, terminals, the driver and close.
#include "lib/stream/stage.h"

#include <stdlib.h>

#include "lib/stream/error.h"
#include "lib/stream/future.h"
#include "lib/stream/generator.h"
#include "lib/stream/misuse.h"

void rf_stage_stop_locked(rf_stage *stage, rf_error *error) {
  if (stage->stopped) {
    rf_error_release(error);
    return;
  }
  stage->stopped = true;
  stage->error = error;
}

static bool take_result_locked(rf_stage *stage, rf_result *result) RF_REQUIRES(stage->lock) {
  if (!stage->stopped) return stage->type->take(stage, result);
  if (stage->calls > 0) return false;
  *result = stage->error ? rf_result_error(stage->error) : rf_result_end();
  stage->error = NULL;
  return true;
}

static void settle_locked(rf_stage *stage) RF_REQUIRES(stage->lock) {
  rf_result result;
  while (stage->waiting.oldest && take_result_locked(stage, &result)) {
    rf_future *future = RF_OWNER(rf_queue_pop(&stage->waiting), rf_future, link);
    rf_future_settle(future, result);
    rf_queue_push(&stage->settled, &future->link);
  }
}

static void notify_oldest_locked(rf_stage *stage) RF_REQUIRES(stage->lock) {
  rf_future *future = RF_OWNER(rf_queue_pop(&stage->settled), rf_future, link);
  rf_unlock(&stage->lock);
  rf_future_notify(future);
  rf_future_release(future);
  rf_lock(&stage->lock);
}

// Makes one call out, or returns false if none is due.
static bool step_locked(rf_stage *stage) RF_REQUIRES(stage->lock) {
  if (stage->settled.oldest) {
    notify_oldest_locked(stage);
    return true;
  }
  if (!stage->stopped) return stage->started && stage->type->start(stage);
  if (stage->released) return false;
  stage->released = true;
  stage->type->release(stage);
  return true;
}

static void finish_close(rf_stage *stage) {
  void (*closed)(void *argument) = stage->closed;
  void *argument = stage->closed_argument;
  stage->type->destroy(stage);
  rf_error_release(stage->error);
  rf_mutex_destroy(&stage->lock);
  free(stage);
  closed(argument);
}

static void drive_and_unlock(rf_stage *stage) RF_RELEASES(stage->lock) {
  stage->has_driver = true;
  stage->driver = pthread_self();
  while (step_locked(stage)) settle_locked(stage);
  stage->driving = stage->has_driver = false;
  bool is_over = stage->closed && stage->calls == 0 && stage->cleanups == 0;
  rf_unlock(&stage->lock);
  if (is_over) finish_close(stage);
}

static void drive_on_pool(void *argument) {
  rf_stage *stage = argument;
  rf_lock(&stage->lock);
  drive_and_unlock(stage);
}

void rf_stage_advance_and_unlock(rf_stage *stage) {
  settle_locked(stage);
  if (stage->driving) {
    rf_unlock(&stage->lock);
    return;
  }
  stage->driving = true;
  if (stage->pool) {
    rf_unlock(&stage->lock);
    rf_pool_submit(stage->pool, &stage->task);
    return;
  }
  drive_and_unlock(stage);
}

static rf_future *pull_stage(rf_generator *generator) {
  rf_stage *stage = (rf_stage *)generator;
  rf_future *future = rf_future_new();
  if (!future) return NULL;
  rf_future_reserve(future);  // The stage keeps it until the callbacks have run.
  rf_lock(&stage->lock);
  stage->started = true;
  rf_queue_push(&stage->waiting, &future->link);
  rf_stage_advance_and_unlock(stage);
  return future;
}

static void close_stage(rf_generator *generator, void (*closed)(void *argument), void *argument) {
  rf_stage *stage = (rf_stage *)generator;
  rf_lock(&stage->lock);
  bool is_driver = stage->has_driver && pthread_equal(stage->driver, pthread_self());
  rf_require(!stage->closed, "a stream was closed twice");
  rf_require(!is_driver || !rf_close_is_awaited(closed),
             "rf_generator_close_and_wait was called from the stream's own callback, and would "
             "wait for itself; call rf_generator_close there");
  stage->closed = closed;
  stage->closed_argument = argument;
  rf_stage_stop_locked(stage, rf_error_closed());
  rf_stage_advance_and_unlock(stage);
}

void *rf_stage_new(size_t size, const rf_stage_type *type) {
  static const rf_generator_type generator_type = {pull_stage, close_stage};
  rf_stage *stage = calloc(1, size);
  if (!stage) return NULL;
  stage->generator.type = &generator_type;
  stage->type = type;
  stage->task = (rf_task){.run = drive_on_pool, .argument = stage};
  rf_mutex_init(&stage->lock);
  return stage;
}
