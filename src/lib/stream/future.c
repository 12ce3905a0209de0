#include "lib/stream/future.h"

#include <stdlib.h>

#include "lib/stream/error.h"
#include "lib/stream/misuse.h"
#include "lib/stream/result.h"

rf_future *rf_future_new(void) {
  rf_future *future = malloc(sizeof *future);
  if (!future) return NULL;
  *future = (rf_future){.references = 1,
                        .lock = RF_MUTEX_INIT,
                        .last_listener = &future->listeners,
                        .wake = PTHREAD_COND_INITIALIZER};
  return future;
}

rf_future *rf_future_ready(rf_result result) {
  rf_future *future = rf_future_new();
  if (!future) {
    rf_result_drop(result);
    return NULL;
  }
  future->result = rf_result_checked(result);
  atomic_store_explicit(&future->finished, true, memory_order_relaxed);
  return future;
}

rf_future *rf_future_acquire(rf_future *future) {
  atomic_fetch_add_explicit(&future->references, 1, memory_order_relaxed);
  return future;
}

rf_future *rf_future_reserve(rf_future *future) {
  future->reserved = true;
  return rf_future_acquire(future);
}

void rf_future_release(rf_future *future) {
  if (!future || atomic_fetch_sub(&future->references, 1) != 1) return;
  rf_result result = future->result;
  if (future->has_sleepers) pthread_cond_destroy(&future->wake);
  rf_mutex_destroy(&future->lock);
  free(future);
  rf_result_drop(result);
}

static bool is_finished(const rf_future *future) {
  return atomic_load_explicit(&future->finished, memory_order_acquire);
}

const rf_result *rf_future_peek(const rf_future *future) {
  return is_finished(future) ? &future->result : NULL;
}

// Listening again rewrites a listener's link, which would silently cut off those behind it.
static void check_listeners_locked(const rf_future *future) RF_REQUIRES(future->lock) {
  rf_require(!future->listeners == (future->listener_count == 0),
             "a listener was added again, or changed, before it had run");
}

static void take_listener_locked(rf_future *future) RF_REQUIRES(future->lock) {
  future->due = future->listeners;
  if (future->due) {
    future->listeners = future->due->next;
    future->listener_count--;
  }
  check_listeners_locked(future);
  future->more_are_due = future->listeners != NULL;
}

bool rf_future_settle(rf_future *future, rf_result result) {
  rf_lock(&future->lock);
  bool pending = !is_finished(future);
  if (pending) {
    future->result = result;
    atomic_store_explicit(&future->finished, true, memory_order_release);
    take_listener_locked(future);
    if (future->has_sleepers) pthread_cond_broadcast(&future->wake);
  }
  rf_unlock(&future->lock);
  return pending;
}

// Listeners are taken one at a time, so that each may still remove those behind it.
static void notify_several(rf_future *future) {
  rf_future_acquire(future);
  while (future->due) {
    future->due->notify(future->due->argument, future);
    rf_lock(&future->lock);
    take_listener_locked(future);
    rf_unlock(&future->lock);
  }
  rf_future_release(future);
}

void rf_future_notify(rf_future *future) {
  if (future->more_are_due) {
    notify_several(future);
  } else if (future->due) {
    future->due->notify(future->due->argument, future);
  }
}

bool rf_future_finish(rf_future *future, rf_result result) {
  if (!rf_future_settle(future, result)) {
    rf_result_drop(result);
    return false;
  }
  rf_future_notify(future);
  return true;
}

bool rf_future_complete(rf_future *future, rf_result result) {
  rf_require(!future->reserved || is_finished(future),
             "rf_future_complete was given a future from a pull or from rf_collect, which only "
             "its stream may complete; to stop a stream, close or cancel it");
  return rf_future_finish(future, rf_result_checked(result));
}

const rf_result *rf_future_wait(rf_future *future) {
  if (is_finished(future)) return &future->result;
  rf_lock(&future->lock);
  while (!is_finished(future)) {
    future->has_sleepers = true;
    rf_wait(&future->wake, &future->lock);
  }
  rf_unlock(&future->lock);
  return &future->result;
}

rf_result rf_future_take(rf_future *future) {
  rf_result result = *rf_future_wait(future);
  if (result.kind != RF_RESULT_END) future->result = rf_result_error(rf_error_taken());
  return result;
}

bool rf_future_try_listen(rf_future *future, rf_listener *listener) {
  if (is_finished(future)) return false;
  rf_lock(&future->lock);
  bool pending = !is_finished(future);
  if (pending) {
    rf_require(future->last_listener != &listener->next, "a listener was added twice");
    listener->next = NULL;
    *future->last_listener = listener;
    future->last_listener = &listener->next;
    future->listener_count++;
  }
  rf_unlock(&future->lock);
  return pending;
}

void rf_future_listen(rf_future *future, rf_listener *listener) {
  if (!rf_future_try_listen(future, listener)) listener->notify(listener->argument, future);
}

static bool remove_listener_locked(rf_future *future, const rf_listener *listener)
    RF_REQUIRES(future->lock) {
  rf_listener **place = &future->listeners;
  while (*place && *place != listener) place = &(*place)->next;
  if (!*place) return false;
  *place = listener->next;
  if (!*place) future->last_listener = place;
  future->listener_count--;
  return true;
}

bool rf_future_unlisten(rf_future *future, rf_listener *listener) {
  rf_lock(&future->lock);
  bool removed = remove_listener_locked(future, listener);
  rf_unlock(&future->lock);
  return removed;
}
