#include "suite/stream/adapters/pool_watch.h"

#include "worker/harness/harness.h"

void rf_pool_watch_expect(const rf_pool_watch *watch, const char *what) {
  rf_observe_begin();
  if (watch->source && !(watch->knows_thread && pthread_equal(watch->thread, pthread_self()))) {
    rf_fail("assertion", "%s on a thread that is not the pool's.", what);
  }
  rf_observe_end();
}

static void note_thread(void *argument) {
  rf_pool_watch *watch = argument;
  rf_observe_begin();
  watch->thread = pthread_self();
  watch->knows_thread = true;
  rf_observe_end();
}

static rf_future *pull_source(rf_generator *generator) {
  const rf_pool_watch *watch = (rf_pool_watch *)generator;
  rf_pool_watch_expect(watch, "The source was pulled");
  return rf_generator_pull(watch->source);
}

static void close_source(rf_generator *generator, void (*closed)(void *argument), void *argument) {
  rf_generator_close(((rf_pool_watch *)generator)->source, closed, argument);
}

void rf_pool_watch_start(rf_pool_watch *watch, rf_pool *pool, rf_generator **source) {
  static const rf_generator_type type = {pull_source, close_source};
  *watch = (rf_pool_watch){.generator = {&type},
                           .source = *source,
                           .first_task = {.run = note_thread, .argument = watch}};
  *source = &watch->generator;
  rf_pool_submit(pool, &watch->first_task);
}
