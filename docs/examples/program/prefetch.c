// A prefetcher that now and then hangs as it shuts down. It knows nothing of riffle.
//
//   cc -g -pthread prefetch.c -o prefetch && riffle run -- ./prefetch
//
// Add -DFIXED for the fix.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { WINDOW = 2, WANTED = 3 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_room = PTHREAD_COND_INITIALIZER;
static pthread_cond_t has_chunk = PTHREAD_COND_INITIALIZER;
static int fetched, taken;
static atomic_bool closing;

static void *prefetch(void *unused) {
  pthread_mutex_lock(&lock);
  while (!closing) {
    if (fetched - taken == WINDOW) {
      pthread_cond_wait(&has_room, &lock);
    } else {
      fetched++;
      pthread_cond_signal(&has_chunk);
    }
  }
  pthread_mutex_unlock(&lock);
  return unused;
}

static int take(void) {
  pthread_mutex_lock(&lock);
  while (fetched == taken) pthread_cond_wait(&has_chunk, &lock);
  int chunk = taken++;
  pthread_cond_signal(&has_room);
  pthread_mutex_unlock(&lock);
  return chunk;
}

static void stop(void) {
#ifdef FIXED
  pthread_mutex_lock(&lock);
  closing = true;
  pthread_mutex_unlock(&lock);
#else
  // The bug: without the lock, this and the signal can both fall between the prefetcher's test of
  // `closing` and its wait. That the flag is atomic hides it from TSan.
  closing = true;
#endif
  pthread_cond_signal(&has_room);
}

int main(void) {
  pthread_t prefetcher;
  pthread_create(&prefetcher, NULL, prefetch, NULL);
  for (int i = 0; i < WANTED; i++) {
    int chunk = take();
    assert(chunk == i);
  }
  stop();
  pthread_join(prefetcher, NULL);
  return 0;
}
