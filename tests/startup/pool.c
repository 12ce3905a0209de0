// A library that starts a thread as it is loaded, with a lock held and a handler for forks.
#include <assert.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

void pool_run(void (*next)(void));
void pool_wait(void);
bool pool_is_ready(void);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static void (*job)(void);
static bool is_ready;
static _Thread_local int own;

static void *serve(void *unused) {
  own = 7;
  pthread_mutex_lock(&lock);
  is_ready = true;
  while (job == NULL) pthread_cond_wait(&changed, &lock);
  pthread_mutex_unlock(&lock);
  assert(own == 7);
  job();
  return unused;
}

static pthread_t thread;

__attribute__((constructor)) static void start(void) {
  pthread_atfork(abort, NULL, NULL);
  pthread_mutex_lock(&lock);
  pthread_create(&thread, NULL, serve, NULL);
  pthread_mutex_unlock(&lock);
}

void pool_run(void (*next)(void)) {
  pthread_mutex_lock(&lock);
  job = next;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&lock);
}

void pool_wait(void) {
  pthread_join(thread, NULL);
}

bool pool_is_ready(void) {
  pthread_mutex_lock(&lock);
  bool was_ready = is_ready;
  pthread_mutex_unlock(&lock);
  return was_ready;
}
