#include <errno.h>
#include <riffle/stream.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/lock.h"
#include "lib/stream/error.h"
#include "lib/stream/misuse.h"

typedef struct worker {
  rf_pool *pool;
  pthread_t thread;
} worker;

struct rf_pool {
  rf_mutex lock;
  pthread_cond_t wake;
  struct {
    rf_task *oldest;
    rf_task **last;
    size_t queued;
    size_t running;
    size_t sleeping;
    bool stopping;
  } locked;
  size_t started;
  worker workers[];
};

// A running task may submit another and wait for it, so no thread leaves until all can.
static bool is_finished_locked(const rf_pool *pool) RF_REQUIRES(pool->lock) {
  return pool->locked.stopping && !pool->locked.oldest && pool->locked.running == 0;
}

static void run_oldest_locked(rf_pool *pool) RF_REQUIRES(pool->lock) {
  rf_task *task = pool->locked.oldest;
  pool->locked.oldest = task->next;
  // Submitting again rewrites a task's link, which would silently cut off those behind it.
  rf_require(!task->next == (--pool->locked.queued == 0),
             "a task was submitted again, or changed, before it had run");
  if (!task->next) pool->locked.last = &pool->locked.oldest;
  pool->locked.running++;
  rf_unlock(&pool->lock);
  task->run(task->argument);
  rf_lock(&pool->lock);
  pool->locked.running--;
}

static void sleep_locked(rf_pool *pool) RF_REQUIRES(pool->lock) {
  pool->locked.sleeping++;
  rf_wait(&pool->wake, &pool->lock);
  pool->locked.sleeping--;
}

static void name_thread(const worker *self) {
  char name[16];
  (void)snprintf(name, sizeof name, "pool-%u", (unsigned)(self - self->pool->workers) + 1);
  pthread_setname_np(pthread_self(), name);
}

static void *work(void *argument) {
  const worker *self = argument;
  rf_pool *pool = self->pool;
  name_thread(self);
  rf_lock(&pool->lock);
  while (!is_finished_locked(pool)) {
    if (pool->locked.oldest) {
      run_oldest_locked(pool);
    } else {
      sleep_locked(pool);
    }
  }
  if (pool->locked.sleeping > 0) pthread_cond_broadcast(&pool->wake);
  rf_unlock(&pool->lock);
  return NULL;
}

static rf_error *start_workers(rf_pool *pool, size_t threads) {
  for (; pool->started < threads; pool->started++) {
    worker *next = &pool->workers[pool->started];
    next->pool = pool;
    int code = pthread_create(&next->thread, NULL, work, next);
    if (code != 0) {
      return rf_error_new(code, "cannot start thread %zu of %zu", pool->started + 1, threads);
    }
  }
  return NULL;
}

rf_error *rf_pool_new(size_t threads, rf_pool **pool) {
  *pool = NULL;
  if (threads == 0) return rf_error_new(EINVAL, "a pool needs at least one thread");
  if (threads > (SIZE_MAX - sizeof(rf_pool)) / sizeof(worker)) return rf_error_no_memory();
  rf_pool *created = calloc(1, sizeof(rf_pool) + threads * sizeof(worker));
  if (!created) return rf_error_no_memory();
  rf_mutex_init(&created->lock);
  pthread_cond_init(&created->wake, NULL);
  created->locked.last = &created->locked.oldest;

  rf_error *error = start_workers(created, threads);
  if (error) {
    rf_pool_destroy(created);
    return error;
  }
  *pool = created;
  return NULL;
}

void rf_pool_submit(rf_pool *pool, rf_task *task) {
  task->next = NULL;
  rf_lock(&pool->lock);
  *pool->locked.last = task;
  pool->locked.last = &task->next;
  pool->locked.queued++;
  // Under the lock, because the task's effect may be that someone destroys the pool.
  if (pool->locked.sleeping > 0) pthread_cond_signal(&pool->wake);
  rf_unlock(&pool->lock);
}

void rf_pool_destroy(rf_pool *pool) {
  if (!pool) return;
  for (size_t i = 0; i < pool->started; i++) {
    rf_require(!pthread_equal(pool->workers[i].thread, pthread_self()),
               "rf_pool_destroy was called from one of the pool's own tasks");
  }
  rf_lock(&pool->lock);
  pool->locked.stopping = true;
  pthread_cond_broadcast(&pool->wake);
  rf_unlock(&pool->lock);
  for (size_t i = 0; i < pool->started; i++) pthread_join(pool->workers[i].thread, NULL);
  pthread_cond_destroy(&pool->wake);
  rf_mutex_destroy(&pool->lock);
  free(pool);
}
