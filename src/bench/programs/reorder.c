// One checker among ten like writers, each of which stores two fields with no lock. The checker
// fails only if it looks after some writer's first store and before any writer's second.
#include <pthread.h>
#include <stdlib.h>

enum { WRITERS = 10 };

static volatile int first, second;

static void *write_both(void *unused) {
  first = 1;
  second = -1;
  return unused;
}

static void *check(void *unused) {
  if (!((first == 0 && second == 0) || (first == 1 && second == -1))) abort();
  return unused;
}

int main(void) {
  pthread_t threads[WRITERS + 1];
  for (int i = 0; i < WRITERS; i++) pthread_create(&threads[i], NULL, write_both, NULL);
  pthread_create(&threads[WRITERS], NULL, check, NULL);
  for (int i = 0; i <= WRITERS; i++) pthread_join(threads[i], NULL);
  return 0;
}
