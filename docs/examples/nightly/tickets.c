// Buyers compete for one ticket. bug.patch lets two of them have it.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_BUYERS = 8 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int left = 1;

static void *buy(void *unused) {
  pthread_mutex_lock(&lock);
  int wanted = left > 0;
  left -= wanted;
  pthread_mutex_unlock(&lock);
  return unused;
}

int main(int count, char **words) {
  long buyers = count > 1 ? strtol(words[1], NULL, 10) : 0;
  pthread_t threads[MOST_BUYERS];
  int started = 0;
  while (started < buyers && started < MOST_BUYERS &&
         pthread_create(&threads[started], NULL, buy, NULL) == 0) {
    started++;
  }
  while (started > 0) pthread_join(threads[--started], NULL);
  if (left < 0) abort();
  return puts("sold no more than there was") < 0;
}
