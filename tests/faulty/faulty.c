// A subject with one fault, which the variable FAULT chooses. Most need a particular schedule.
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/util.h"
#include "worker/harness/harness.h"
#include "worker/sched/sched.h"

void use_guarded_statics(void);

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t second = PTHREAD_MUTEX_INITIALIZER;
static int count;
static uint32_t rare;
static int *volatile block;

static int add(int amount) {
  pthread_mutex_lock(&first);
  int sum = count += amount;
  pthread_mutex_unlock(&first);
  return sum;
}

// True if the other thread got between this one's two steps.
static bool interleaved(void) {
  int before = add(1);
  return add(1) != before + 1;
}

static void compare_strings(void) {
  static const char *volatile text = "one two";
  static const char *volatile word = "two";
  rf_assert(strstr(text, word) && strcasestr(text, word) && memmem(text, 7, word, 3));
  rf_assert(strcmp(text, word) < 0 && strncmp(text, word, 3) < 0 && memcmp(text, word, 3) < 0);
  rf_assert(strcasecmp(text, word) < 0 && strncasecmp(text, word, 3) < 0);
}

static void none(int id) {
  compare_strings();
  errno = id;
  rf_event("sum is %d", add(1));
  rf_assert(errno == id);
  use_guarded_statics();
}

static void race(int id) {
  if (interleaved() && id == 0) count++;
}

static void leak(int id) {
  if (interleaved() && id == 0) block = malloc(sizeof *block);
  if (id == 0) block = NULL;
}

static void use_after_free(int id) {
  if (id != 0) {
    interleaved();
    return;
  }
  block = calloc(1, sizeof *block);
  free(block);
  if (interleaved()) add(*block);  // NOLINT(clang-analyzer-unix.Malloc): the fault
}

static void uses_own_freed(int id) {
  if (!interleaved() || id != 0) return;
  block = calloc(1, 40);
  free(block);
  add(block[3]);  // NOLINT(clang-analyzer-unix.Malloc): the fault
}

static void writes_wildly(int id) {
  if (interleaved() && id == 0) *(block = (int *)8) = 1;
}

static void deadlock(int id) {
  pthread_mutex_lock(id == 0 ? &first : &second);
  pthread_mutex_lock(id == 0 ? &second : &first);
  pthread_mutex_unlock(&first);
  pthread_mutex_unlock(&second);
}

static void livelock(int id) {
  if (!interleaved() || id != 0) return;
  while (add(0) < 100) usleep(1000);
}

static void misuse(int id) {
  if (interleaved() && id == 0) pthread_mutex_unlock(&second);
}

static void overflow(int id) {
  if (interleaved() && id == 0) add(INT_MAX);
}

static void failed_assert(int id) {
  bool was_interleaved = interleaved();
  assert(!was_interleaved || id != 0);
}

static void crash(int id) {
  if (interleaved() && id == 0) abort();
}

static void two_rules(int id) {
  uint32_t mode = (uint32_t)add(0) % 2;
  if (!interleaved()) return;
  if (id == 0 && mode == 0) rf_fail("value-lost", "The first rule.");
  if (id == 1 && mode == 1) abort();
}

static void waits_for_signal(int id) {
  sigset_t none;
  sigemptyset(&none);
  sigwait(&none, &id);
}

// No interposer knows this call: the watchdog has to name it.
static void locks_file(int id) {
  if (id == 0) flock(open(".", O_RDONLY), LOCK_EX);
  if (id == 0) flock(open(".", O_RDONLY), LOCK_EX);
}

static void exits_thread(int id) {
  add(id);
  pthread_exit(NULL);
}

static void remembers_runs(int id) {
  static int calls;
  pthread_mutex_lock(&first);
  rf_event("call %d by %d", ++calls, id);
  pthread_mutex_unlock(&first);
}

static void fails_once_a_process(int id) {
  static int calls;
  pthread_mutex_lock(&first);
  if (id == 0 && ++calls == 400) rf_fail("assertion", "The 400th call.");
  pthread_mutex_unlock(&first);
}

static void hangs(int id) {
  static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  pthread_mutex_lock(&first);
  while (id == 0) pthread_cond_wait(&never, &first);  // NOLINT(bugprone-infinite-loop): the fault
  pthread_mutex_unlock(&first);
}

// It stands for a fault that no schedule shows, such as one of weak memory.
static void fails_only_free(int id) {
  if (!rf_is_stress() || id != 0) return;
  rf_event("runs free");
  rf_fail("value-lost", "Only free-running threads come here.");
}

static void chatters(int id) {
  for (;;) rf_event("thread %d tries again", id);
}

// Every run adds to a cache, which is no leak; a rare one leaks as well.
static void caches_and_leaks(int id) {
  static void *cache[1 << 16];
  static size_t cached;
  if (id == 0) cache[cached++ % RF_COUNT(cache)] = malloc(1);
  if (id == 0 && rare == 1) block = malloc(sizeof *block);
  if (id == 0) block = NULL;
}

static void misreads(int id) {
  size_t size = 0;
  const uint8_t *input = id == 0 ? rf_input(&size) : NULL;
  rf_assert(size == 0 || input[0] != '!');
}

static bool allocates(void) {
  return rf_choose(RF_CHOICE_ALLOC, 2, __builtin_return_address(0)) == 0;
}

static bool (*volatile allocate)(void) = allocates;

static void ignores_a_failure(int id) {
  for (int i = 0; i < 1000; i++) allocate();
  if (id == 1) rf_assert(allocate());
}

static void breaks_the_scheduler(int id) {
  rf_assert(id != 0);
  rf_observe_end();
}

static void (*fault)(int id);

static void *thread_main(void *id) {
  fault((int)(intptr_t)id);
  return NULL;
}

void rf_test(void) {
  static const struct {
    const char *name;
    void (*run)(int id);
  } faults[] = {{"none", none},
                {"race", race},
                {"leak", leak},
                {"use-after-free", use_after_free},
                {"uses-own-freed", uses_own_freed},
                {"writes-wildly", writes_wildly},
                {"deadlock", deadlock},
                {"livelock", livelock},
                {"misuse", misuse},
                {"overflow", overflow},
                {"assert", failed_assert},
                {"crash", crash},
                {"two-rules", two_rules},
                {"sigwait", waits_for_signal},
                {"flock", locks_file},
                {"pthread-exit", exits_thread},
                {"remembers", remembers_runs},
                {"fails-once", fails_once_a_process},
                {"only-free", fails_only_free},
                {"hang", hangs},
                {"chatters", chatters},
                {"misreads", misreads},
                {"ignores", ignores_a_failure},
                {"breaks-riffle", breaks_the_scheduler},
                {"caches", caches_and_leaks}};
  const char *name = getenv("FAULT");
  for (size_t i = 0; i < RF_COUNT(faults) && name != NULL; i++) {
    if (strcmp(name, faults[i].name) == 0) fault = faults[i].run;
  }
  if (fault == NULL) rf_give_up("set FAULT to the name of a fault");
  count = 0;
  rare = fault == caches_and_leaks ? rf_draw_rare(100, 1, "leaks") : 0;
  pthread_t threads[2];
  for (intptr_t id = 0; id < 2; id++) {
    threads[id] = rf_spawn(thread_main, (void *)id, "worker-%d", (int)id);
  }
  for (int id = 0; id < 2; id++) pthread_join(threads[id], NULL);
}
