// Three threads of ten lock, increment, unlock rounds. Given a number, it instead times that many
// bare forks of itself (fork, _exit and wait), first freely and then kept on one core.
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 3, ROUNDS = 10 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int counter;

static void *count(void *unused) {
  for (int i = 0; i < ROUNDS; i++) {
    pthread_mutex_lock(&lock);
    counter++;
    pthread_mutex_unlock(&lock);
  }
  return unused;
}

static double now_s(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double forks_per_s(long forks) {
  double started_s = now_s();
  for (long i = 0; i < forks; i++) {
    pid_t child = fork();
    if (child == 0) _exit(0);
    if (child < 0 || waitpid(child, NULL, 0) != child) exit(1);
  }
  return (double)forks / (now_s() - started_s);
}

static int time_forks(long forks) {
  double free_rate = forks_per_s(forks);
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET((size_t)sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  printf("{\"free\":%f,\"pinned\":%f}\n", free_rate, forks_per_s(forks));
  return 0;
}

int main(int word_count, char **words) {
  if (word_count > 1) return time_forks(strtol(words[1], NULL, 10));
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, count, NULL);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  return counter != THREADS * ROUNDS;
}
