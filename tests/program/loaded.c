#include "loaded.h"

#include <pthread.h>
#include <unistd.h>

static int cores;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take(void) {
  pthread_mutex_lock(&lock);
}

static void give_back(void) {
  pthread_mutex_unlock(&lock);
}

static void start_afresh(void) {
  pthread_mutex_init(&lock, NULL);
  take();
  give_back();
}

__attribute__((constructor)) static void load(void) {
  cores = (int)sysconf(_SC_NPROCESSORS_ONLN);
  pthread_atfork(take, give_back, start_afresh);
}

int count_cores_at_load(void) {
  return cores;
}

int lock_the_library(void) {
  take();
  return pthread_mutex_unlock(&lock);
}
