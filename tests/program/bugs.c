// Small programs with one bug each: `bugs NAME` has it, and `bugs NAME fixed` is its corrected
// twin.
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static bool fixed;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static bool ready;

static void run_both(void *(*one)(void *), void *(*other)(void *)) {
  pthread_t threads[2];
  pthread_create(&threads[0], NULL, one, NULL);
  pthread_create(&threads[1], NULL, other, NULL);
  pthread_join(threads[0], NULL);
  pthread_join(threads[1], NULL);
}

// ---- lock order

static pthread_mutex_t second_lock = PTHREAD_MUTEX_INITIALIZER;

static void *lock_both(pthread_mutex_t *outer, pthread_mutex_t *inner) {
  pthread_mutex_lock(outer);
  pthread_mutex_lock(inner);
  pthread_mutex_unlock(inner);
  pthread_mutex_unlock(outer);
  return NULL;
}

static void *lock_forwards(void *unused) {
  (void)unused;
  return lock_both(&lock, &second_lock);
}

static void *lock_backwards(void *unused) {
  return fixed ? lock_forwards(unused) : lock_both(&second_lock, &lock);
}

static void lock_order(void) {
  run_both(lock_forwards, lock_backwards);
}

// ---- conditions

static void *announce(void *unused) {
  pthread_mutex_lock(&lock);
  ready = true;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&lock);
  return unused;
}

static void *wait_after_looking(void *unused) {
  pthread_mutex_lock(&lock);
  bool was_ready = ready;
  pthread_mutex_unlock(&lock);
  pthread_mutex_lock(&lock);
  for (; !(fixed ? ready : was_ready); was_ready = ready) pthread_cond_wait(&changed, &lock);
  pthread_mutex_unlock(&lock);
  return unused;
}

static void lost_wakeup(void) {
  run_both(wait_after_looking, announce);
}

static void *wait_once(void *unused) {
  pthread_mutex_lock(&lock);
  if (!ready) pthread_cond_wait(&changed, &lock);
  while (fixed && !ready) pthread_cond_wait(&changed, &lock);
  assert(ready);
  pthread_mutex_unlock(&lock);
  return unused;
}

static void spurious_wakeup(void) {
  run_both(wait_once, announce);
}

static struct timespec in_a_moment(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  long nanoseconds = now.tv_nsec + 100000000;
  return (struct timespec){now.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

static void *wait_a_moment(void *unused) {
  struct timespec deadline = in_a_moment();
  pthread_mutex_lock(&lock);
  while (!ready) {
    if (pthread_cond_timedwait(&changed, &lock, &deadline) != ETIMEDOUT) continue;
    if (!fixed) break;
    deadline = in_a_moment();
  }
  assert(ready);
  pthread_mutex_unlock(&lock);
  return unused;
}

static void early_timeout(void) {
  run_both(wait_a_moment, announce);
}

// ---- memory: these need `riffle cc`

static atomic_int published, payload;

static void *publish(void *unused) {
  if (fixed) payload = 42;
  published = 1;
  payload = 42;
  return unused;
}

static void *consume(void *unused) {
  if (published) assert(payload == 42);
  return unused;
}

static void two_atomics(void) {
  run_both(publish, consume);
}

static int x;

static void *increment(void *counter) {
  int *target = counter != NULL ? counter : &x;
  if (fixed) pthread_mutex_lock(&lock);
  (*target)++;
  if (fixed) pthread_mutex_unlock(&lock);
  return NULL;
}

static void unlocked_increment(void) {
  run_both(increment, increment);
  assert(x == 2);
}

static void increment_on_stack(void) {
  int counter = 0;
  pthread_t thread;
  pthread_create(&thread, NULL, increment, &counter);
  increment(&counter);
  pthread_join(thread, NULL);
  assert(counter == 2);
}

// ---- the other primitives

static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;

static void *update_table(void *unused) {
  (fixed ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&table_lock);
  int seen = x;
  announce(NULL);
  x = seen + 1;
  pthread_rwlock_unlock(&table_lock);
  return unused;
}

static void write_under_read_lock(void) {
  run_both(update_table, update_table);
  assert(x == 2);
}

static sem_t done;
static int *volatile result;

static void *post_result(void *unused) {
  if (fixed) *result = 1;
  sem_post(&done);
  if (!fixed) *result = 1;
  return unused;
}

static void *free_result(void *unused) {
  sem_wait(&done);
  free(result);
  return unused;
}

// It needs ASan to be seen.
static void use_after_post(void) {
  sem_init(&done, 0, 0);
  result = malloc(sizeof *result);
  run_both(post_result, free_result);
}

// ---- spinning before sleeping

static atomic_bool is_open;

static void *spin_then_sleep(bool yields) {
  for (int i = 0; i < 20; i++) {
    if (is_open) return NULL;
    if (yields) sched_yield();
  }
  sem_wait(&done);
  return NULL;
}

static void *look_then_sleep(void *unused) {
  (void)unused;
  return spin_then_sleep(false);
}

static void *yield_then_sleep(void *unused) {
  (void)unused;
  return spin_then_sleep(true);
}

static void open_for(void *(*waiter)(void *)) {
  sem_init(&done, 0, 0);
  pthread_t thread;
  pthread_create(&thread, NULL, waiter, NULL);
  is_open = true;
  if (fixed) sem_post(&done);
  pthread_join(thread, NULL);
}

static void sleep_after_spins(void) {
  open_for(look_then_sleep);
}

static void sleep_after_yields(void) {
  open_for(yield_then_sleep);
}

// ---- files and pipes

static int ends[2];

static void *append_byte(void *unused) {
  if (fixed) pthread_mutex_lock(&lock);
  ssize_t written = pwrite(ends[0], "x", 1, lseek(ends[0], 0, SEEK_END));
  assert(written == 1);
  if (fixed) pthread_mutex_unlock(&lock);
  return unused;
}

static void lost_append(void) {
  FILE *log = tmpfile();
  assert(log != NULL);
  ends[0] = fileno(log);
  run_both(append_byte, append_byte);
  assert(lseek(ends[0], 0, SEEK_END) == 2);
  fclose(log);
}

static void *write_then_store(void *unused) {
  if (fixed) is_open = true;
  if (write(ends[1], "x", 1) == 1) is_open = true;
  return unused;
}

static void *read_then_load(void *unused) {
  char byte = 0;
  if (read(ends[0], &byte, 1) == 1) assert(is_open);
  return unused;
}

static void store_after_write(void) {
  if (pipe(ends) == 0) run_both(read_then_load, write_then_store);
}

int main(int count, char **words) {
  static const struct {
    const char *name;
    void (*run)(void);
  } bugs[] = {{"lock-order", lock_order},
              {"lost-wakeup", lost_wakeup},
              {"spurious-wakeup", spurious_wakeup},
              {"early-timeout", early_timeout},
              {"two-atomics", two_atomics},
              {"unlocked-increment", unlocked_increment},
              {"increment-on-stack", increment_on_stack},
              {"write-under-read-lock", write_under_read_lock},
              {"sleep-after-spins", sleep_after_spins},
              {"sleep-after-yields", sleep_after_yields},
              {"lost-append", lost_append},
              {"store-after-write", store_after_write},
              {"use-after-post", use_after_post}};
  fixed = count > 2;
  for (size_t i = 0; count > 1 && i < sizeof bugs / sizeof *bugs; i++) {
    if (strcmp(words[1], bugs[i].name) != 0) continue;
    bugs[i].run();
    return 0;
  }
  return 2;
}
