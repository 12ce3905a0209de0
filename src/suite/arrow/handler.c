// An ArrowAsyncDeviceStreamHandler that makes a producer into a stream subject. Each pull requests
// one task and waits for the oldest. It does nothing that the interface forbids a consumer.
#include <errno.h>
#include <riffle/check_arrow.h>
#include <stdlib.h>
#include <string.h>

#include "base/lock.h"
#include "suite/arrow/abi.h"
#include "suite/arrow/calls.h"
#include "suite/stream/scenario/arena.h"
#include "worker/harness/harness.h"

typedef enum { CANCELS, CANCELS_TWICE, CANCELS_IN_CALLBACK, REFUSES } way_to_stop;

typedef struct batch {
  rf_abi_task task;  // Its `extract_data` is NULL once that has been called.
  int error;         // What that returned.
  int rows;
  struct batch *newer;
} batch;

typedef struct handler {
  rf_abi_handler abi;
  const rf_arrow_producer *subject;
  rf_source *source;
  pthread_t starter;
  rf_run_arena arena;
  struct {
    uint32_t window;  // Tasks requested ahead of the pulls.
    bool requests_in_callback;
    bool extracts_late;  // At the pull, which may be after release.
    way_to_stop stop;
  } plan;

  rf_mutex lock;
  pthread_cond_t changed;
  struct {
    rf_arrow_calls calls;
    rf_abi_producer *producer;  // From on_schema until release.
    batch *oldest;
    batch *newest;
    bool has_terminal;
    bool has_told_terminal;
    rf_item terminal;
    bool is_stopping;
    bool is_released;
  } locked;
} handler;

// ---- Calls on the producer

// A count of 0 cancels.
static void call_producer_locked(handler *self, uint32_t count) RF_REQUIRES(self->lock) {
  rf_abi_producer *producer = self->locked.producer;
  if (!producer || self->locked.calls.has_refused) return;
  rf_arrow_call call = {.kind = count > 0 ? RF_CALL_REQUEST : RF_CALL_CANCEL};
  self->locked.calls.tasks_owed += count;
  rf_arrow_call_begins(&self->locked.calls, &call, true);
  rf_unlock(&self->lock);
  if (count > 0) {
    producer->request(producer, count);
  } else {
    producer->cancel(producer);
  }
  rf_lock(&self->lock);
  rf_arrow_call_ends(&self->locked.calls, &call);
  pthread_cond_broadcast(&self->changed);
}

static void cancel_locked(handler *self) RF_REQUIRES(self->lock) {
  call_producer_locked(self, 0);
}

// on_error may come from inside the call, before its failure is known.
static void extract_locked(handler *self, batch *next) RF_REQUIRES(self->lock) {
  if (!next->task.extract_data) return;
  rf_abi_device_array out = {0};
  self->locked.calls.extractions_in_doubt++;
  rf_unlock(&self->lock);
  next->error = next->task.extract_data(&next->task, &out);
  next->task.extract_data = NULL;
  next->rows = (int)out.array.length;
  if (!next->error && out.array.release) out.array.release(&out.array);
  rf_lock(&self->lock);
  if (!next->error) self->locked.calls.extractions_in_doubt--;
}

// ---- The callbacks

static bool enter(handler *self, rf_arrow_call *call) RF_ACQUIRES(self->lock) {
  rf_lock(&self->lock);
  return rf_arrow_call_begins(&self->locked.calls, call, self->abi.producer != NULL);
}

// The lock is let go once on the way, so that a second callback can be seen to overlap.
static void leave(handler *self, const rf_arrow_call *call) RF_RELEASES(self->lock) {
  pthread_cond_broadcast(&self->changed);
  rf_unlock(&self->lock);
  rf_lock(&self->lock);
  rf_arrow_call_ends(&self->locked.calls, call);
  self->locked.is_released |= call->kind == RF_CALL_RELEASE;
  if (self->locked.is_released) pthread_cond_broadcast(&self->changed);
  rf_unlock(&self->lock);
}

static void end_locked(handler *self, rf_item terminal) RF_REQUIRES(self->lock) {
  if (!self->locked.has_terminal) self->locked.terminal = terminal;
  self->locked.has_terminal = true;
}

static bool must_stop_by_locked(const handler *self, way_to_stop way) RF_REQUIRES(self->lock) {
  return self->locked.is_stopping && self->plan.stop == way;
}

// Requests `count` more, or stops the stream. Gives what the callback returns.
static int go_on_locked(handler *self, uint32_t count, bool refuses) RF_REQUIRES(self->lock) {
  if (refuses) {
    rf_event("the callback returns an error");
    self->locked.calls.has_refused = true;
    return EIO;
  }
  if (must_stop_by_locked(self, CANCELS_IN_CALLBACK)) {
    cancel_locked(self);
  } else if (count > 0) {
    call_producer_locked(self, count);
  }
  return 0;
}

static int on_schema(rf_abi_handler *abi, rf_abi_schema *schema) {
  handler *self = abi->private_data;
  rf_arrow_call call = {.kind = RF_CALL_SCHEMA};
  if (schema->release) schema->release(schema);
  if (enter(self, &call)) self->locked.producer = abi->producer;
  int result = go_on_locked(self, self->plan.window, must_stop_by_locked(self, REFUSES));
  leave(self, &call);
  return result;
}

// A task that is refused is extracted first: only then is it clear who cleans it up.
static int take_task_locked(handler *self, const rf_abi_task *task) RF_REQUIRES(self->lock) {
  batch *next = rf_run_arena_take(&self->arena, sizeof *next);
  bool refuses = must_stop_by_locked(self, REFUSES);
  next->task = *task;
  if (self->locked.calls.tasks_owed > 0) self->locked.calls.tasks_owed--;
  if (refuses || !self->plan.extracts_late) extract_locked(self, next);
  *(self->locked.oldest ? &self->locked.newest->newer : &self->locked.oldest) = next;
  self->locked.newest = next;
  return go_on_locked(self, self->plan.requests_in_callback, refuses);
}

static int on_next_task(rf_abi_handler *abi, rf_abi_task *task, const char *metadata) {
  (void)metadata;
  handler *self = abi->private_data;
  rf_arrow_call call = {.kind = task ? RF_CALL_TASK : RF_CALL_END};
  enter(self, &call);
  int result = task ? take_task_locked(self, task) : 0;
  if (!task) end_locked(self, (rf_item){.kind = RF_ITEM_END});
  leave(self, &call);
  return result;
}

// The number in the first "#ID", or 0.
static int id_in(const char *message) {
  for (const char *mark = message; mark && (mark = strchr(mark, '#')); mark++) {
    int id = (int)strtol(mark + 1, NULL, 10);
    if (id > 0) return id;
  }
  return 0;
}

static void on_error(rf_abi_handler *abi, int code, const char *message, const char *metadata) {
  (void)metadata;
  handler *self = abi->private_data;
  int id = id_in(message);
  rf_arrow_call call = {.kind = id > 0 ? RF_CALL_SOURCE_ERROR : RF_CALL_OWN_ERROR};
  enter(self, &call);
  end_locked(self, (rf_item){.kind = RF_ITEM_ERROR, .id = id > 0 ? id : code});
  leave(self, &call);
}

// The producer may be freed as this returns, so no thread may still be inside it.
static void release(rf_abi_handler *abi) {
  handler *self = abi->private_data;
  rf_arrow_call call = {.kind = RF_CALL_RELEASE};
  enter(self, &call);
  self->locked.producer = NULL;
  while (rf_arrow_producer_is_entered(&self->locked.calls)) rf_wait(&self->changed, &self->lock);
  end_locked(self, (rf_item){.kind = RF_ITEM_END});
  leave(self, &call);
}

// ---- The subject

static handler *current;

static void *start(void *argument) {
  handler *self = argument;
  return self->subject->start(self->source, &self->abi);
}

static void *open_stream(rf_setup *setup) {
  handler *self = current;
  uint32_t ahead = self->subject->max_buffered;
  bool is_unbounded = self->plan.requests_in_callback || ahead >= RF_UNBOUNDED - self->plan.window;
  setup->max_buffered = is_unbounded ? RF_UNBOUNDED : ahead + self->plan.window;
  self->source = setup->source;
  self->starter = rf_spawn(start, self, "producer");
  return self;
}

static void await_schema_locked(handler *self) RF_REQUIRES(self->lock) {
  while (!self->locked.producer && !self->locked.has_terminal) rf_wait(&self->changed, &self->lock);
}

// After a failed extraction, on_error is due in place of the rows. If the end has come already,
// the extraction's own code must do.
static rf_item next_item_locked(handler *self) RF_REQUIRES(self->lock) {
  for (;;) {
    batch *next = self->locked.oldest;
    if (next) extract_locked(self, next);
    if (next && !next->error) {
      self->locked.oldest = next->newer;
      return (rf_item){.kind = RF_ITEM_VALUE, .id = next->rows};
    }
    if (self->locked.has_terminal) break;
    rf_wait(&self->changed, &self->lock);
  }
  rf_item terminal = self->locked.terminal;
  if (self->locked.oldest && terminal.kind == RF_ITEM_END) {
    terminal = (rf_item){.kind = RF_ITEM_ERROR, .id = self->locked.oldest->error};
  }
  if (self->locked.has_told_terminal) terminal = (rf_item){.kind = RF_ITEM_END};
  self->locked.has_told_terminal = true;
  return terminal;
}

static void pull(void *stream, rf_answer *answer, void *argument) {
  handler *self = stream;
  rf_lock(&self->lock);
  await_schema_locked(self);
  if (!self->locked.has_terminal) call_producer_locked(self, 1);
  rf_item item = next_item_locked(self);
  rf_unlock(&self->lock);
  answer(argument, item);
}

// A request draws the callback in which two of the ways stop. After a cancel it must do nothing.
static void stop_locked(handler *self) RF_REQUIRES(self->lock) {
  self->locked.is_stopping = true;
  await_schema_locked(self);
  if (self->locked.has_terminal) return;
  if (self->plan.stop <= CANCELS_TWICE) cancel_locked(self);
  if (self->plan.stop == CANCELS_TWICE) cancel_locked(self);
  if (self->plan.stop != CANCELS) call_producer_locked(self, 1);
}

// A producer may wait for its tasks to be extracted.
static void await_release_locked(handler *self) RF_REQUIRES(self->lock) {
  rf_event("the handler waits to be released");
  while (self->locked.oldest || !self->locked.is_released) {
    batch *left = self->locked.oldest;
    if (left) {
      self->locked.oldest = left->newer;
      extract_locked(self, left);
    } else {
      rf_wait(&self->changed, &self->lock);
    }
  }
}

static void close_stream(void *stream, void (*closed)(void *argument), void *argument) {
  handler *self = stream;
  rf_lock(&self->lock);
  stop_locked(self);
  await_release_locked(self);
  rf_unlock(&self->lock);
  void *producer = NULL;
  pthread_join(self->starter, &producer);
  if (self->subject->finish) self->subject->finish(producer);
  closed(argument);
}

static void check_table(const rf_arrow_producer *producer) {
  const uint32_t traits = RF_TRAIT_READS_AHEAD | RF_TRAIT_FAILS_WITH_REQUESTS |
                          RF_TRAIT_ENDS_WITH_REQUESTS | RF_TRAIT_FAILS_IN_ORDER;
  if (producer->size > sizeof *producer) rf_give_up("The producer was built for a newer riffle.");
  if (producer->size < sizeof *producer) {
    rf_give_up("Set the producer's `size` to sizeof(rf_arrow_producer).");
  }
  if (!producer->start) rf_give_up("The producer has no `start`.");
  if (producer->traits & ~traits) {
    rf_give_up("The producer has a trait that <riffle/check_arrow.h> does not list.");
  }
}

void rf_check_arrow_producer(const rf_arrow_producer *producer) {
  check_table(producer);
  handler self = {.abi = {on_schema, on_next_task, on_error, release, NULL, &self},
                  .subject = producer,
                  .lock = RF_MUTEX_INIT,
                  .changed = PTHREAD_COND_INITIALIZER};
  self.plan.window = rf_draw(3, "handler.window");
  self.plan.requests_in_callback = rf_draw_rare(3, 1, "handler.requests-in-callback");
  self.plan.extracts_late = rf_draw(1, "handler.extracts-late");
  self.plan.stop = (way_to_stop)rf_draw(REFUSES, "handler.stops-by");
  current = &self;
  rf_check_stream(&(rf_subject){.size = sizeof(rf_subject),
                                .name = producer->name,
                                .traits = producer->traits | RF_TRAIT_WAITS_IN_ANSWERS,
                                .open = open_stream,
                                .request = pull,
                                .close = close_stream});
  current = NULL;
  pthread_cond_destroy(&self.changed);
  rf_mutex_destroy(&self.lock);
  rf_run_arena_free(&self.arena);
}
