// A target: three threads of ten lock, increment, unlock rounds.
#include <pthread.h>
#include <riffle/test.h>

enum { THREADS = 3, ROUNDS = 10 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int counter;

static void *count(void *unused) {
  for (int i = 0; i < ROUNDS; i++) {
    pthread_mutex_lock(&lock);
    counter++;
    pthread_mutex_unlock(&lock);
  }
  return unused;
}

void rf_test(void) {
  pthread_t threads[THREADS];
  counter = 0;
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, count, NULL);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  rf_assert(counter == THREADS * ROUNDS);
}
