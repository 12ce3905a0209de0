// Programs that are told to stop: `stopping NAME`.
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_stopping;

static void *work(void *unused) {
  for (int i = 0; i < 4 && !is_stopping; i++) {
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
  }
  return unused;
}

static void work_on_two_threads(void) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, work, NULL) != 0) abort();
  work(NULL);
  pthread_join(thread, NULL);
}

static void stop(int number) {
  (void)number;
  is_stopping = true;
}

// NOLINTBEGIN(bugprone-signal-handler): it is the bug
static void stop_under_lock(int number) {
  pthread_mutex_lock(&lock);
  stop(number);
  pthread_mutex_unlock(&lock);
}

static void locks_in_its_handler(void) {
  signal(SIGTERM, stop_under_lock);
  work_on_two_threads();
}
// NOLINTEND(bugprone-signal-handler)

static void exits_with_a_status(void) {
  signal(SIGTERM, stop);
  work_on_two_threads();
  if (is_stopping) exit(128 + SIGTERM);
}

// The signal may come between the test and the wait.
static void pauses_too_late(void) {
  signal(SIGTERM, stop);
  work_on_two_threads();
  if (!is_stopping) pause();
}

static void serves_until_told(void) {
  sigset_t term;
  sigemptyset(&term);
  sigaddset(&term, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &term, NULL);
  work_on_two_threads();
  sigwait(&term, &(int){0});
}

static void ticks_until_told(void) {
  signal(SIGTERM, stop);
  work_on_two_threads();
  while (!is_stopping) sleep(1);
}

static void has_a_watchdog(void) {
  alarm(30);
  work_on_two_threads();
}

static void outsleeps_its_watchdog(void) {
  has_a_watchdog();
  sleep(60);
}

int main(int count, char **words) {
#define NAMED(function) {#function, function}
  static const struct {
    const char *name;
    void (*run)(void);
  } programs[] = {NAMED(work_on_two_threads), NAMED(locks_in_its_handler),
                  NAMED(exits_with_a_status), NAMED(pauses_too_late),
                  NAMED(serves_until_told),   NAMED(ticks_until_told),
                  NAMED(has_a_watchdog),      NAMED(outsleeps_its_watchdog)};
  for (size_t i = 0; i < sizeof programs / sizeof *programs && count == 2; i++) {
    if (strcmp(words[1], programs[i].name) != 0) continue;
    programs[i].run();
    return 0;
  }
  return 2;
}
