// A narrow window, and harmless edits that a test switches on one by one.
#include <assert.h>
#include <pthread.h>
#include <stdbool.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static int tick;
static bool was_torn;

static void log_lines(int count) {
  for (int i = 0; i < count; i++) {
    pthread_mutex_lock(&log_lock);
    pthread_mutex_unlock(&log_lock);
  }
}

static int read_tick(void) {
  pthread_mutex_lock(&lock);
  int now = tick;
  pthread_mutex_unlock(&lock);
  return now;
}

static void *watch(void *unused) {
#ifdef LOG_IN_WORKER
  log_lines(40);
#endif
  int first = read_tick();
  int second = read_tick();
  was_torn = first == 5 && second == 9;
#ifdef FIXED
  was_torn = false;
#endif
  return unused;
}

static void *help(void *unused) {
  log_lines(1);
  return unused;
}

int main(void) {
  pthread_t helper, watcher;
#ifdef HELPER
  pthread_create(&helper, NULL, help, NULL);
  pthread_join(helper, NULL);
#endif
  pthread_create(&watcher, NULL, watch, NULL);
#ifdef LOCK_IN_PLACE
  pthread_mutex_lock(&log_lock);
  pthread_mutex_unlock(&log_lock);
#endif
  for (int i = 0; i < 12; i++) {
#ifdef LOG_IN_LOOP
    log_lines(3);
#endif
    pthread_mutex_lock(&lock);
    tick++;
    pthread_mutex_unlock(&lock);
  }
  pthread_join(watcher, NULL);
#ifdef OTHER_BUG
  assert(tick != 12);
#endif
  assert(!was_torn);
  (void)help, (void)&helper;
}
