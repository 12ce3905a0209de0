// One probe for each POSIX and C11 primitive. No answer depends on timing: a timed wait is either
// one that nothing will satisfy, or is repeated until something does.
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#include "answers.h"

#define ERROR_OF(call) ((call) == -1 ? errno : 0)

static const struct timespec bad_time = {.tv_nsec = -1};

static struct timespec soon(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  time.tv_sec += (time.tv_nsec + 2000000) / 1000000000;
  time.tv_nsec = (time.tv_nsec + 2000000) % 1000000000;
  return time;
}

static bool has_passed(clockid_t clock, struct timespec time) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec > time.tv_sec || (now.tv_sec == time.tv_sec && now.tv_nsec >= time.tv_nsec);
}

static pthread_t start(void *(*main)(void *), void *argument) {
  pthread_t thread;
  ANSWER(pthread_create(&thread, NULL, main, argument), 0);
  return thread;
}

static void *finish(pthread_t thread) {
  void *result = NULL;
  ANSWER(pthread_join(thread, &result), 0);
  return result;
}

static void run_three(void *(*main)(void *), void *argument) {
  pthread_t threads[] = {start(main, argument), start(main, argument), start(main, argument)};
  for (int i = 0; i < 3; i++) finish(threads[i]);
}

// ---- locks

static void init_mutex(pthread_mutex_t *mutex, int type) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, type);
  ANSWER(pthread_mutex_init(mutex, &attributes), 0);
}

static void *find_mutex_held(void *mutex) {
  ANSWER(pthread_mutex_trylock(mutex), EBUSY);
  struct timespec time = soon(CLOCK_REALTIME);
  ANSWER(pthread_mutex_timedlock(mutex, &time), ETIMEDOUT);
  ANSWER(has_passed(CLOCK_REALTIME, time), true);
  time = soon(CLOCK_MONOTONIC);
  ANSWER(pthread_mutex_clocklock(mutex, CLOCK_MONOTONIC, &time), ETIMEDOUT);
  ANSWER(pthread_mutex_timedlock(mutex, &bad_time), EINVAL);
  return NULL;
}

static void timed_and_try_locks(void) {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  ANSWER(pthread_mutex_trylock(&mutex), 0);
  ANSWER(pthread_mutex_trylock(&mutex), EBUSY);
  finish(start(find_mutex_held, &mutex));
  ANSWER(pthread_mutex_unlock(&mutex), 0);
  ANSWER(pthread_mutex_timedlock(&mutex, &(struct timespec){0}), 0);
  ANSWER(pthread_mutex_unlock(&mutex), 0);
}

static void *unlock_anothers(void *mutex) {
  ANSWER(pthread_mutex_unlock(mutex), EPERM);
  return find_mutex_held(mutex);
}

static void recursive_lock(void) {
  pthread_mutex_t mutex;
  init_mutex(&mutex, PTHREAD_MUTEX_RECURSIVE);
  ANSWER(pthread_mutex_lock(&mutex), 0);
  ANSWER(pthread_mutex_lock(&mutex), 0);
  ANSWER(pthread_mutex_trylock(&mutex), 0);
  for (int holds = 3; holds > 0; holds--) {
    finish(start(unlock_anothers, &mutex));
    ANSWER(pthread_mutex_unlock(&mutex), 0);
  }
  ANSWER(pthread_mutex_unlock(&mutex), EPERM);
  ANSWER(pthread_mutex_destroy(&mutex), 0);
}

static void error_checking_lock(void) {
  pthread_mutex_t mutex;
  init_mutex(&mutex, PTHREAD_MUTEX_ERRORCHECK);
  ANSWER(pthread_mutex_unlock(&mutex), EPERM);
  ANSWER(pthread_cond_wait(&(pthread_cond_t)PTHREAD_COND_INITIALIZER, &mutex), EPERM);
  ANSWER(pthread_mutex_lock(&mutex), 0);
  ANSWER(pthread_mutex_lock(&mutex), EDEADLK);
  ANSWER(pthread_mutex_trylock(&mutex), EBUSY);
  finish(start(unlock_anothers, &mutex));
  ANSWER(pthread_mutex_unlock(&mutex), 0);
}

static int total;

static void add_slowly(void) {
  int seen = total;
  sched_yield();
  total = seen + 1;
}

static void *find_read_held(void *lock) {
  ANSWER(pthread_rwlock_tryrdlock(lock), 0);
  ANSWER(pthread_rwlock_unlock(lock), 0);
  ANSWER(pthread_rwlock_trywrlock(lock), EBUSY);
  struct timespec time = soon(CLOCK_MONOTONIC);
  ANSWER(pthread_rwlock_clockwrlock(lock, CLOCK_MONOTONIC, &time), ETIMEDOUT);
  ANSWER(pthread_rwlock_timedwrlock(lock, &bad_time), EINVAL);
  return NULL;
}

static void *find_write_held(void *lock) {
  ANSWER(pthread_rwlock_tryrdlock(lock), EBUSY);
  struct timespec time = soon(CLOCK_REALTIME);
  ANSWER(pthread_rwlock_timedrdlock(lock, &time), ETIMEDOUT);
  return NULL;
}

static void *write_then_read(void *lock) {
  ANSWER(pthread_rwlock_wrlock(lock), 0);
  add_slowly();
  ANSWER(pthread_rwlock_unlock(lock), 0);
  ANSWER(pthread_rwlock_rdlock(lock), 0);
  int seen = total;
  sched_yield();
  ANSWER(total, seen);
  ANSWER(pthread_rwlock_unlock(lock), 0);
  return NULL;
}

static void probe_rwlock(pthread_rwlock_t *lock) {
  ANSWER(pthread_rwlock_rdlock(lock), 0);
  finish(start(find_read_held, lock));
  ANSWER(pthread_rwlock_unlock(lock), 0);
  ANSWER(pthread_rwlock_wrlock(lock), 0);
  ANSWER(pthread_rwlock_wrlock(lock), EDEADLK);
  ANSWER(pthread_rwlock_rdlock(lock), EDEADLK);
  finish(start(find_write_held, lock));
  ANSWER(pthread_rwlock_unlock(lock), 0);
  total = 0;
  run_three(write_then_read, lock);
  ANSWER(total, 3);
  ANSWER(pthread_rwlock_destroy(lock), 0);
}

static void read_write_lock(void) {
  probe_rwlock(&(pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER);
  pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
  ANSWER(pthread_rwlock_rdlock(&lock), 0);
  pthread_t writer = start(write_then_read, &lock);
  while (pthread_rwlock_tryrdlock(&lock) == 0) {  // until the waiting writer holds readers back
    pthread_rwlock_unlock(&lock);
    sched_yield();
  }
  ANSWER(pthread_rwlock_unlock(&lock), 0);
  finish(writer);
  probe_rwlock(&lock);
}

static void *add_under_spin_lock(void *lock) {
  ANSWER(pthread_spin_lock(lock), 0);
  ANSWER(pthread_spin_trylock(lock), EBUSY);
  add_slowly();
  ANSWER(pthread_spin_unlock(lock), 0);
  while (pthread_spin_trylock(lock) != 0) continue;
  add_slowly();
  ANSWER(pthread_spin_unlock(lock), 0);
  return NULL;
}

static void spin_lock(void) {
  pthread_spinlock_t lock;
  ANSWER(pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE), 0);
  total = 0;
  run_three(add_under_spin_lock, (void *)&lock);
  ANSWER(total, 6);
}

// ---- waits

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;

static void *meet(void *cond) {
  pthread_mutex_lock(&guard);
  if (++total == 3) ANSWER(pthread_cond_broadcast(cond), 0);
  while (total < 3) ANSWER(pthread_cond_wait(cond, &guard), 0);
  pthread_mutex_unlock(&guard);
  return NULL;
}

static void probe_condition(clockid_t clock) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, clock);
  pthread_cond_t cond;
  ANSWER(pthread_cond_init(&cond, &attributes), 0);
  pthread_mutex_lock(&guard);
  ANSWER(pthread_cond_timedwait(&cond, &guard, &bad_time), EINVAL);
  struct timespec time = soon(clock);
  int error = 0;
  while (error == 0) error = pthread_cond_timedwait(&cond, &guard, &time);
  ANSWER(error, ETIMEDOUT);
  ANSWER(has_passed(clock, time), true);
  ANSWER(pthread_cond_clockwait(&cond, &guard, CLOCK_BOOTTIME, &time), EINVAL);
  ANSWER(pthread_mutex_trylock(&guard), EBUSY);
  pthread_mutex_unlock(&guard);
  total = 0;
  run_three(meet, &cond);
  ANSWER(pthread_cond_destroy(&cond), 0);
}

static void conditions(void) {
  probe_condition(CLOCK_REALTIME);
  probe_condition(CLOCK_MONOTONIC);
}

static void *add_under_semaphore(void *semaphore) {
  ANSWER(sem_wait(semaphore), 0);
  add_slowly();
  ANSWER(sem_post(semaphore), 0);
  return NULL;
}

static void semaphore(void) {
  sem_t tokens;
  ANSWER(sem_init(&tokens, 0, 0), 0);
  ANSWER(ERROR_OF(sem_trywait(&tokens)), EAGAIN);
  struct timespec time = soon(CLOCK_REALTIME);
  ANSWER(ERROR_OF(sem_timedwait(&tokens, &time)), ETIMEDOUT);
  ANSWER(ERROR_OF(sem_timedwait(&tokens, &bad_time)), EINVAL);
  time = soon(CLOCK_MONOTONIC);
  ANSWER(ERROR_OF(sem_clockwait(&tokens, CLOCK_MONOTONIC, &time)), ETIMEDOUT);
  ANSWER(sem_post(&tokens), 0);
  total = 0;
  run_three(add_under_semaphore, &tokens);
  int value = 0;
  ANSWER(sem_getvalue(&tokens, &value), 0);
  ANSWER(value * 10 + total, 13);
  ANSWER(sem_destroy(&tokens), 0);
  ANSWER(sem_init(&tokens, 0, SEM_VALUE_MAX), 0);
  ANSWER(ERROR_OF(sem_post(&tokens)), EOVERFLOW);
}

static atomic_int arrivals;

static void *take_rounds(void *barrier) {
  for (int round = 1; round <= 3; round++) {
    arrivals++;
    int answer = pthread_barrier_wait(barrier);
    ANSWER(arrivals >= 3 * round, true);
    if (answer != 0) ANSWER(answer, PTHREAD_BARRIER_SERIAL_THREAD);
    if (answer != 0) total++;
  }
  return NULL;
}

static void barrier(void) {
  pthread_barrier_t line;
  ANSWER(pthread_barrier_init(&line, NULL, 3), 0);
  arrivals = total = 0;
  run_three(take_rounds, &line);
  ANSWER(total, 3);
  ANSWER(pthread_barrier_destroy(&line), 0);
}

static void *initialise_once(void *flag) {
  ANSWER(pthread_once(flag, add_slowly), 0);
  ANSWER(total, 1);
  return NULL;
}

static void once(void) {
  total = 0;
  run_three(initialise_once, &(pthread_once_t){PTHREAD_ONCE_INIT});
}

static void *raise_word(void *word) {
  *(atomic_int *)word = 1;
  ANSWER(syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX) <= 1, true);
  return NULL;
}

static void futex(void) {
  atomic_int word = 0;
  ANSWER(ERROR_OF(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 1, NULL)), EAGAIN);
  ANSWER(syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1), 0);
  const struct timespec moment = {.tv_nsec = 1000000};
  while (syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &moment) == 0) continue;
  ANSWER(errno, ETIMEDOUT);
  pthread_t thread = start(raise_word, &word);
  while (word == 0) syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL);
  finish(thread);
}

static void *sleep_then_raise(void *flag) {
  struct timespec time = soon(CLOCK_MONOTONIC);
  ANSWER(ERROR_OF(nanosleep(&bad_time, NULL)), EINVAL);
  ANSWER(usleep(2000), 0);
  ANSWER(has_passed(CLOCK_MONOTONIC, time), true);
  *(atomic_int *)flag = 1;
  return NULL;
}

static void yield_and_sleep(void) {
  atomic_int flag = 0;
  pthread_t thread = start(sleep_then_raise, &flag);
  while (flag == 0) ANSWER(sched_yield(), 0);
  finish(thread);
}

// ---- threads

static void *await_token(void *semaphore) {
  ANSWER(pthread_join(pthread_self(), NULL), EDEADLK);
  ANSWER(sem_wait(semaphore), 0);
  return semaphore;
}

static void join_and_detach(void) {
  static sem_t go;
  sem_init(&go, 0, 0);
  pthread_t thread = start(await_token, &go);
  ANSWER(pthread_equal(thread, pthread_self()), false);
  ANSWER(pthread_tryjoin_np(thread, NULL), EBUSY);
  struct timespec time = soon(CLOCK_REALTIME);
  ANSWER(pthread_timedjoin_np(thread, NULL, &time), ETIMEDOUT);
  sem_post(&go);
  void *result = NULL;
  while (pthread_tryjoin_np(thread, &result) == EBUSY) continue;
  ANSWER(result, &go);
  thread = start(add_under_semaphore, &go);
  ANSWER(pthread_detach(thread), 0);
  ANSWER(pthread_join(thread, NULL), EINVAL);
  sem_post(&go);
}

static pthread_key_t key;

static void count_destruction(void *value) {
  pthread_mutex_lock(&guard);
  total++;
  pthread_mutex_unlock(&guard);
  if (value != &key) pthread_setspecific(key, &key);  // asks for a second round
}

static void *exit_with_key(void *unused) {
#ifdef AS_TARGET  // a thread-local variable would take every probe off fibers
  int own = 0;
#else
  static _Thread_local int own;
#endif
  ANSWER(pthread_getspecific(key), NULL);
  ANSWER(pthread_setspecific(key, &own), 0);
  own++;
  sched_yield();
  ANSWER(own, 1);
  ANSWER(pthread_getspecific(key), &own);
  pthread_cleanup_push(count_destruction, &key);
  pthread_exit(&total);
  pthread_cleanup_pop(false);
  return unused;
}

static void keys_and_exit(void) {
  ANSWER(pthread_key_create(&key, count_destruction), 0);
  total = 0;
  run_three(exit_with_key, NULL);
  ANSWER(finish(start(exit_with_key, NULL)), &total);
  ANSWER(total, 12);
  ANSWER(pthread_key_delete(key), 0);
}

typedef struct {
  mtx_t mutex;
  cnd_t changed;
  once_flag flag;
  int arrived;
} c11_meeting;

static int meet_in_c11(void *argument) {
  c11_meeting *meeting = argument;
  call_once(&meeting->flag, add_slowly);
  thrd_yield();
  ANSWER(thrd_sleep(&(struct timespec){.tv_nsec = 1000}, NULL), 0);
  ANSWER(mtx_lock(&meeting->mutex), thrd_success);
  if (++meeting->arrived == 2) ANSWER(cnd_signal(&meeting->changed), thrd_success);
  while (meeting->arrived < 2) ANSWER(cnd_wait(&meeting->changed, &meeting->mutex), thrd_success);
  ANSWER(mtx_unlock(&meeting->mutex), thrd_success);
  return -7;
}

static void c11_threads(void) {
  c11_meeting meeting = {.flag = ONCE_FLAG_INIT};
  mtx_init(&meeting.mutex, mtx_timed);
  cnd_init(&meeting.changed);
  total = 0;
  thrd_t thread;
  int result = 0;
  ANSWER(thrd_create(&thread, meet_in_c11, &meeting), thrd_success);
  ANSWER(thrd_equal(thread, thrd_current()), false);
  meet_in_c11(&meeting);
  ANSWER(thrd_join(thread, &result), thrd_success);
  ANSWER(result + total, -6);
  ANSWER(mtx_trylock(&meeting.mutex), thrd_success);
  ANSWER(mtx_trylock(&meeting.mutex), thrd_busy);
  struct timespec time = soon(CLOCK_REALTIME);
  ANSWER(mtx_timedlock(&meeting.mutex, &time), thrd_timedout);
  while ((result = cnd_timedwait(&meeting.changed, &meeting.mutex, &time)) == thrd_success)
    continue;
  ANSWER(result, thrd_timedout);
  mtx_unlock(&meeting.mutex);
  cnd_destroy(&meeting.changed);
  mtx_destroy(&meeting.mutex);
}

// ---- cancellation

// Only a whole program has a model of the last way to wait, a poll.
#ifdef AS_TARGET
enum { WAYS_TO_WAIT = 5 };
#else
enum { WAYS_TO_WAIT = 6 };
#endif

static pthread_mutex_t waiters_lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static sem_t never;
static pthread_t first_thread;
static int silent_pipe[2];
static int way;
static int cleanups;

static void clean_up(void *unused) {
  (void)unused;
  usleep(1);
  ANSWER(pthread_mutex_unlock(&waiters_lock), 0);
  cleanups++;
}

static void *wait_for_ever(void *unused) {
  static pthread_cond_t unchanged = PTHREAD_COND_INITIALIZER;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
  usleep(100);
  pthread_mutex_lock(&waiters_lock);
  pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
  pthread_cleanup_push(clean_up, NULL);
  while (way == 0) pthread_cond_wait(&unchanged, &waiters_lock);
  while (way == 1) nanosleep(&(struct timespec){.tv_sec = 1000}, NULL);
  while (way == 2) sem_wait(&never);
  while (way == 3) pthread_join(first_thread, NULL);
  while (way == 4) pthread_testcancel();
  while (way == 5) poll(&(struct pollfd){.fd = silent_pipe[0], .events = POLLIN}, 1, -1);
  pthread_cleanup_pop(0);
  return unused;
}

static void cancellation(void) {
  sem_init(&never, 0, 0);
  ANSWER(pipe(silent_pipe), 0);
  cleanups = 0;
  first_thread = pthread_self();
  for (way = 0; way < WAYS_TO_WAIT; way++) {
    pthread_t waiter;
    ANSWER(pthread_create(&waiter, NULL, wait_for_ever, NULL), 0);
    usleep(100);
    ANSWER(pthread_cancel(waiter), 0);
    void *result = NULL;
    ANSWER(pthread_join(waiter, &result), 0);
    ANSWER(result, PTHREAD_CANCELED);
    ANSWER(cleanups, way + 1);
  }
  close(silent_pipe[0]);
  close(silent_pipe[1]);
}

static const probe probes[] = {{"timed-and-try-locks", timed_and_try_locks},
                               {"recursive-lock", recursive_lock},
                               {"error-checking-lock", error_checking_lock},
                               {"read-write-lock", read_write_lock},
                               {"spin-lock", spin_lock},
                               {"conditions", conditions},
                               {"semaphore", semaphore},
                               {"barrier", barrier},
                               {"once", once},
                               {"futex", futex},
                               {"yield-and-sleep", yield_and_sleep},
                               {"join-and-detach", join_and_detach},
                               {"keys-and-exit", keys_and_exit},
                               {"c11-threads", c11_threads},
                               {"cancellation", cancellation},
                               {NULL, NULL}};

RUN_PROBES(probes)
