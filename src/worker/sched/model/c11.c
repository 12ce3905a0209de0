// C11 threads. glibc builds them on pthreads' insides, past any interposer, with the same layouts.
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <threads.h>

#include "worker/sched/real.h"

static int status_of(int error) {
  switch (error) {
    case 0:
      return thrd_success;
    case EBUSY:
      return thrd_busy;
    case ENOMEM:
      return thrd_nomem;
    case ETIMEDOUT:
      return thrd_timedout;
    default:
      return thrd_error;
  }
}

// The int that `main` returns is the low half of the pointer that thrd_join receives.
RF_INTERPOSE int thrd_create(thrd_t *thread, thrd_start_t main, void *argument) {
  return status_of(
      pthread_create(thread, NULL, (void *(*)(void *))(rf_any_function)main, argument));
}

RF_INTERPOSE int thrd_join(thrd_t thread, int *result) {
  void *returned = NULL;
  int error = pthread_join(thread, &returned);
  if (error == 0 && result != NULL) *result = (int)(intptr_t)returned;
  return status_of(error);
}

RF_INTERPOSE int thrd_detach(thrd_t thread) {
  return status_of(pthread_detach(thread));
}

RF_INTERPOSE void thrd_exit(int result) {
  pthread_exit((void *)(intptr_t)result);
}

RF_INTERPOSE thrd_t thrd_current(void) {
  return pthread_self();
}

RF_INTERPOSE void thrd_yield(void) {
  sched_yield();
}

RF_INTERPOSE int thrd_sleep(const struct timespec *duration, struct timespec *left) {
  int error = clock_nanosleep(CLOCK_REALTIME, 0, duration, left);
  return error == 0 ? 0 : error == EINTR ? -1 : -2;
}

RF_INTERPOSE int mtx_lock(mtx_t *mutex) {
  return status_of(pthread_mutex_lock((pthread_mutex_t *)mutex));
}

RF_INTERPOSE int mtx_trylock(mtx_t *mutex) {
  return status_of(pthread_mutex_trylock((pthread_mutex_t *)mutex));
}

RF_INTERPOSE int mtx_timedlock(mtx_t *mutex, const struct timespec *time) {
  return status_of(pthread_mutex_timedlock((pthread_mutex_t *)mutex, time));
}

RF_INTERPOSE int mtx_unlock(mtx_t *mutex) {
  return status_of(pthread_mutex_unlock((pthread_mutex_t *)mutex));
}

RF_INTERPOSE void mtx_destroy(mtx_t *mutex) {
  pthread_mutex_destroy((pthread_mutex_t *)mutex);
}

RF_INTERPOSE int cnd_wait(cnd_t *cond, mtx_t *mutex) {
  return status_of(pthread_cond_wait((pthread_cond_t *)cond, (pthread_mutex_t *)mutex));
}

RF_INTERPOSE int cnd_timedwait(cnd_t *cond, mtx_t *mutex, const struct timespec *time) {
  return status_of(pthread_cond_timedwait((pthread_cond_t *)cond, (pthread_mutex_t *)mutex, time));
}

RF_INTERPOSE int cnd_signal(cnd_t *cond) {
  return status_of(pthread_cond_signal((pthread_cond_t *)cond));
}

RF_INTERPOSE int cnd_broadcast(cnd_t *cond) {
  return status_of(pthread_cond_broadcast((pthread_cond_t *)cond));
}

RF_INTERPOSE void cnd_destroy(cnd_t *cond) {
  pthread_cond_destroy((pthread_cond_t *)cond);
}

RF_INTERPOSE void call_once(once_flag *flag, void (*initialise)(void)) {
  pthread_once((pthread_once_t *)flag, initialise);
}

RF_INTERPOSE int tss_set(tss_t key, void *value) {
  return status_of(pthread_setspecific(key, value));
}
