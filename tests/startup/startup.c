// Programs with a long start-up: `startup NAME`. Each start-up writes a byte to $STARTS, which is a
// descriptor, and takes as many locks more as $MORE says. With $BUG, two threads may lose an
// update.
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int total;

static void need(bool done) {
  if (!done) abort();
}

static int number_in(const char *variable) {
  const char *text = getenv(variable);
  return text != NULL ? (int)strtol(text, NULL, 10) : 0;
}

static void take_and_drop(pthread_mutex_t *mutex) {
  pthread_mutex_lock(mutex);
  pthread_mutex_unlock(mutex);
}

static void start_up(void) {
  need(getrandom(&(char){0}, 1, 0) == 1);
  if (number_in("STARTS") != 0) need(write(number_in("STARTS"), "s", 1) == 1);
  for (int i = 0; i < 3000 + number_in("MORE"); i++) take_and_drop(&lock);
}

static void add_one(void) {
  pthread_mutex_lock(&lock);
  int seen = total;
  if (getenv("BUG") != NULL) {
    pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&lock);
  }
  total = seen + 1;
  pthread_mutex_unlock(&lock);
}

static void *adder(void *unused) {
  add_one();
  return unused;
}

static void race(void) {
  pthread_t thread;
  need(pthread_create(&thread, NULL, adder, NULL) == 0);
  add_one();
  pthread_join(thread, NULL);
  assert(total == 2);
}

static void plain(void) {
  start_up();
  race();
}

static void crashes(void) {
  plain();
  raise(SIGSEGV);
}

static void crashes_the_server(void) {
  plain();
  int parent = 0;
  FILE *status = fopen("/proc/self/status", "r");
  for (char line[256]; status != NULL && fgets(line, sizeof line, status) != NULL;) {
    if (strncmp(line, "PPid:", 5) == 0) parent = (int)strtol(line + 5, NULL, 10);
  }
  need(parent > 1 && fclose(status) == 0 && kill(parent, SIGSEGV) == 0);
}

static void deadlocks(void) {
  pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
  plain();
  pthread_mutex_lock(&held);
  pthread_mutex_lock(&held);
}

static void *from_pool(const char *name) {
  void *pool = dlopen(getenv("POOL"), RTLD_NOW);
  need(pool != NULL);
  return dlsym(pool, name);
}

static void uses_a_pool(void) {
  void (*run)(void (*)(void)) = (void (*)(void (*)(void)))from_pool("pool_run");
  start_up();
  run(add_one);
  add_one();
  ((void (*)(void))from_pool("pool_wait"))();
  assert(total == 2);
}

static void trusts_its_pool(void) {
  assert(((bool (*)(void))from_pool("pool_is_ready"))());
}

// ---- what a start-up leaves, which no run may find used

static void reads_on(void) {
  int file = open("/proc/self/exe", O_RDONLY);
  need(file >= 0 && read(file, &(char){0}, 1) == 1);
  plain();
  assert(lseek(file, 1, SEEK_CUR) == 2);
}

static void keeps_a_pipe(void) {
  int ends[2];
  start_up();
  need(pipe(ends) == 0 && write(ends[1], "a", 1) == 1);
  for (int i = 0; i < 3000; i++) take_and_drop(&lock);
  race();
  char bytes[2];
  need(read(ends[0], bytes, 2) == 1 && bytes[0] == 'a' && write(ends[1], "b", 1) == 1);
}

static void shares_memory(void) {
  int *count = mmap(NULL, 4, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  need(count != MAP_FAILED);
  plain();
  need(++*count == 1);
}

static void writes_before(void) {
  need(close(creat("early", 0600)) == 0);
  plain();
  assert(access("early", F_OK) == 0);
}

static void writes_before_and_after(void) {
  writes_before();
  need(unlink("early") == 0);
}

static void knows_its_id(void) {
  pid_t id = getpid();
  plain();
  assert(getpid() == id && gettid() == id && kill(id, 0) == 0);
}

static void tells_a_child_its_id(void) {
  pid_t id = getpid();
  plain();
  pid_t child = fork();
  if (child == 0) _exit(getppid() != id);
  int status = 1;
  need(wait(&status) == child && status == 0);
}

// ---- other shapes of program

// With $CARELESS, it takes a failed read for the end of its input.
static void reads_its_input(void) {
  start_up();
  FILE *input = fopen("input", "r");
  need(input != NULL);
  for (int byte; (byte = getc(input)) != EOF;) putchar(byte);
  need(!ferror(input) || getenv("CARELESS") != NULL);
  need(fclose(input) == 0);
  race();
}

static void crashes_if_output_stays_broken(void) {
  start_up();
  int failures = 0;
  while (write(STDOUT_FILENO, "a", 1) < 0 && errno == EIO) {
    if (++failures == 20) raise(SIGSEGV);
  }
  exit(failures > 0 || errno == ENOSPC);
}

static void forks_and_races(void) {
  if (fork() == 0) {
    race();
    _exit(0);
  }
  int status = 1;
  wait(&status);
  exit(status != 0);
}

static void *hold_across_a_point(void *unused) {
  static pthread_mutex_t inner = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  take_and_drop(&inner);
  pthread_mutex_unlock(&lock);
  return unused;
}

static void forks_beside_a_holder(void) {
  pthread_t thread;
  need(pthread_create(&thread, NULL, hold_across_a_point, NULL) == 0);
  if (fork() == 0) {
    need(pthread_create(&thread, NULL, adder, NULL) == 0 && pthread_join(thread, NULL) == 0);
    _exit(0);
  }
  wait(NULL);
}

static void *meet(void *barrier) {
  pthread_barrier_wait(barrier);
  return NULL;
}

static void has_many_threads(void) {
  enum { COUNT = 600 };
  static pthread_t threads[COUNT];
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, NULL, COUNT);
  for (size_t i = 0; i < COUNT; i++) need(pthread_create(&threads[i], NULL, meet, &barrier) == 0);
  for (size_t i = 0; i < COUNT; i++) pthread_join(threads[i], NULL);
}

// Its one lost update lies among thousands of steps that do not matter.
static void *add_among_many(void *unused) {
  static pthread_mutex_t busy = PTHREAD_MUTEX_INITIALIZER;
  for (int i = 0; i < 1500; i++) {
    take_and_drop(&busy);
    if (i == 1200) add_one();
  }
  return unused;
}

static void runs_long(void) {
  pthread_t threads[3];
  for (size_t i = 0; i < 3; i++) need(pthread_create(&threads[i], NULL, add_among_many, NULL) == 0);
  for (size_t i = 0; i < 3; i++) pthread_join(threads[i], NULL);
  for (int i = 0; i < 50; i++) take_and_drop(&lock);
  assert(total == 3);
}

static void *idle(void *unused) {
  return unused;
}

static void barely_meets(void) {
  pthread_t thread;
  need(pthread_create(&thread, NULL, idle, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

int main(int count, char **words) {
#define NAMED(function) {#function, function}
  static const struct {
    const char *name;
    void (*run)(void);
  } programs[] = {NAMED(plain),
                  NAMED(crashes),
                  NAMED(crashes_the_server),
                  NAMED(deadlocks),
                  NAMED(uses_a_pool),
                  NAMED(trusts_its_pool),
                  NAMED(reads_on),
                  NAMED(keeps_a_pipe),
                  NAMED(shares_memory),
                  NAMED(writes_before),
                  NAMED(writes_before_and_after),
                  NAMED(knows_its_id),
                  NAMED(tells_a_child_its_id),
                  NAMED(reads_its_input),
                  NAMED(crashes_if_output_stays_broken),
                  NAMED(forks_and_races),
                  NAMED(forks_beside_a_holder),
                  NAMED(has_many_threads),
                  NAMED(runs_long),
                  NAMED(barely_meets)};
  for (size_t i = 0; i < sizeof programs / sizeof *programs && count == 2; i++) {
    if (strcmp(words[1], programs[i].name) != 0) continue;
    programs[i].run();
    return 0;
  }
  return 2;
}
