// Programs that change files: `files NAME [WORD]`. Each starts a thread, as `riffle run` requires.
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

static void put(const char *path, const char *text) {
  FILE *file = fopen(path, "w");
  assert(file != NULL);
  fputs(text, file);
  fclose(file);
}

static int shell(const char *script) {
  return system(script) != 0;
}

// It fails with a message that holds the inodes.
static int inodes(const char *path) {
  struct stat before;
  struct stat after;
  struct stat made;
  int failures = stat(path, &before);
  put(path, "new");
  put("made", "new");
  failures += stat(path, &after) + stat("made", &made);
  assert(failures == 0 && before.st_ino == after.st_ino && before.st_dev == after.st_dev);
  assert(made.st_dev == before.st_dev);
  printf("made %lu\n", (unsigned long)made.st_ino);
  return 1;
}

static int wait_for_self(const char *path) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
  int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  int client = socket(AF_UNIX, SOCK_STREAM, 0);
  assert(listener >= 0 && client >= 0);
  if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
      listen(listener, 1) != 0 ||
      connect(client, (struct sockaddr *)&address, sizeof address) != 0) {
    return 1;
  }
  int server = accept(listener, NULL, NULL);
  return server < 0 || read(server, &(char){0}, 1) != 1;
}

// It tells a test of its ids through a descriptor that the test handed down.
static int wreck_and_linger(const char *descriptor) {
  put("input", "wrecked");
  put("made", "new");
  unlink("other");
  dprintf((int)strtol(descriptor, NULL, 10), "%d %d\n", getpid(), getppid());
  for (;;) close(open("made", O_WRONLY));
}

static void ignore(int signal) {
  (void)signal;
}

// Natively no signal can make this stat fail.
static int look_under_signals(const char *path) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
  for (int i = 0; i < 20000; i++) {
    if (stat(path, &(struct stat){0}) != 0) return 1;
  }
  return 0;
}

static int overflow(const char *text) {
  put("made", "new");
  char *copy = malloc(strlen(text));
  int size = sprintf(copy, "%s", text);
  free(copy);
  return size == 0;
}

// Runs a command where seccomp is refused, as some sandboxes do.
static int without_seccomp(char **command) {
  struct sock_filter code[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                               BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_seccomp, 0, 1),
                               BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                               BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, code});
  return execv(command[0], command);
}

static void *idle(void *nothing) {
  return nothing;
}

int main(int count, char **words) {
  static const struct {
    const char *name;
    int (*run)(const char *word);
  } programs[] = {{"shell", shell},
                  {"inodes", inodes},
                  {"look-under-signals", look_under_signals},
                  {"overflow", overflow},
                  {"wait-for-self", wait_for_self},
                  {"wreck-and-linger", wreck_and_linger}};
  if (count > 2 && strcmp(words[1], "without-seccomp") == 0) return without_seccomp(words + 2);
  pthread_t thread;
  pthread_create(&thread, NULL, idle, NULL);
  pthread_join(thread, NULL);
  for (size_t i = 0; i < sizeof programs / sizeof *programs && count == 3; i++) {
    if (strcmp(words[1], programs[i].name) == 0) return programs[i].run(words[2]);
  }
  return 2;
}
