// Child processes, cores and signals.
#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "../loaded.h"
#include "transcript.h"

// A shell's cores and its scheduling policy, as a number.
#define REPORT "exit $(( $(nproc) % 16 + 16 * $(cut -d' ' -f41 /proc/self/stat) ))"

static char *const words[] = {"sh", "-c", REPORT, NULL};

static int status_of(pid_t child) {
  int status = 0;
  MUST(waitpid(child, &status, 0) == child);
  return status;
}

static pid_t exec_in_child(int way) {
  pid_t child = way % 2 == 0 ? fork() : _Fork();
  if (child != 0) return child;
  if (way == 0) execv("/bin/sh", words);
  if (way == 1) execvp("sh", words);
  if (way == 2) execvpe("sh", words, environ);
  if (way == 3) execl("/bin/sh", "sh", "-c", REPORT, NULL);
  if (way == 4) execlp("sh", "sh", "-c", REPORT, NULL);
  if (way == 5) execle("/bin/sh", "sh", "-c", REPORT, NULL, environ);
  if (way == 6) fexecve(open("/bin/sh", O_RDONLY), words, environ);
  if (way == 7) execveat(AT_FDCWD, "/bin/sh", words, environ, 0);
  _exit(127);
}

static void children(void) {
  for (int way = 0; way < 8; way++) SHOW(status_of(exec_in_child(way)));
  pid_t child = vfork();
  if (child == 0) {
    execve("/bin/sh", words, environ);
    _exit(127);
  }
  SHOW(status_of(child));
  SHOW(posix_spawn(&child, "/bin/sh", NULL, NULL, words, environ) + status_of(child));
  SHOW(posix_spawnp(&child, "sh", NULL, NULL, words, environ) + status_of(child));
  SHOW(posix_spawn(&child, "/absent", NULL, NULL, words, environ));
  SHOW(system(REPORT));
  SHOW(pclose(popen(REPORT, "r")));
  SHOW(waitpid(-1, NULL, WNOHANG));
  SHOW(sched_getscheduler(0));
}

static void post_from_child(sem_t *semaphore) {
  pid_t child = fork();
  if (child == 0) {
    usleep(3000);
    _exit(sem_post(semaphore));
  }
  SHOW(sem_wait(semaphore));
  SHOW(status_of(child));
}

static void *shared_page(void) {
  return mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static void shared_semaphores(void) {
  char name[48];
  snprintf(name, sizeof name, "/riffle-differential-%d", getpid());
  sem_t *named = sem_open(name, O_CREAT | O_EXCL, 0600, 0);
  sem_unlink(name);
  post_from_child(named);
  sem_t *unnamed = shared_page();
  sem_init(unnamed, 1, 0);
  post_from_child(unnamed);
}

// The child waits until it is woken, whatever the word says, and then answers.
static void shared_futex(void) {
  volatile uint32_t *words_shared = shared_page();
  pid_t child = fork();
  if (child == 0) {
    syscall(SYS_futex, &words_shared[0], FUTEX_WAIT, 0, NULL);
    usleep(50000);
    words_shared[1] = 1;
    _exit(syscall(SYS_futex, &words_shared[1], FUTEX_WAKE, 1) < 0);
  }
  usleep(5000);
  words_shared[0] = 1;
  syscall(SYS_futex, &words_shared[0], FUTEX_WAKE, 1);
  while (words_shared[1] == 0) syscall(SYS_futex, &words_shared[1], FUTEX_WAIT, 0, NULL);
  SHOW(status_of(child));
}

static void sleep_for_a_child(void) {
  volatile int *done = shared_page();
  pid_t child = fork();
  if (child == 0) {
    usleep(3000);
    *done = 1;
    _exit(0);
  }
  sleep(1);
  SHOW(*done);
  SHOW(status_of(child));
}

static void fork_handlers(void) {
  static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
  pthread_rwlock_rdlock(&table);
  pid_t child = fork();
  pthread_rwlock_unlock(&table);
  if (child == 0) _exit(lock_the_library() + pthread_rwlock_trywrlock(&table));
  SHOW(status_of(child));
  SHOW(lock_the_library());
}

static void *show_cores(void *unused) {
  cpu_set_t cores;
  SHOW(sched_getaffinity(0, sizeof cores, &cores) + CPU_COUNT(&cores));
  SHOW(pthread_getaffinity_np(pthread_self(), sizeof cores, &cores) + CPU_COUNT(&cores));
  SHOW(CPU_ISSET(sched_getcpu(), &cores));
  unsigned core = 0;
  SHOW(getcpu(&core, NULL) + CPU_ISSET(core, &cores));
  return unused;
}

static void cores(void) {
  cpu_set_t all;
  cpu_set_t chosen = {0};
  show_cores(NULL);
  SHOW(sched_getaffinity(0, 1, &all));
  SHOW(sched_getaffinity(0, sizeof all, &all));
  SHOW(get_nprocs() >= CPU_COUNT(&all) && get_nprocs_conf() >= get_nprocs());
  SHOW(sysconf(_SC_NPROCESSORS_ONLN) - get_nprocs());
  SHOW(sysconf(_SC_PAGESIZE));
  SHOW(sysconf(-1));
  SHOW(sched_setaffinity(0, sizeof chosen, &chosen));
  CPU_SET(sched_getcpu(), &chosen);
  SHOW(pthread_setaffinity_np(pthread_self(), sizeof chosen, &chosen));
  finish(start(show_cores, NULL));
  SHOW(status_of(exec_in_child(0)));
  SHOW(sched_setaffinity(0, sizeof all, &all));

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setaffinity_np(&attributes, sizeof chosen, &chosen);
  pthread_t thread;
  MUST(pthread_create(&thread, &attributes, show_cores, NULL) == 0);
  finish(thread);
  CPU_ZERO(&chosen);
  CPU_SET(CPU_SETSIZE - 1, &chosen);
  pthread_attr_setaffinity_np(&attributes, sizeof chosen, &chosen);
  SHOW(pthread_create(&thread, &attributes, show_cores, NULL));
}

static void ignore(int number) {
  (void)number;
}

// None of these timers comes due.
static void signals(void) {
  SHOW(signal(SIGKILL, ignore) == SIG_ERR ? -1 : 0);
  SHOW(sysv_signal(SIGUSR2, ignore) == SIG_DFL);
  SHOW(sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL));
  SHOW(sigaction(0, NULL, NULL));
  SHOW(kill(getpid(), 0));
  SHOW(kill(getpid(), 999));
  SHOW(ualarm(0, 0));
  SHOW(alarm(1000));
  SHOW(alarm(0) > 900);
  SHOW(setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {.tv_usec = -1}}, NULL));
  timer_t timer = NULL;
  SHOW(timer_create(99, NULL, &timer));
  SHOW(timer_create(CLOCK_MONOTONIC, NULL, &timer));
  struct itimerspec setting = {.it_value = {.tv_sec = soon(CLOCK_MONOTONIC)->tv_sec + 1000}};
  SHOW(timer_settime(timer, TIMER_ABSTIME, &setting, NULL));
  SHOW(timer_gettime(timer, &setting) + (labs(setting.it_value.tv_sec - 1000) < 100));
  SHOW(timer_settime(timer, 0, &(struct itimerspec){.it_value = *BAD_TIME}, NULL));
  SHOW(timer_delete(timer));
}

const section process_sections[] = {{"children", children},
                                    {"shared-semaphores", shared_semaphores},
                                    {"shared-futex", shared_futex},
                                    {"sleep-for-a-child", sleep_for_a_child},
                                    {"fork-handlers", fork_handlers},
                                    {"cores", cores},
                                    {"signals", signals},
                                    {NULL, NULL}};
