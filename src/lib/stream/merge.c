// Merge, sequenced merge and concat. Each open inner source has a slot, which goes round:
// due -> pulled -> holding a value -> ready -> due, until its source ends.
#include <errno.h>
#include <stdlib.h>

#include "lib/stream/error.h"
#include "lib/stream/generator.h"
#include "lib/stream/stage.h"

typedef struct slot {
  rf_stage_call call;
  rf_queue_link open_link;
  rf_queue_link turn_link;  // In `due` or `ready`.
  rf_generator *source;
  rf_result held;  // A value, or else the end.
  bool ended;
} slot;

typedef struct merge {
  rf_stage stage;
  size_t limit;
  bool sequenced;
  rf_generator *outer;
  rf_stage_call outer_call;
  bool outer_pending;
  bool outer_ended;
  slot *spare;     // Allocated before the outer source is pulled, so its answer has a place.
  rf_queue open;   // Every slot, in the outer source's order.
  rf_queue due;    // Slots whose source is to be pulled, or closed if it has ended.
  rf_queue ready;  // Slots whose value may be delivered.
} merge;

static void on_inner_answer(rf_stage_call *call, rf_result result) RF_UNCHECKED {
  merge *self = (merge *)call->stage;
  slot *inner = RF_OWNER(call, slot, call);
  if (result.kind == RF_RESULT_ERROR) {
    rf_stage_stop_locked(&self->stage, result.error);
  } else if (result.kind == RF_RESULT_END) {
    inner->ended = true;
    rf_queue_push(&self->due, &inner->turn_link);
  } else {
    inner->held = result;
    bool has_turn = !self->sequenced || self->open.oldest == &inner->open_link;
    if (has_turn) rf_queue_push(&self->ready, &inner->turn_link);
  }
}

static void stop_if_exhausted_locked(merge *self) RF_REQUIRES(self->stage.lock) {
  if (self->outer_ended && !self->open.oldest) rf_stage_stop_locked(&self->stage, NULL);
}

static void open_slot_locked(merge *self, rf_result result) RF_REQUIRES(self->stage.lock) {
  slot *inner = self->spare;
  self->spare = NULL;
  *inner = (slot){.call = {.stage = &self->stage, .answer = on_inner_answer},
                  .source = rf_value_generator(result.value)};
  rf_queue_push(&self->open, &inner->open_link);
  if (inner->source) {
    rf_queue_push(&self->due, &inner->turn_link);
  } else {
    inner->held = result;
    rf_stage_stop_locked(&self->stage, rf_error_new(EINVAL, "merge needs a stream of generators"));
  }
}

static void on_outer_answer(rf_stage_call *call, rf_result result) RF_UNCHECKED {
  merge *self = (merge *)call->stage;
  self->outer_pending = false;
  if (result.kind == RF_RESULT_ERROR) {
    rf_stage_stop_locked(&self->stage, result.error);
  } else if (result.kind == RF_RESULT_END) {
    self->outer_ended = true;
    stop_if_exhausted_locked(self);
  } else {
    open_slot_locked(self, result);
  }
}

// In a sequenced merge, the next source may have been holding its first value all along.
static void pass_turn_locked(merge *self) RF_REQUIRES(self->stage.lock) {
  if (!self->open.oldest) return;
  slot *next = RF_OWNER(self->open.oldest, slot, open_link);
  if (next->held.kind == RF_RESULT_VALUE) rf_queue_push(&self->ready, &next->turn_link);
}

static bool take_value(rf_stage *stage, rf_result *value) {
  merge *self = (merge *)stage;
  if (!self->ready.oldest) return false;
  slot *inner = RF_OWNER(rf_queue_pop(&self->ready), slot, turn_link);
  *value = inner->held;
  inner->held = rf_result_end();
  rf_queue_push(&self->due, &inner->turn_link);
  return true;
}

static void close_slot_locked(merge *self, slot *inner) RF_REQUIRES(self->stage.lock) {
  rf_generator *source = inner->source;
  bool had_turn = self->sequenced && self->open.oldest == &inner->open_link;
  rf_queue_remove(&self->open, &inner->open_link);
  free(inner);
  if (had_turn) pass_turn_locked(self);
  stop_if_exhausted_locked(self);
  rf_stage_close_source_locked(&self->stage, source);
}

// A source that is still closing counts against the limit.
static bool has_room_locked(const merge *self) RF_REQUIRES(self->stage.lock) {
  return self->open.count + self->stage.cleanups < self->limit;
}

static void pull_outer_locked(merge *self) RF_REQUIRES(self->stage.lock) {
  if (!self->spare) self->spare = malloc(sizeof *self->spare);
  if (!self->spare) {
    rf_stage_stop_locked(&self->stage, rf_error_no_memory());
    return;
  }
  self->outer_pending = true;
  rf_stage_pull_locked(&self->stage, &self->outer_call, self->outer);
}

static void serve_slot_locked(merge *self, slot *inner) RF_REQUIRES(self->stage.lock) {
  if (inner->ended) {
    close_slot_locked(self, inner);
  } else {
    rf_stage_pull_locked(&self->stage, &inner->call, inner->source);
  }
}

static bool start_work(rf_stage *stage) RF_UNCHECKED {
  merge *self = (merge *)stage;
  if (self->due.oldest) {
    serve_slot_locked(self, RF_OWNER(rf_queue_pop(&self->due), slot, turn_link));
    return true;
  }
  if (self->outer_pending || self->outer_ended || !has_room_locked(self)) return false;
  pull_outer_locked(self);
  return true;
}

// After the stop nothing else touches the slots, so the walk is safe while the lock is dropped.
static void release_sources(rf_stage *stage) RF_REQUIRES(stage->lock) {
  merge *self = (merge *)stage;
  for (rf_queue_link *link = self->open.oldest; link; link = link->newer) {
    slot *inner = RF_OWNER(link, slot, open_link);
    rf_stage_discard_locked(stage, inner->held);
    if (inner->source) rf_stage_close_source_locked(stage, inner->source);
  }
  rf_stage_close_source_locked(stage, self->outer);
}

static void free_slots(rf_stage *stage) {
  merge *self = (merge *)stage;
  while (self->open.oldest) free(RF_OWNER(rf_queue_pop(&self->open), slot, open_link));
  free(self->spare);
}

static rf_error *new_merge(rf_generator **stream, size_t limit, bool sequenced) {
  static const rf_stage_type type = {take_value, start_work, release_sources, free_slots};
  if (!*stream) return rf_error_new(EINVAL, "merge needs a stream");
  if (limit == 0) return rf_error_new(EINVAL, "merge needs a limit of at least 1");
  merge *self = rf_stage_new(sizeof *self, &type);
  if (!self) return rf_error_no_memory();
  self->limit = limit;
  self->sequenced = sequenced;
  self->outer = *stream;
  self->outer_call = (rf_stage_call){.stage = &self->stage, .answer = on_outer_answer};
  *stream = &self->stage.generator;
  return NULL;
}

rf_error *rf_merge(rf_generator **stream, size_t limit) {
  return new_merge(stream, limit, false);
}

rf_error *rf_sequenced_merge(rf_generator **stream, size_t limit) {
  return new_merge(stream, limit, true);
}

rf_error *rf_concat(rf_generator **stream) {
  return new_merge(stream, 1, false);
}
