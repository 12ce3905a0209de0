// The sources' side of a stage: calls, their answers, and closing and dropping.
#include "lib/stream/error.h"
#include "lib/stream/generator.h"
#include "lib/stream/stage.h"

static rf_result consume(rf_future *future) {
  if (!future) return rf_result_error(rf_error_no_memory());
  rf_result result = rf_future_take(future);
  rf_future_release(future);
  return result;
}

static void receive_locked(rf_stage *stage, rf_stage_call *call, rf_result result)
    RF_REQUIRES(stage->lock) {
  stage->calls--;
  if (stage->stopped) {
    rf_stage_discard_locked(stage, result);
  } else {
    call->answer(call, result);
  }
}

static void on_answer(void *argument, rf_future *future) {
  rf_stage_call *call = argument;
  rf_stage *stage = call->stage;
  rf_result result = consume(future);
  rf_lock(&stage->lock);
  receive_locked(stage, call, result);
  rf_stage_advance_and_unlock(stage);
}

static void await_and_lock(rf_stage *stage, rf_stage_call *call, rf_future *future)
    RF_ACQUIRES(stage->lock) {
  call->listener = (rf_listener){.notify = on_answer, .argument = call};
  if (future && rf_future_try_listen(future, &call->listener)) {
    rf_lock(&stage->lock);
    return;
  }
  rf_result result = consume(future);
  rf_lock(&stage->lock);
  receive_locked(stage, call, result);
}

void rf_stage_pull_locked(rf_stage *stage, rf_stage_call *call, rf_generator *source) {
  stage->calls++;
  rf_unlock(&stage->lock);
  await_and_lock(stage, call, rf_generator_pull(source));
}

void rf_stage_apply_locked(rf_stage *stage, rf_stage_call *call, rf_map_function *function,
                           void *context, rf_value value) {
  stage->calls++;
  rf_unlock(&stage->lock);
  await_and_lock(stage, call, function(context, value));
}

static void on_source_closed(void *argument) {
  rf_stage *stage = argument;
  rf_lock(&stage->lock);
  stage->cleanups--;
  rf_stage_advance_and_unlock(stage);
}

// The second count is this call's own: unless it is the driver, nothing else keeps the stage alive.
void rf_stage_close_source_locked(rf_stage *stage, rf_generator *source) {
  stage->cleanups += 2;
  rf_unlock(&stage->lock);
  rf_generator_close(source, on_source_closed, stage);
  rf_lock(&stage->lock);
  stage->cleanups--;
}

static void drop_value_locked(rf_stage *stage, rf_value value) RF_REQUIRES(stage->lock) {
  stage->cleanups++;
  rf_unlock(&stage->lock);
  value.drop(value.data);
  rf_lock(&stage->lock);
  stage->cleanups--;
}

void rf_stage_discard_locked(rf_stage *stage, rf_result result) {
  rf_error_release(result.error);
  rf_generator *source = rf_value_generator(result.value);
  if (source) {
    rf_stage_close_source_locked(stage, source);
  } else if (result.value.drop) {
    drop_value_locked(stage, result.value);
  }
}
