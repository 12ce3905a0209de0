#include "lib/stream/generator.h"

#include <errno.h>

#include "base/lock.h"

rf_future *rf_generator_pull(rf_generator *generator) {
  return generator->type->pull(generator);
}

static void ignore(void *argument) {
  (void)argument;
}

void rf_generator_close(rf_generator *generator, void (*closed)(void *argument), void *argument) {
  generator->type->close(generator, closed ? closed : ignore, argument);
}

typedef struct latch {
  rf_mutex lock;
  pthread_cond_t wake;
  bool open;
} latch;

static void open_latch(void *argument) {
  latch *closed = argument;
  rf_lock(&closed->lock);
  closed->open = true;
  pthread_cond_signal(&closed->wake);
  rf_unlock(&closed->lock);
}

bool rf_close_is_awaited(void (*closed)(void *argument)) {
  return closed == open_latch;
}

void rf_generator_close_and_wait(rf_generator *generator) {
  latch closed = {.lock = RF_MUTEX_INIT, .wake = PTHREAD_COND_INITIALIZER};
  rf_generator_close(generator, open_latch, &closed);
  rf_lock(&closed.lock);
  while (!closed.open) rf_wait(&closed.wake, &closed.lock);
  rf_unlock(&closed.lock);
  pthread_cond_destroy(&closed.wake);
  rf_mutex_destroy(&closed.lock);
}

static void drop_generator(void *generator) {
  rf_generator_close(generator, NULL, NULL);
}

rf_result rf_result_generator(rf_generator *generator) {
  if (!generator) return rf_result_error(rf_error_new(EINVAL, "a stream of streams got NULL"));
  return rf_result_value(generator, drop_generator);
}

rf_generator *rf_value_generator(rf_value value) {
  return value.drop == drop_generator ? value.data : NULL;
}
