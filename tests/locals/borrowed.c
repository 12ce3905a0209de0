// Correct only if the state that STATE names is each thread's own, and starts afresh in each. The
// executable has no thread-local variable: it links one library that has, and may open another.
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <netdb.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "riffle/test.h"

int *own_slot(void);

static int *(*slot)(void);
static pthread_key_t key;

__attribute__((constructor)) static void set_key_early(void) {
  pthread_key_create(&key, NULL);
  pthread_setspecific(key, &key);
}

static int *errno_slot(void) {
  return &errno;
}

static int *h_errno_slot(void) {
  return &h_errno;
}

static void *use_slot(void *value) {
  rf_assert(*slot() == 0);
  *slot() = *(int *)value;
  sched_yield();
  rf_assert(*slot() == *(int *)value);
  return NULL;
}

static void *read_key(void *unused) {
  rf_assert(pthread_getspecific(key) == NULL);
  return unused;
}

static void *round_own_way(void *value) {
  int mode = *(int *)value == 1 ? FE_UPWARD : FE_DOWNWARD;
  fesetround(mode);
  sched_yield();
  rf_assert(fegetround() == mode);
  return NULL;
}

void rf_test(void) {
  const char *state = getenv("STATE");
  if (state == NULL) abort();
  slot = strcmp(state, "linked") == 0    ? own_slot
         : strcmp(state, "h_errno") == 0 ? h_errno_slot
                                         : errno_slot;
  if (state[0] == '/') slot = (int *(*)(void))dlsym(dlopen(state, RTLD_NOW), "own_slot");
  void *(*use)(void *) = strcmp(state, "key") == 0        ? read_key
                         : strcmp(state, "rounding") == 0 ? round_own_way
                                                          : use_slot;
  int values[] = {1, 2};
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, use, &values[i]);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
