// A race that begins late in a search. A file then keeps it on for the workers that repeat it.
// LATE says what else happens.
#include <fcntl.h>
#include <pthread.h>
#include <riffle/test.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void write_in_library(int *number);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int number, runs;
static bool is_racy;

static bool wants(const char *what) {
  const char *wanted = getenv("LATE");
  return wanted != NULL && strcmp(wanted, what) == 0;
}

static void *wait_for_ever(void *unused) {
  for (;;) pause();
  return unused;
}

__attribute__((constructor)) static void start(void) {
  pthread_t thread;
  if (wants("outsider")) pthread_create(&thread, NULL, wait_for_ever, NULL);
}

static void *write_number(void *unused) {
  if (!is_racy) pthread_mutex_lock(&lock);
#ifdef WITH_LIBRARY
  write_in_library(&number);
#else
  number++;
#endif
  if (!is_racy) pthread_mutex_unlock(&lock);
  return unused;
}

static void *set_up_lazily(void *unused) {
  static bool is_set_up;
  if (!is_set_up) is_set_up = true;
  return unused;
}

// A process meets this race once, and on few inputs.
static void race_lazily(void) {
  if (rf_draw(19999, "call") != 1234) return;
  pthread_t thread;
  pthread_create(&thread, NULL, set_up_lazily, NULL);
  set_up_lazily(NULL);
  pthread_join(thread, NULL);
}

void rf_test(void) {
  if (wants("lazy")) race_lazily();
  if (++runs == 5000 && !wants("never") && !wants("lazy")) close(creat("begun", 0600));
  is_racy = is_racy || ((runs == 1 || runs == 5000) && access("begun", F_OK) == 0);
  pthread_t thread;
  pthread_create(&thread, NULL, write_number, NULL);
  write_number(NULL);
  pthread_join(thread, NULL);
  if (is_racy && wants("crash")) abort();
  if (is_racy && wants("deadlock")) pthread_mutex_lock(&lock), pthread_mutex_lock(&lock);
}
