// failing NAME [right]: one way to mishandle a failed or disturbed call, or with "right", its twin.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_right;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t ready;

static void notice(bool failed) {
  if (failed && is_right) exit(1);
}

static void require(bool done) {
  if (!done) exit(1);
}

static void say(const char *text) {
  require(fputs(text, stdout) >= 0 && fflush(stdout) == 0);
}

static void put(int file, const char *text, size_t size) {
  require(write(file, text, size) == (ssize_t)size);
}

static void copy(int from, bool stops_if_short) {
  char block[64];
  ssize_t got = 0;
  while ((got = read(from, block, sizeof block)) > 0) {
    put(STDOUT_FILENO, block, (size_t)got);
    if (stops_if_short && got < (ssize_t)sizeof block) break;
  }
  notice(got < 0);
}

static void reads(void) {
  copy(STDIN_FILENO, false);
}

static void reads_whole_blocks(void) {
  copy(STDIN_FILENO, !is_right);
}

static void reads_lines(void) {
  for (char line[64]; fgets(line, sizeof line, stdin) != NULL;) say(line);
  notice(ferror(stdin));
}

static void reads_until_the_end(void) {
  while (!feof(stdin)) {
    (void)getchar();
    notice(ferror(stdin));
  }
}

static void prints(void) {
  for (int i = 0; i < 3000; i++) printf("line %d\n", i);
  notice(fflush(stdout) != 0 || ferror(stdout));
}

static void writes_once(void) {
  ssize_t written = write(STDOUT_FILENO, "all or nothing\n", 15);
  require(written >= 0);
  notice(written < 15);
}

static void saves(void) {
  FILE *file = fopen("saved.tmp", "w");
  require(file != NULL && fputs("precious\n", file) >= 0 && fclose(file) == 0);
  notice(rename("saved.tmp", "saved.txt") != 0);
}

static void closes(void) {
  FILE *file = fopen("saved.txt", "w");
  require(file != NULL && fputs("precious\n", file) >= 0);
  notice(fclose(file) != 0);
}

static void syncs(void) {
  bool failed = fsync(STDOUT_FILENO) != 0;
  notice(failed);
  if (!failed) say("durable\n");
}

static void lists(void) {
  DIR *folder = opendir("/usr");
  notice(folder == NULL);
  if (folder != NULL) say("listed\n");
}

static void *allocate(void) {
  return malloc(16);
}

// Both calls go through one wrapper, from one function.
static void allocates_rarely(void) {
  for (int i = 0; i < 20000; i++) free(allocate());
  char *rare = allocate();
  notice(rare == NULL);
  rare[0] = 0;  // NOLINT(clang-analyzer-core.NullDereference): the bug
  free(rare);
}

#define TIMES_8(call) call, call, call, call, call, call, call, call

static void allocates_among_many(void) {
  TIMES_8(TIMES_8(require(allocate() != NULL)));
  for (int i = 0; i < 12; i++) {
    char *block = allocate();
    require(block != NULL || i == 6);
    block[0] = 0;  // NOLINT(clang-analyzer-core.NullDereference): the bug
    free(block);
  }
}

static void allocates_to_recover(void) {
  char *first = malloc(1 << 20);
  char *block = first != NULL ? first : malloc(16);
  notice(block == NULL);
  block[0] = 0;  // NOLINT(clang-analyzer-core.NullDereference): the bug
  free(block);
}

static void maps(void) {
  char *page = mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  notice(page == MAP_FAILED);
  page[0] = 0;
}

static void *post(void *unused) {
  sem_post(&ready);
  return unused;
}

static void needs_one_worker(void) {
  int made = 0;
  for (int i = 0; i < 8; i++) made += pthread_create(&(pthread_t){0}, NULL, post, NULL) == 0;
  notice(made == 0);
  sem_wait(&ready);
}

static void ignore(int signal) {
  (void)signal;
}

// HANDLED is a signal's number, and a minus sign asks for SA_RESTART.
static void handle(void) {
  const char *handled = getenv("HANDLED");
  int number = handled != NULL ? (int)strtol(handled, NULL, 10) : 0;
  const struct sigaction action = {.sa_handler = ignore, .sa_flags = number < 0 ? SA_RESTART : 0};
  if (number != 0) sigaction(abs(number), &action, NULL);
}

static int ends[2];

static void *send_a_byte(void *unused) {
  usleep(1000);
  put(ends[1], "x", 1);
  return unused;
}

static void waits_for_a_byte(bool polls) {
  require(pipe(ends) == 0 && pthread_create(&(pthread_t){0}, NULL, send_a_byte, NULL) == 0);
  struct pollfd source = {.fd = ends[0], .events = POLLIN};
  while ((polls ? poll(&source, 1, -1) : read(ends[0], &(char){0}, 1)) != 1) {
    require(is_right && errno == EINTR);
  }
}

static void waits_in_read(void) {
  waits_for_a_byte(false);
}

static void waits_in_poll(void) {
  waits_for_a_byte(true);
}

static void sleeps(void) {
  struct timespec left = {.tv_sec = 1};
  while (nanosleep(&left, &left) != 0) require(is_right && left.tv_sec == 1);
}

static void downloads(void) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  struct sockaddr *named = (struct sockaddr *)&address;
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  int client = socket(AF_INET, SOCK_STREAM, 0);
  require(listener >= 0 && client >= 0);
  require(bind(listener, named, sizeof address) == 0 && listen(listener, 1) == 0);
  getsockname(listener, named, &(socklen_t){sizeof address});
  bool is_refused = connect(client, named, sizeof address) != 0;
  notice(is_refused);
  if (is_refused) return;
  int server = accept(listener, NULL, NULL);
  put(server, "the body\n", 9);
  close(server);
  copy(client, false);
}

static void feeds_a_child(void) {
  require(pipe(ends) == 0);
  if (fork() == 0) {
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);
    _exit(execlp("cat", "cat", NULL));
  }
  close(ends[0]);
  signal(SIGPIPE, is_right ? SIG_DFL : SIG_IGN);
  (void)!write(ends[1], "fed\n", 4);
  close(ends[1]);
  wait(NULL);
}

static void *print_name(void *name) {
  pthread_mutex_lock(&lock);
  notice(fputs(name, stdout) < 0 || fflush(stdout) != 0);
  pthread_mutex_unlock(&lock);
  return NULL;
}

static void prints_in_any_order(void) {
  static char *const names[] = {"one\n", "two\n", "three\n"};
  pthread_t threads[3];
  for (int i = 0; i < 3; i++) require(pthread_create(&threads[i], NULL, print_name, names[i]) == 0);
  for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
}

static void prints_its_id(void) {
  notice(printf("%d\n", getpid()) < 0 || fflush(stdout) != 0);
}

static bool is_bad;

static void *find_bad_input(void *unused) {
  pthread_mutex_lock(&lock);
  is_bad = true;
  pthread_mutex_unlock(&lock);
  return unused;
}

static void rejects_its_input(void) {
  pthread_t thread;
  require(pthread_create(&thread, NULL, find_bad_input, NULL) == 0);
  if (is_right) pthread_join(thread, NULL);
  usleep(100);
  pthread_mutex_lock(&lock);
  exit(is_bad ? 4 : 0);
}

static void floods(void) {
  static const char block[1 << 20];
  for (;;) put(STDOUT_FILENO, block, sizeof block);
}

static void only_complains(void) {
  fputs("a complaint\n", stderr);
}

// As GLib does at a fatal error. Unless it is right, it does so with no cause.
static void stops_at_a_breakpoint(void) {
  if (open(".", O_RDONLY) < 0 || !is_right) raise(SIGTRAP);
}

#define SUBJECT(name) {#name, name}

int main(int count, char **words) {
  static const struct {
    const char *name;
    void (*run)(void);
  } subjects[] = {SUBJECT(reads),
                  SUBJECT(reads_whole_blocks),
                  SUBJECT(reads_lines),
                  SUBJECT(reads_until_the_end),
                  SUBJECT(prints),
                  SUBJECT(writes_once),
                  SUBJECT(saves),
                  SUBJECT(closes),
                  SUBJECT(syncs),
                  SUBJECT(lists),
                  SUBJECT(allocates_rarely),
                  SUBJECT(allocates_among_many),
                  SUBJECT(allocates_to_recover),
                  SUBJECT(maps),
                  SUBJECT(needs_one_worker),
                  SUBJECT(waits_in_read),
                  SUBJECT(waits_in_poll),
                  SUBJECT(sleeps),
                  SUBJECT(downloads),
                  SUBJECT(feeds_a_child),
                  SUBJECT(prints_in_any_order),
                  SUBJECT(prints_its_id),
                  SUBJECT(rejects_its_input),
                  SUBJECT(floods),
                  SUBJECT(only_complains),
                  SUBJECT(stops_at_a_breakpoint)};
  is_right = count > 2;
  sem_init(&ready, 0, 0);
  handle();
  for (size_t i = 0; i < sizeof subjects / sizeof *subjects && count > 1; i++) {
    if (strcmp(words[1], subjects[i].name) != 0) continue;
    subjects[i].run();
    return 0;
  }
  return 2;
}
