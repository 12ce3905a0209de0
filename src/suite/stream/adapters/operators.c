// Each operator alone. None needs a trait that excuses it from a rule.
#include <errno.h>
#include <stdlib.h>

#include "suite/stream/adapters/bridge.h"
#include "suite/stream/adapters/pool_watch.h"
#include "suite/stream/adapters/subjects.h"
#include "worker/harness/harness.h"

typedef struct stream {
  rf_generator *generator;
  rf_pool *pool;
  rf_future *signal;
  pthread_t signaller;
  rf_pool_watch watch;
} stream;

typedef struct handle {
  const stream *from;
  rf_future *future;
  rf_listener listener;
  rf_answer *answer;
  void *argument;
} handle;

static void *pull(void *opened) {
  handle *pulled = rf_bridge_allocate(sizeof *pulled);
  pulled->from = opened;
  while (!pulled->future) pulled->future = rf_generator_pull(pulled->from->generator);
  return pulled;
}

static void on_completed(void *argument, rf_future *future) {
  const handle *pulled = argument;
  pulled->answer(pulled->argument, rf_bridge_item(rf_future_peek(future)));
}

static void listen(void *future, rf_answer *answer, void *argument) {
  handle *pulled = future;
  pulled->answer = answer;
  pulled->argument = argument;
  pulled->listener = (rf_listener){.notify = on_completed, .argument = pulled};
  rf_future_listen(pulled->future, &pulled->listener);
}

static bool peek(void *future, rf_item *item) {
  const rf_result *result = rf_future_peek(((handle *)future)->future);
  if (result) *item = rf_bridge_item(result);
  return result != NULL;
}

static void release(void *future) {
  rf_future_release(((handle *)future)->future);
  free(future);
}

static void close_stream(void *opened, void (*closed)(void *argument), void *argument) {
  rf_generator_close(((stream *)opened)->generator, closed, argument);
}

static void destroy(void *opened) {
  stream *self = opened;
  rf_pool_destroy(self->pool);
  rf_future_release(self->signal);
  free(self);
}

static stream *begin(const rf_setup *setup) {
  stream *self = rf_bridge_allocate(sizeof *self);
  self->generator = rf_bridge_source(setup->source);
  return self;
}

static void *finish(stream *self, rf_error *error) {
  if (!error) return self;
  rf_error_release(error);
  rf_generator_close_and_wait(self->generator);
  destroy(self);
  return NULL;
}

static rf_subject describe(const char *name, void *(*open)(rf_setup *), uint32_t max_limit,
                           uint32_t traits) {
  return (rf_subject){.size = sizeof(rf_subject),
                      .name = name,
                      .traits = traits | RF_TRAIT_CLOSES_SOURCES | RF_TRAIT_DROPS_VALUES |
                                RF_TRAIT_PULLS_IN_FLIGHT | RF_TRAIT_PULLS_FROM_CALLBACKS |
                                RF_TRAIT_CONCURRENT_PULLS | RF_TRAIT_SURVIVES_NO_MEMORY |
                                RF_TRAIT_FAILS_AT_CLOSE | RF_TRAIT_CLOSES_FROM_CALLBACKS,
                      .max_limit = max_limit,
                      .open = open,
                      .pull = pull,
                      .listen = listen,
                      .peek = peek,
                      .release = release,
                      .close = close_stream,
                      .destroy = destroy};
}

enum {
  MERGES = RF_TRAIT_FLATTENS | RF_TRAIT_FILLS_SLOTS,
  MERGES_IN_ORDER = MERGES | RF_TRAIT_KEEPS_SOURCE_ORDER,
};

static void *open_merge(rf_setup *setup) {
  stream *self = begin(setup);
  return finish(self, rf_merge(&self->generator, setup->limit));
}

rf_subject rf_merge_subject(void) {
  return describe("merge", open_merge, 4, MERGES);
}

static void *open_concat(rf_setup *setup) {
  stream *self = begin(setup);
  return finish(self, rf_concat(&self->generator));
}

rf_subject rf_concat_subject(void) {
  return describe("concat", open_concat, 1, MERGES_IN_ORDER);
}

static void *open_sequenced_merge(rf_setup *setup) {
  stream *self = begin(setup);
  return finish(self, rf_sequenced_merge(&self->generator, setup->limit));
}

rf_subject rf_sequenced_merge_subject(void) {
  return describe("sequenced-merge", open_sequenced_merge, 4, MERGES_IN_ORDER);
}

static void *open_map(rf_setup *setup) {
  stream *self = begin(setup);
  setup->max_buffered = 0;
  return finish(self, rf_map(&self->generator, rf_bridge_map, NULL));
}

rf_subject rf_map_subject(void) {
  return describe("map", open_map, 1, RF_TRAIT_MAPS | RF_TRAIT_FAILS_IN_ORDER);
}

static void *open_readahead(rf_setup *setup) {
  stream *self = begin(setup);
  return finish(self, rf_readahead(&self->generator, setup->limit));
}

rf_subject rf_readahead_subject(void) {
  return describe("readahead", open_readahead, 4,
                  RF_TRAIT_READS_AHEAD | RF_TRAIT_FILLS_SLOTS | RF_TRAIT_FAILS_IN_ORDER);
}

static void *open_transfer(rf_setup *setup) {
  stream *self = begin(setup);
  setup->max_buffered = 0;
  rf_error *error = rf_pool_new(setup->limit, &self->pool);
  if (!error && setup->limit == 1) rf_pool_watch_start(&self->watch, self->pool, &self->generator);
  return finish(self, error ? error : rf_transfer(&self->generator, self->pool));
}

static void on_completed_on_pool(void *argument, rf_future *future) {
  rf_pool_watch_expect(&((handle *)argument)->from->watch, "A callback ran");
  on_completed(argument, future);
}

// Only a listener that was in time is promised the pool.
static void listen_on_pool(void *future, rf_answer *answer, void *argument) {
  handle *pulled = future;
  pulled->answer = answer;
  pulled->argument = argument;
  pulled->listener = (rf_listener){.notify = on_completed_on_pool, .argument = pulled};
  if (!rf_future_try_listen(pulled->future, &pulled->listener))
    on_completed(pulled, pulled->future);
}

rf_subject rf_transfer_subject(void) {
  rf_subject subject =
      describe("transfer", open_transfer, 3, RF_TRAIT_SURVIVES_NO_THREAD | RF_TRAIT_FAILS_IN_ORDER);
  subject.listen = listen_on_pool;
  return subject;
}

static void *open_cancel(rf_setup *setup) {
  stream *self = begin(setup);
  setup->max_buffered = 0;
  while (!self->signal) self->signal = rf_future_new();
  return finish(self, rf_cancel(&self->generator, self->signal));
}

static void cancel(void *opened) {
  rf_future_complete(((stream *)opened)->signal, rf_result_end());
}

rf_subject rf_plain_cancel_subject(void) {
  rf_subject subject = describe("cancel", open_cancel, 1, RF_TRAIT_FAILS_IN_ORDER);
  subject.cancel = cancel;
  return subject;
}

static void cancel_with_reason(void *opened) {
  rf_future_complete(((stream *)opened)->signal, rf_result_error(rf_error_new(ECANCELED, "told")));
}

static void (*send_signal)(void *opened);

static void *run_signaller(void *opened) {
  send_signal(opened);
  return NULL;
}

// The consumer cancels only before it closes, but a signal may come at any time.
static void close_while_signalled(void *opened, void (*closed)(void *argument), void *argument) {
  ((stream *)opened)->signaller = rf_spawn(run_signaller, opened, "signaller");
  close_stream(opened, closed, argument);
}

static void join_and_destroy(void *opened) {
  pthread_join(((stream *)opened)->signaller, NULL);
  destroy(opened);
}

rf_subject rf_cancel_subject(void) {
  rf_subject subject = rf_plain_cancel_subject();
  if (rf_draw_rare(2, 1, "signal.has-reason")) subject.cancel = cancel_with_reason;
  send_signal = subject.cancel;
  if (rf_draw_rare(2, 1, "signal.races-close")) {
    subject.close = close_while_signalled;
    subject.destroy = join_and_destroy;
  }
  return subject;
}
