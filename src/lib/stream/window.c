#include "lib/stream/window.h"

#include <errno.h>
#include <stdlib.h>

#include "lib/stream/error.h"

typedef struct rf_window_job {
  rf_stage_call call;
  rf_queue_link link;
  rf_result result;
  bool done;
} job;

static job *oldest_done(const rf_window *self) {
  job *oldest = self->jobs.oldest ? RF_OWNER(self->jobs.oldest, job, link) : NULL;
  return oldest && oldest->done ? oldest : NULL;
}

// A terminal stops the stream only when every value before it has left.
static void stop_at_terminal_locked(rf_window *self) RF_REQUIRES(self->stage.lock) {
  job *oldest = oldest_done(self);
  if (!oldest || oldest->result.kind == RF_RESULT_VALUE) return;
  rf_stage_stop_locked(&self->stage, oldest->result.error);
  oldest->result = rf_result_end();
}

static void finish_job(rf_stage_call *call, rf_result result) RF_UNCHECKED {
  rf_window *self = (rf_window *)call->stage;
  job *finished = RF_OWNER(call, job, call);
  finished->result = result;
  finished->done = true;
  if (result.kind != RF_RESULT_VALUE) self->saw_terminal = true;
  stop_at_terminal_locked(self);
}

static void on_fetched(rf_stage_call *call, rf_result result) {
  rf_window *self = (rf_window *)call->stage;
  self->fetching--;
  if (self->function && result.kind == RF_RESULT_VALUE) {
    self->unmapped = RF_OWNER(call, job, call);
    self->unmapped->result = result;
  } else {
    finish_job(call, result);
  }
}

bool rf_window_take(rf_stage *stage, rf_result *value) RF_UNCHECKED {
  rf_window *self = (rf_window *)stage;
  job *oldest = oldest_done(self);
  if (!oldest) return false;
  *value = oldest->result;
  rf_queue_pop(&self->jobs);
  free(oldest);
  stop_at_terminal_locked(self);
  return true;
}

static void map_locked(rf_window *self) RF_REQUIRES(self->stage.lock) {
  job *next = self->unmapped;
  rf_value value = next->result.value;
  self->unmapped = NULL;
  next->result = rf_result_end();
  next->call.answer = finish_job;
  rf_stage_apply_locked(&self->stage, &next->call, self->function, self->context, value);
}

static void fetch_locked(rf_window *self) RF_REQUIRES(self->stage.lock) {
  job *next = malloc(sizeof *next);
  if (!next) {
    rf_stage_stop_locked(&self->stage, rf_error_no_memory());
    return;
  }
  *next = (job){.call = {.stage = &self->stage, .answer = on_fetched}};
  rf_queue_push(&self->jobs, &next->link);
  self->fetching++;
  rf_stage_pull_locked(&self->stage, &next->call, self->source);
}

static bool should_fetch_locked(const rf_window *self) RF_REQUIRES(self->stage.lock) {
  size_t wanted = self->stage.waiting.count;
  if (self->ahead == 0 && self->fetching > 0) return false;
  return self->jobs.count < wanted || self->jobs.count - wanted < self->ahead;
}

bool rf_window_start(rf_stage *stage) RF_UNCHECKED {
  rf_window *self = (rf_window *)stage;
  if (self->saw_terminal) return false;
  if (self->unmapped) {
    map_locked(self);
    return true;
  }
  if (!should_fetch_locked(self)) return false;
  fetch_locked(self);
  return true;
}

// After the stop nothing else touches the jobs, so the walk is safe while the lock is dropped.
// They stay allocated, since an answer may still be on its way to one.
void rf_window_release(rf_stage *stage) RF_UNCHECKED {
  rf_window *self = (rf_window *)stage;
  for (rf_queue_link *link = self->jobs.oldest; link; link = link->newer) {
    rf_stage_discard_locked(stage, RF_OWNER(link, job, link)->result);
  }
  rf_stage_close_source_locked(stage, self->source);
}

void rf_window_destroy(rf_stage *stage) {
  rf_window *self = (rf_window *)stage;
  while (self->jobs.oldest) free(RF_OWNER(rf_queue_pop(&self->jobs), job, link));
}

void *rf_window_new(rf_generator **stream, size_t size, const rf_stage_type *type) {
  rf_window *self = rf_stage_new(size, type);
  if (!self) return NULL;
  self->source = *stream;
  *stream = &self->stage.generator;
  return self;
}

static rf_window *new_plain_window(rf_generator **stream) {
  static const rf_stage_type type = {rf_window_take, rf_window_start, rf_window_release,
                                     rf_window_destroy};
  return rf_window_new(stream, sizeof(rf_window), &type);
}

rf_error *rf_map(rf_generator **stream, rf_map_function *function, void *context) {
  if (!*stream || !function) return rf_error_new(EINVAL, "map needs a stream and a function");
  rf_window *self = new_plain_window(stream);
  if (!self) return rf_error_no_memory();
  self->function = function;
  self->context = context;
  return NULL;
}

rf_error *rf_readahead(rf_generator **stream, size_t limit) {
  if (!*stream) return rf_error_new(EINVAL, "readahead needs a stream");
  if (limit == 0) return rf_error_new(EINVAL, "readahead needs a limit of at least 1");
  rf_window *self = new_plain_window(stream);
  if (!self) return rf_error_no_memory();
  self->ahead = limit;
  return NULL;
}

rf_error *rf_transfer(rf_generator **stream, rf_pool *pool) {
  if (!*stream || !pool) return rf_error_new(EINVAL, "transfer needs a stream and a pool");
  rf_window *self = new_plain_window(stream);
  if (!self) return rf_error_no_memory();
  self->stage.pool = pool;
  return NULL;
}
