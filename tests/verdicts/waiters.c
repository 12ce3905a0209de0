// It trusts a signal to wake the thread that has waited longest.
#include <assert.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrival = PTHREAD_COND_INITIALIZER;
static pthread_cond_t door = PTHREAD_COND_INITIALIZER;
static int arrived, served;
static bool is_open;

static void *queue(void *unused) {
  pthread_mutex_lock(&lock);
  int ticket = arrived++;
  pthread_cond_broadcast(&arrival);
  while (!is_open) pthread_cond_wait(&door, &lock);
  int turn = served++;
  assert(turn == ticket);
  pthread_cond_broadcast(&door);
  pthread_mutex_unlock(&lock);
  return unused;
}

static void open_door(void) {
  pthread_mutex_lock(&lock);
  while (arrived < 2) pthread_cond_wait(&arrival, &lock);
  is_open = true;
  pthread_cond_signal(&door);
  pthread_mutex_unlock(&lock);
}

int main(void) {
#ifdef SIGNAL_FIRST
  for (int i = 0; i < 100; i++) pthread_cond_signal(&door);
#endif
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, queue, NULL);
  open_door();
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
