// Threads that share something which is easy to overlook. The first argument names the way. Each
// has a bug that needs one preemption, except those that say that they are correct.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_t start(void *(*main)(void *), void *argument) {
  pthread_t thread;
  pthread_create(&thread, NULL, main, argument);
  return thread;
}

static void pass_through(pthread_mutex_t *mutex) {
  pthread_mutex_lock(mutex);
  pthread_mutex_unlock(mutex);
}

static void *clear(void *flag) {
  *(volatile int *)flag = 0;
  return NULL;
}

static void local(void) {
  volatile int is_open = 1;
  pthread_t thread = start(clear, (void *)&is_open);
  if (is_open) assert(is_open);
  pthread_join(thread, NULL);
}

typedef struct {
  long before[40];
  volatile int is_open;
} door;

static void *close_door(void *shared) {
  return clear((void *)&((door *)shared)->is_open);
}

static void member(void) {
  door front = {.is_open = 1};
  pthread_t thread = start(close_door, &front);
  if (front.is_open) assert(front.is_open);
  pthread_join(thread, NULL);
}

static void *run_member(void *unused) {
  member();
  return unused;
}

static void workers_local(void) {
  pthread_join(start(run_member, NULL), NULL);
}

static char *volatile published;

static void *print_to_published(void *unused) {
  snprintf(published, 8, "%d", rand() % 1);  // NOLINT(cert-msc30-c,cert-msc50-cpp)
  return unused;
}

static void local_written_by_libc(void) {
  volatile char text[8] = "1";
  published = (char *)text;
  pthread_t thread = start(print_to_published, NULL);
  if (text[0] == '1') assert(text[0] == '1');
  pthread_join(thread, NULL);
  published = NULL;
}

static void correct_spin_on_local(void) {
  volatile int is_waiting = 1;
  pthread_t thread = start(clear, (void *)&is_waiting);
  while (is_waiting) continue;
  pthread_join(thread, NULL);
}

static void *raise_flag(void *flag) {
  atomic_store((atomic_int *)flag, 1);
  return NULL;
}

static void correct_spin_on_atomic(void) {
  atomic_int flag = 0;
  pthread_t thread = start(raise_flag, &flag);
  while (atomic_load(&flag) == 0) continue;
  pthread_join(thread, NULL);
}

static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static char order[8];

// The two have no lock in common, and libc does their writing.
static void *append_twice(void *letter) {
  for (int i = 0; i < 2; i++) {
    pass_through(&locks[*(char *)letter - 'a']);
    strncat(order, letter, 1);
  }
  pass_through(&locks[*(char *)letter - 'a']);
  return NULL;
}

static void libc_between_locks(void) {
  pthread_t threads[] = {start(append_twice, "a"), start(append_twice, "b")};
  pthread_join(threads[0], NULL);
  pthread_join(threads[1], NULL);
  assert(strcmp(order, "abba") != 0);
}

static int count;

static void *add_in_two_steps(void *unused) {
  pthread_mutex_lock(&locks[0]);
  int before = count;
  pthread_mutex_unlock(&locks[0]);
  pthread_mutex_lock(&locks[0]);
  count = before + 1;
  pthread_mutex_unlock(&locks[0]);
  return unused;
}

static void *set_up(void *unused) {
  for (int i = 0; i < 150000; i++) pass_through(&locks[1]);
  return unused;
}

static void after_long_set_up(void) {
  pthread_join(start(set_up, NULL), NULL);
  pthread_t thread = start(add_in_two_steps, NULL);
  add_in_two_steps(NULL);
  pthread_join(thread, NULL);
  assert(count == 2);
}

static void correct_but_long(void) {
  pthread_t thread = start(set_up, NULL);
  set_up(NULL);
  pthread_join(thread, NULL);
}

int main(int word_count, char **words) {
  static const struct {
    const char *name;
    void (*run)(void);
  } ways[] = {{"local", local},
              {"member", member},
              {"workers-local", workers_local},
              {"local-written-by-libc", local_written_by_libc},
              {"libc-between-locks", libc_between_locks},
              {"after-long-set-up", after_long_set_up},
              {"correct-spin-on-local", correct_spin_on_local},
              {"correct-spin-on-atomic", correct_spin_on_atomic},
              {"correct-but-long", correct_but_long}};
  for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
    if (strcmp(words[word_count - 1], ways[i].name) != 0) continue;
    ways[i].run();
    return 0;
  }
  return 2;
}
