#include "stream/future.h"

#include <stdlib.h>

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
  future->result = result;
  atomic_store_explicit(&future->finished, true, memory_order_relaxed);
  return future;
}

rf_future *rf_future_acquire(rf_future *future) {
  atomic_fetch_add_explicit(&future->references, 1, memory_order_relaxed);
  return future;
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

bool rf_future_settle(rf_future *future, rf_result result) {
  rf_lock(&future->lock);
  bool pending = !is_finished(future);
  if (pending) {
    future->result = result;
    atomic_store_explicit(&future->finished, true, memory_order_release);
    if (future->has_sleepers) pthread_cond_broadcast(&future->wake);
  }
  rf_unlock(&future->lock);
  return pending;
}

void rf_future_notify(rf_future *future) {
  rf_listener *listener = future->listeners;
  while (listener) {
    rf_listener *next = listener->next;  // The callback may free or reuse its listener.
    listener->notify(listener->argument, future);
    listener = next;
  }
}

bool rf_future_complete(rf_future *future, rf_result result) {
  if (!rf_future_settle(future, result)) {
    rf_result_drop(result);
    return false;
  }
  rf_future_notify(future);
  return true;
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
  future->result = rf_result_end();
  return result;
}

bool rf_future_try_listen(rf_future *future, rf_listener *listener) {
  if (is_finished(future)) return false;
  rf_lock(&future->lock);
  bool pending = !is_finished(future);
  if (pending) {
    listener->next = NULL;
    *future->last_listener = listener;
    future->last_listener = &listener->next;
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
  return true;
}

bool rf_future_unlisten(rf_future *future, rf_listener *listener) {
  rf_lock(&future->lock);
  bool removed = !is_finished(future) && remove_listener_locked(future, listener);
  rf_unlock(&future->lock);
  return removed;
}
