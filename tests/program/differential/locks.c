// Locks, conditions, semaphores, barriers and futexes.
#include <limits.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <threads.h>

#include "transcript.h"

static void make_mutex(pthread_mutex_t *mutex, int type) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, type);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_PRIVATE);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_STALLED);
  SHOW(pthread_mutex_init(mutex, &attributes));
}

static void *find_mutex_held(void *mutex) {
  SHOW(pthread_mutex_trylock(mutex));
  SHOW(pthread_mutex_timedlock(mutex, soon(CLOCK_REALTIME)));
  SHOW(pthread_mutex_timedlock(mutex, BAD_TIME));
  SHOW(pthread_mutex_timedlock(mutex, LONG_AGO));
  SHOW(pthread_mutex_clocklock(mutex, CLOCK_MONOTONIC, soon(CLOCK_MONOTONIC)));
  SHOW(pthread_mutex_clocklock(mutex, CLOCK_BOOTTIME, LONG_AGO));
  return NULL;
}

static void mutexes(void) {
  const int types[] = {PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_ERRORCHECK,
                       PTHREAD_MUTEX_ADAPTIVE_NP};
  for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
    pthread_mutex_t mutex;
    make_mutex(&mutex, types[i]);
    SHOW(pthread_mutex_timedlock(&mutex, BAD_TIME));
    finish(start(find_mutex_held, &mutex));
    SHOW(pthread_mutex_trylock(&mutex));
    SHOW(pthread_mutex_timedlock(&mutex, soon(CLOCK_REALTIME)));
    SHOW(pthread_mutex_unlock(&mutex));
    bool checks_owner = types[i] == PTHREAD_MUTEX_RECURSIVE || types[i] == PTHREAD_MUTEX_ERRORCHECK;
    for (int more = 0; more < 3 && checks_owner; more++) SHOW(pthread_mutex_unlock(&mutex));
    SHOW(pthread_mutex_destroy(&mutex));
  }
}

static void locks_set_up_again(void) {
  static union {
    pthread_mutex_t mutex;
    pthread_rwlock_t rwlock;
    pthread_spinlock_t spin;
    pthread_cond_t cond;
  } place;
  for (int round = 0; round < 2; round++) {
    make_mutex(&place.mutex, PTHREAD_MUTEX_RECURSIVE);
    SHOW(pthread_mutex_lock(&place.mutex));
    SHOW(pthread_mutex_lock(&place.mutex));
    place.mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    SHOW(pthread_mutex_lock(&place.mutex));
    SHOW(pthread_cond_init(&place.cond, NULL));
    SHOW(pthread_cond_destroy(&place.cond));
    SHOW(pthread_rwlock_init(&place.rwlock, NULL));
    SHOW(pthread_rwlock_rdlock(&place.rwlock));
    place.rwlock = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    SHOW(pthread_rwlock_wrlock(&place.rwlock));
    SHOW(pthread_spin_init(&place.spin, PTHREAD_PROCESS_PRIVATE));
    SHOW(pthread_spin_lock(&place.spin));
    SHOW(pthread_spin_trylock(&place.spin));
  }
  SHOW(pthread_spin_unlock(&place.spin));
  make_mutex(&place.mutex, PTHREAD_MUTEX_NORMAL);
  SHOW(pthread_mutex_trylock(&place.mutex));
  make_mutex(&place.mutex, PTHREAD_MUTEX_NORMAL);
  SHOW(pthread_mutex_destroy(&place.mutex));
}

static int let_go(pthread_rwlock_t *lock, int error) {
  return error == 0 ? pthread_rwlock_unlock(lock) : error;
}

static void *try_rwlock(void *lock) {
  SHOW(let_go(lock, pthread_rwlock_tryrdlock(lock)));
  SHOW(let_go(lock, pthread_rwlock_trywrlock(lock)));
  SHOW(let_go(lock, pthread_rwlock_timedrdlock(lock, soon(CLOCK_REALTIME))));
  SHOW(let_go(lock, pthread_rwlock_timedwrlock(lock, LONG_AGO)));
  SHOW(let_go(lock, pthread_rwlock_timedrdlock(lock, BAD_TIME)));
  SHOW(let_go(lock, pthread_rwlock_clockrdlock(lock, CLOCK_MONOTONIC, soon(CLOCK_MONOTONIC))));
  SHOW(let_go(lock, pthread_rwlock_clockwrlock(lock, CLOCK_MONOTONIC, soon(CLOCK_MONOTONIC))));
  SHOW(let_go(lock, pthread_rwlock_clockrdlock(lock, CLOCK_BOOTTIME, LONG_AGO)));
  return NULL;
}

static void rwlocks(void) {
  for (int kind = 0; kind <= PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP; kind++) {
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setkind_np(&attributes, kind);
    SHOW(pthread_rwlockattr_setpshared(&attributes, -7));
    pthread_rwlock_t lock;
    pthread_rwlock_init(&lock, &attributes);
    try_rwlock(&lock);
    SHOW(pthread_rwlock_rdlock(&lock));
    finish(start(try_rwlock, &lock));
    SHOW(pthread_rwlock_unlock(&lock));
    SHOW(pthread_rwlock_wrlock(&lock));
    try_rwlock(&lock);
    finish(start(try_rwlock, &lock));
    SHOW(pthread_rwlock_unlock(&lock));
    SHOW(pthread_rwlock_destroy(&lock));
  }
}

static int time_out(pthread_cond_t *cond, pthread_mutex_t *mutex, const struct timespec *time) {
  int error = 0;
  while (error == 0) error = pthread_cond_timedwait(cond, mutex, time);
  return error;
}

static void conditions(void) {
  for (clockid_t clock = CLOCK_REALTIME; clock <= CLOCK_MONOTONIC; clock++) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, clock);
    pthread_cond_t cond;
    pthread_cond_init(&cond, &attributes);
    pthread_mutex_t mutex;
    make_mutex(&mutex, PTHREAD_MUTEX_ERRORCHECK);
    SHOW(pthread_cond_wait(&cond, &mutex));
    SHOW(pthread_cond_signal(&cond));
    SHOW(pthread_cond_broadcast(&cond));
    pthread_mutex_lock(&mutex);
    const struct timespec deadline = *soon(clock);
    SHOW(time_out(&cond, &mutex, &deadline));
    SHOW(now_ns(clock) >= ns_of(deadline));
    SHOW(now_ns(clock) - ns_of(deadline) < (int64_t)86400 * SECOND_NS);
    SHOW(time_out(&cond, &mutex, LONG_AGO));
    SHOW(time_out(&cond, &mutex, BAD_TIME));
    SHOW(pthread_cond_clockwait(&cond, &mutex, clock, LONG_AGO));
    SHOW(pthread_cond_clockwait(&cond, &mutex, CLOCK_TAI, LONG_AGO));
    SHOW(pthread_mutex_unlock(&mutex));
    SHOW(pthread_cond_destroy(&cond));
  }
}

static pthread_cond_t tried;
static sem_t has_tried;

static void *try_and_tell(void *mutex) {
  find_mutex_held(mutex);
  sem_post(&has_tried);
  return NULL;
}

static void wait_with_two_holds(void) {
  pthread_mutex_t mutex;
  make_mutex(&mutex, PTHREAD_MUTEX_RECURSIVE);
  sem_init(&has_tried, 0, 0);
  pthread_mutex_lock(&mutex);
  pthread_mutex_lock(&mutex);
  pthread_t other = start(try_and_tell, &mutex);
  while (sem_trywait(&has_tried) != 0) {
    int64_t ns = now_ns(CLOCK_REALTIME) + MILLISECOND_NS;
    time_out(&tried, &mutex, &(struct timespec){ns / SECOND_NS, ns % SECOND_NS});
  }
  finish(other);
  for (int i = 0; i < 3; i++) SHOW(pthread_mutex_unlock(&mutex));
}

static void semaphores(void) {
  sem_t tokens;
  for (unsigned count = 0; count <= 9; count += 9) {
    int left = 0;
    sem_init(&tokens, 0, count);
    SHOW(sem_trywait(&tokens));
    SHOW(sem_timedwait(&tokens, soon(CLOCK_REALTIME)));
    SHOW(sem_timedwait(&tokens, LONG_AGO));
    SHOW(sem_timedwait(&tokens, BAD_TIME));
    SHOW(sem_clockwait(&tokens, CLOCK_MONOTONIC, soon(CLOCK_MONOTONIC)));
    SHOW(sem_clockwait(&tokens, CLOCK_BOOTTIME, LONG_AGO));
    SHOW(sem_post(&tokens));
    SHOW(sem_wait(&tokens));
    SHOW(sem_getvalue(&tokens, &left) + left);
    SHOW(sem_destroy(&tokens));
  }
  sem_init(&tokens, 0, SEM_VALUE_MAX);
  SHOW(sem_post(&tokens));
}

static void *arrive(void *barrier) {
  int answer = pthread_barrier_wait(barrier);
  return answer == PTHREAD_BARRIER_SERIAL_THREAD ? barrier : NULL;
}

static void greet(void) {
  SHOW(1);
}

static void barriers_and_once(void) {
  pthread_barrierattr_t attributes;
  pthread_barrierattr_init(&attributes);
  SHOW(pthread_barrierattr_setpshared(&attributes, -7));
  for (unsigned parties = 1; parties <= 3; parties++) {
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, &attributes, parties);
    pthread_t threads[3];
    for (unsigned i = 0; i < parties; i++) threads[i] = start(arrive, &barrier);
    int leaders = 0;
    for (unsigned i = 0; i < parties; i++) leaders += finish(threads[i]) != NULL;
    SHOW(leaders);
    SHOW(pthread_barrier_destroy(&barrier));
  }
  pthread_once_t flag = PTHREAD_ONCE_INIT;
  SHOW(pthread_once(&flag, greet));
  SHOW(pthread_once(&flag, greet));
  call_once(&(once_flag){0}, greet);
  flockfile(stderr);
  SHOW(ftrylockfile(stderr));
  funlockfile(stderr);
  funlockfile(stderr);
}

static long futex(void *word, int operation, int value, const void *time, uint32_t bits) {
  bool waits = (operation & FUTEX_CMD_MASK) != FUTEX_WAKE;
  for (;;) {
    long result = syscall(SYS_futex, word, operation, value, time, NULL, bits);
    if (result != 0 || !waits) return result;
  }
}

static void futexes(void) {
  uint32_t words[2] = {0};
  const struct timespec moment = {.tv_nsec = MILLISECOND_NS};
  SHOW(futex(words, FUTEX_WAIT, 1, NULL, 0));
  SHOW(futex(words, FUTEX_WAIT_PRIVATE, 0, &moment, 0));
  SHOW(futex(words, FUTEX_WAIT, 0, BAD_TIME, 0));
  SHOW(futex(words, FUTEX_WAIT, 0, LONG_AGO, 0));
  SHOW(futex((char *)words + 1, FUTEX_WAIT, 0, NULL, 0));
  SHOW(futex(NULL, FUTEX_WAIT, 0, NULL, 0));
  SHOW(futex(words, FUTEX_WAIT_BITSET, 0, NULL, 0));
  SHOW(futex(words, FUTEX_WAIT_BITSET, 0, soon(CLOCK_MONOTONIC), FUTEX_BITSET_MATCH_ANY));
  SHOW(futex(words, FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME, 0, soon(CLOCK_REALTIME), ~0U));
  SHOW(futex(words, FUTEX_WAKE, INT_MAX, NULL, 0));
  SHOW(futex(words, FUTEX_WAKE | FUTEX_CLOCK_REALTIME, 1, NULL, 0));
  SHOW(futex((char *)words + 1, FUTEX_WAKE_PRIVATE, 1, NULL, 0));
}

static struct {
  mtx_t mutex;
  cnd_t changed;
  tss_t key;
  bool is_done;
} c11;

static int tell_in_c11(void *unused) {
  (void)unused;
  mtx_lock(&c11.mutex);
  c11.is_done = true;
  SHOW(tss_set(c11.key, &c11));
  SHOW(cnd_signal(&c11.changed));
  SHOW(cnd_broadcast(&c11.changed));
  mtx_unlock(&c11.mutex);
  thrd_yield();
  thrd_exit(-3);
}

static int return_at_once(void *unused) {
  return unused != NULL;
}

static void c11_threads(void) {
  mtx_init(&c11.mutex, mtx_timed);
  cnd_init(&c11.changed);
  tss_create(&c11.key, NULL);
  c11.is_done = false;
  SHOW(mtx_lock(&c11.mutex));
  SHOW(mtx_trylock(&c11.mutex));
  SHOW(mtx_timedlock(&c11.mutex, soon(CLOCK_REALTIME)));
  SHOW(cnd_timedwait(&c11.changed, &c11.mutex, LONG_AGO));
  SHOW(cnd_timedwait(&c11.changed, &c11.mutex, BAD_TIME));
  SHOW(thrd_sleep(BAD_TIME, NULL));
  SHOW(thrd_join(thrd_current(), NULL));
  thrd_t thread;
  SHOW(thrd_create(&thread, tell_in_c11, NULL));
  while (!c11.is_done) cnd_wait(&c11.changed, &c11.mutex);
  SHOW(mtx_unlock(&c11.mutex));
  int result = 0;
  SHOW(thrd_join(thread, &result) + result);
  thrd_create(&thread, return_at_once, NULL);
  SHOW(thrd_detach(thread));
  tss_delete(c11.key);
  cnd_destroy(&c11.changed);
  mtx_destroy(&c11.mutex);
}

static pthread_mutex_t robust;

static void *end_holding(void *unused) {
  SHOW(pthread_mutex_lock(&robust));
  return unused;
}

static void robust_mutexes(void) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&robust, &attributes);
  SHOW(pthread_mutex_unlock(&robust));
  finish(start(end_holding, NULL));
  SHOW(pthread_mutex_trylock(&robust));
  SHOW(pthread_mutex_consistent(&robust));
  SHOW(pthread_mutex_consistent(&robust));
  SHOW(pthread_mutex_unlock(&robust));
  finish(start(end_holding, NULL));
  SHOW(pthread_mutex_lock(&robust));
  SHOW(pthread_mutex_unlock(&robust));
  SHOW(pthread_mutex_lock(&robust));
  SHOW(pthread_mutex_destroy(&robust));
  pthread_mutex_init(&robust, &attributes);
  SHOW(pthread_mutex_lock(&robust));
  SHOW(pthread_mutex_unlock(&robust));
}

const section lock_sections[] = {{"robust-mutexes", robust_mutexes},
                                 {"mutexes", mutexes},
                                 {"locks-set-up-again", locks_set_up_again},
                                 {"rwlocks", rwlocks},
                                 {"conditions", conditions},
                                 {"wait-with-two-holds", wait_with_two_holds},
                                 {"semaphores", semaphores},
                                 {"barriers-and-once", barriers_and_once},
                                 {"futexes", futexes},
                                 {"c11-threads", c11_threads},
                                 {NULL, NULL}};
