// A test that waits a minute for its worker. $REACTION says what it does if that is not enough.
#include <pthread.h>
#include <riffle/test.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void *work(void *done) {
  sem_post(done);
  return NULL;
}

static void react(const char *reaction) {
  rf_assert(strcmp(reaction, "assert") != 0);
  if (strcmp(reaction, "fail") == 0) rf_fail("timed-out", "The worker is slow.");
  if (strcmp(reaction, "abort") == 0) abort();
  if (strcmp(reaction, "lose") == 0) rf_fail("error-lost", "The timeout became an end.");
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the leak
  if (strcmp(reaction, "leak") == 0) rf_fail("timed-out", "Left %d.", strdup(reaction)[0]);
  if (strcmp(reaction, "twice") != 0) return;
  rf_fail("timed-out", "Once.");
  rf_fail("timed-out", "Twice.");
}

void rf_test(void) {
  sem_t done;
  sem_init(&done, 0, 0);
  pthread_t worker;
  pthread_create(&worker, NULL, work, &done);
  struct timespec limit;
  clock_gettime(CLOCK_REALTIME, &limit);
  limit.tv_sec += 60;
  const char *reaction = getenv("REACTION");
  if (sem_timedwait(&done, &limit) != 0 && reaction != NULL) react(reaction);
  pthread_join(worker, NULL);
  sem_destroy(&done);
}
