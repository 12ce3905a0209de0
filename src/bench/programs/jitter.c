// The baseline with no riffle, to preload: after one unlock in twelve, a thread sleeps a little.
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { ONE_IN = 12, LONGEST_US = 600 };

int pthread_mutex_unlock(pthread_mutex_t *mutex) {
  static _Thread_local __typeof__(pthread_mutex_unlock) *unlock;
  static _Thread_local unsigned state;
  if (unlock == NULL) {
    *(void **)&unlock = dlsym(RTLD_NEXT, "pthread_mutex_unlock");
    state = (unsigned)gettid();
  }
  int error = unlock(mutex);
  if (rand_r(&state) % ONE_IN == 0) usleep((useconds_t)rand_r(&state) % LONGEST_US);
  return error;
}
