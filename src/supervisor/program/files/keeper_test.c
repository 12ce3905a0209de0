#include "supervisor/program/files/keeper.h"

#include <criterion/criterion.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/files.h"
#include "supervisor/program/files/changes.h"
#include "supervisor/program/files/random_calls_test.h"
#include "supervisor/program/files/scratch.h"
#include "supervisor/temporary.h"

enum { NOBODY = 65534, SEEDS = 60, CALLS = 400, MAX_TEXT = 1 << 20 };

// In a child, whose exit status is the low bits of the line that failed.
#define MUST(condition) ((condition) ? (void)0 : _exit(__LINE__ % 255 + 1))

static char top[PATH_MAX];
static char refusal[sizeof((rf_keeper){0}.refusal)];
static char changed[MAX_TEXT];  // a line for each: a letter, a space and the path

static void make_top(void) {
  char *pattern = rf_format("%s/riffle-test-XXXXXX", rf_temporary_folder());
  cr_assert(mkdtemp(pattern) != NULL && realpath(pattern, top) != NULL && chdir(top) == 0);
  free(pattern);
  umask(022);
}

static int open_up(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)kind, (void)walk;
  return S_ISDIR(status->st_mode) ? chmod(path, 0700) : 0;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

static void remove_top(void) {
  nftw(top, open_up, 16, FTW_PHYS);
  nftw(top, remove_one, 16, FTW_PHYS | FTW_DEPTH);
}

TestSuite(keeper, .init = make_top, .fini = remove_top, .timeout = 600);

static void put(const char *path, const char *text) {
  int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
  MUST(file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text) && close(file) == 0);
}

static bool holds(const char *path, const char *text) {
  size_t size = 0;
  char *found = rf_read_file(path, MAX_TEXT, &size);
  bool is_same = found != NULL && strcmp(found, text) == 0;
  free(found);
  return is_same;
}

static void await(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  cr_assert_eq(status, 0, "line %d, less a multiple of 255; %s", WEXITSTATUS(status) - 1, refusal);
}

static void note_changes(rf_view *view) {
  rf_changes changes = rf_list_changes(view);
  char *end = changed;
  *end = '\0';
  for (size_t i = 0; i < changes.count; i++) {
    end += sprintf(end, "%c %s\n", "fdl-"[changes.items[i].change],
                   changes.items[i].path + strlen(top));
  }
  rf_changes_free(&changes);
}

static void under_keeper(void (*act)(void)) {
  rf_keeper keeper = {.left_file = -1};
  cr_assert(rf_keeper_prepare(&keeper));
  pid_t child = fork();
  if (child == 0) {
    MUST(rf_keeper_submit(&keeper));
    act();
    _exit(0);
  }
  rf_keeper_begin(&keeper, child);
  struct pollfd sources[] = {{.fd = keeper.listener, .events = POLLIN},
                             {.fd = (int)syscall(SYS_pidfd_open, child, 0), .events = POLLIN}};
  while (poll(sources, 2, -1) > 0 && sources[1].revents == 0) {
    if ((sources[0].revents & POLLIN) != 0) rf_keeper_serve(&keeper);
  }
  close(sources[1].fd);
  RF_SET_TEXT(refusal, keeper.refusal);
  note_changes(&keeper.view);
  rf_view_reset(&keeper.view);
  cr_assert_eq(rmdir(keeper.scratch), 0, "a reset left files in %s", keeper.scratch);
  rf_keeper_end(&keeper);
  await(child);
}

static char *describe_top(void) {
  char *text = NULL;
  size_t size = 0;
  FILE *memory = open_memstream(&text, &size);
  fputc('\n', memory);
  rf_describe_tree(top, memory);
  fclose(memory);
  return text;
}

static void expect_same_lines(const char *native, const char *kept, uint64_t seed) {
  size_t same = 0;
  for (size_t i = 0; native[i] == kept[i]; i++) {
    if (native[i] == '\0') return;
    if (native[i] == '\n') same = i + 1;
  }
  size_t from = same > 2000 ? same - 2000 : 0;
  cr_assert_fail("seed %lu: after\n%.*s\nnatively: %.*s\nwith the keeper: %.*s",
                 (unsigned long)seed, (int)(same - from), native + from,
                 (int)strcspn(native + same, "\n"), native + same, (int)strcspn(kept + same, "\n"),
                 kept + same);
}

// Runs it, and checks that the real files are as they were.
static void isolated(void (*act)(void)) {
  char *before = describe_top();
  under_keeper(act);
  char *after = describe_top();
  expect_same_lines(before, after, 0);
  free(before);
  free(after);
}

static struct {
  uint64_t seed;
  char home[PATH_MAX];
  int transcript;
} trial;

static void play(void) {
  FILE *transcript = fdopen(trial.transcript, "w");
  if (transcript == NULL) abort();
  rf_make_random_calls(trial.seed, CALLS, trial.home, transcript);
  rf_describe_tree(top, transcript);
  fclose(transcript);
}

static void natively(void (*act)(void)) {
  pid_t child = fork();
  if (child == 0) {
    act();
    _exit(0);
  }
  await(child);
}

static char *transcript_of(void (*run)(void (*)(void))) {
  trial.transcript = memfd_create("transcript", 0);
  run(play);
  char *text = rf_allocate(MAX_TEXT, 1);
  cr_assert_gt(pread(trial.transcript, text, MAX_TEXT - 1, 0), CALLS);
  close(trial.transcript);
  return text;
}

static void plant_tree(void) {
  char *end = stpcpy(trial.home, top);
  for (int i = 0; i <= RF_HIGHEST_CLIMB; i++) end = stpcpy(end, "/m");
  cr_assert(rf_make_folders(trial.home) && chdir(trial.home) == 0);
  cr_assert(rf_make_folders("a/a/a") && rf_make_folders("a/d") && rf_make_folders("d"));
  put("b", "first");
  put("a/b", "second");
  put("a/a/c", "third");
  cr_assert(link("a/b", "d/b") == 0 && symlink("a/a", "c") == 0 && symlink("../b", "a/c") == 0);
  cr_assert(chmod("a/a/c", 0544) == 0 && chdir(top) == 0);
}

static const char *line_for(const char *description, const char *path, size_t length) {
  char *opening = rf_format("\n%s%.*s ", top, (int)length, path);
  const char *line = strstr(description, opening);
  free(opening);
  return line != NULL ? line + 1 : NULL;
}

// A file with several names is listed under those that it was changed through.
static void expect_differences_listed(const char *one, const char *other) {
  for (const char *line = one + 1; *line != '\0'; line = strchr(line, '\n') + 1) {
    const char *path = line + strlen(top);
    size_t length = strcspn(path, " ");
    size_t size = strcspn(line, "\n") + 1;
    const char *twin = line_for(other, path, length);
    if (twin != NULL && strncmp(line, twin, size) == 0) continue;
    bool has_one_name = !memmem(line, size, "links", 5) || memmem(line, size, "links 1 ", 8);
    bool twin_has_one = twin && (!memmem(twin, strcspn(twin, "\n"), "links", 5) ||
                                 memmem(twin, strcspn(twin, "\n"), "links 1 ", 8));
    if (twin != NULL && !(has_one_name && twin_has_one)) continue;
    char *listed = rf_format(" %.*s\n", (int)length, path);
    cr_assert(strstr(changed, listed), "seed %lu: unlisted: %.*s", (unsigned long)trial.seed,
              (int)size, line);
    free(listed);
  }
}

static void expect_true_list(const char *before, const char *after) {
  for (const char *line = changed; *line != '\0'; line = strchr(line, '\n') + 1) {
    size_t length = strcspn(line + 2, "\n");
    bool is_there = line_for(after, line + 2, length) != NULL;
    cr_assert(line[0] == '-' ? !is_there && line_for(before, line + 2, length) : is_there,
              "seed %lu: %.*s", (unsigned long)trial.seed, (int)length + 2, line);
  }
  expect_differences_listed(before, after);
  expect_differences_listed(after, before);
}

static void compare_seeds(uint64_t first) {
  for (trial.seed = first; trial.seed < first + SEEDS; trial.seed++) {
    remove_top();
    make_top();
    plant_tree();
    char *before = describe_top();
    char *kept = transcript_of(isolated);
    cr_assert_str_empty(refusal, "seed %lu: %s", (unsigned long)trial.seed, refusal);
    char *native = transcript_of(natively);
    char *after = describe_top();
    expect_same_lines(native, kept, trial.seed);
    expect_true_list(before, after);
    free(before);
    free(kept);
    free(native);
    free(after);
  }
}

static void give_up_root(void) {
  if (geteuid() != 0) return;
  cr_assert(chown(top, NOBODY, NOBODY) == 0 && setgroups(0, NULL) == 0);
  cr_assert(setgid(NOBODY) == 0 && setuid(NOBODY) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0);
}

Test(keeper, random_calls_answer_as_they_do_natively) {
  compare_seeds(1);
}

Test(keeper, random_calls_meet_an_ordinary_users_permissions) {
  give_up_root();
  compare_seeds(1 + SEEDS);
}

static void remove_while_listing(void) {
  DIR *folder = opendir("many");
  MUST(folder != NULL);
  int handle = dirfd(folder);
  MUST(handle >= 0);
  int count = 0;
  for (const struct dirent *each; (each = readdir(folder)) != NULL;) {
    if (each->d_name[0] == '.') continue;
    MUST(unlinkat(handle, each->d_name, 0) == 0);
    count++;
  }
  MUST(count == 3000 && rmdir("many") == 0);
}

static void fill_many(void) {
  MUST(mkdir("many", 0777) == 0);
  for (int i = 0; i < 3000; i++) {
    char path[32];
    snprintf(path, sizeof path, "many/%d", i);
    put(path, "");
  }
}

static void fill_and_remove(void) {
  fill_many();
  remove_while_listing();
}

Test(keeper, a_long_listing_gives_each_name_once_while_they_are_removed) {
  isolated(fill_and_remove);
  cr_expect_str_empty(changed);
  fill_many();
  isolated(remove_while_listing);
  cr_expect(strncmp(changed, "- /many\n- /many/0\n- /many/1\n- /many/10\n", 39) == 0);
}

static void read_through_twins(void) {
  int reader = open("file", O_RDONLY);
  MUST(reader >= 0);
  int twin = dup(reader);
  char byte = 0;
  MUST(read(reader, &byte, 1) == 1);
  put("file", "new");
  MUST(read(twin, &byte, 1) == 1 && byte == 'e');
  MUST(fcntl(twin, F_GETFL) == fcntl(reader, F_GETFL) && fcntl(twin, F_GETFD) == 0);
}

Test(keeper, a_reader_that_came_first_sees_the_write) {
  put("file", "old");
  isolated(read_through_twins);
  cr_expect_str_eq(changed, "f /file\n");
}

static void reopen_through_proc(void) {
  char link[32];
  snprintf(link, sizeof link, "/dev/fd/%d", open("file", O_RDONLY));
  put(link, "new");
  MUST(holds("file", "new"));
  int nameless = open(".", O_TMPFILE | O_WRONLY, 0600);
  snprintf(link, sizeof link, "/proc/self/fd/%d", nameless);
  MUST(write(nameless, "x", 1) == 1);
  MUST(linkat(AT_FDCWD, link, AT_FDCWD, "named", AT_SYMLINK_FOLLOW) == 0 && holds("named", "x"));
  char target[PATH_MAX] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", open("named", O_RDONLY));
  MUST(readlink(link, target, sizeof target - 1) > 0 &&
       strcmp(target + strlen(top), "/named") == 0);
}

Test(keeper, links_under_proc_lead_into_the_view) {
  put("file", "old");
  isolated(reopen_through_proc);
  cr_expect_str_eq(changed, "f /file\nf /named\n");
}

static void talk_through_fifo(void) {
  MUST(mkfifo("fifo", 0600) == 0);
  if (fork() == 0) {
    put("fifo", "words");
    _exit(0);
  }
  MUST(holds("fifo", "words"));
}

Test(keeper, an_open_that_blocks_holds_up_no_other_call) {
  isolated(talk_through_fifo);
  cr_expect_str_empty(changed);
}

static void talk_through_socket(void) {
  const struct sockaddr_un address = {AF_UNIX, "socket"};
  const struct sockaddr *named = (const void *)&address;
  int ends[] = {socket(AF_UNIX, SOCK_STREAM, 0), socket(AF_UNIX, SOCK_STREAM, 0)};
  MUST(ends[0] >= 0 && ends[1] >= 0);
  if (bind(ends[0], named, sizeof address) != 0 && errno == ENOSYS) return;
  MUST(listen(ends[0], 1) == 0 && bind(ends[1], named, sizeof address) != 0 && errno == EADDRINUSE);
  MUST(connect(ends[1], named, sizeof address) == 0 && accept(ends[0], NULL, NULL) >= 0);
  MUST(unlink("socket") == 0);
}

Test(keeper, a_socket_is_bound_in_the_view) {
  isolated(talk_through_socket);
  cr_expect(refusal[0] == '\0' || strstr(refusal, "pidfd_getfd") != NULL, "%s", refusal);
}

static void lock_both(void) {
  MUST(flock(open("file", O_RDONLY), LOCK_EX | LOCK_NB) == 0);
  MUST(flock(open(".", O_RDONLY), LOCK_EX | LOCK_NB) == 0);
  MUST(flock(open("file", O_RDONLY), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK);
  MUST(flock(open(".", O_RDONLY), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK);
}

Test(keeper, a_lock_is_felt_within_the_view_alone) {
  put("file", "old");
  cr_assert(flock(open("file", O_RDONLY), LOCK_EX) == 0 &&
            flock(open(".", O_RDONLY), LOCK_EX) == 0);
  isolated(lock_both);
  cr_expect_str_empty(changed);
}

static void meddle_with_anothers(void) {
  put("shared", "new");
  struct stat status;
  MUST(stat("shared", &status) == 0 && status.st_uid == 0 && (status.st_mode & 0777) == 0666);
  MUST(chmod("shared", 0600) != 0 && errno == EPERM);
  MUST(open("private", O_WRONLY) < 0 && errno == EACCES);
  MUST(unlink("sticky/file") != 0 && errno == EPERM);
}

Test(keeper, anothers_files_keep_their_owner_and_rights) {
  if (geteuid() != 0) cr_skip_test("only root can make another user's files");
  put("shared", "old");
  put("private", "old");
  cr_assert(chmod("shared", 0666) == 0 && mkdir("sticky", 0) == 0 && chmod("sticky", 01777) == 0);
  put("sticky/file", "old");
  pid_t user = fork();
  if (user == 0) {
    give_up_root();
    isolated(meddle_with_anothers);
    _exit(strcmp(changed, "f /shared\n") != 0);
  }
  await(user);
}

static void write_under_mapping(void) {
  MUST(mmap(NULL, 1, PROT_READ, MAP_SHARED, open("file", O_RDONLY), 0) != MAP_FAILED);
  MUST(open("file", O_WRONLY) < 0);
}

static void execute_own_file(void) {
  put("script", "#!/bin/sh\nexit 1\n");
  MUST(chmod("script", 0755) == 0 && execl("./script", "script", NULL) != 0);
}

Test(keeper, what_cannot_be_done_right_is_refused_by_name) {
  put("file", "old");
  isolated(write_under_mapping);
  cr_expect(strstr(refusal, "a mapping") != NULL && rf_ends_with(refusal, "/file"), "%s", refusal);
  isolated(execute_own_file);
  cr_expect(strstr(refusal, "execute") != NULL && rf_ends_with(refusal, "/script"), "%s", refusal);
}

static void try_other_ways(void) {
  const uint64_t how[] = {O_WRONLY | O_TRUNC, 0, 0};
  MUST(syscall(SYS_openat2, AT_FDCWD, "file", how, sizeof how) < 0 && errno == ENOSYS);
  MUST(syscall(SYS_io_uring_setup, 1, NULL) < 0 && errno == ENOSYS);
  const long fchmodat2 = 452;
  MUST(syscall(fchmodat2, AT_FDCWD, "file", 0, 0) < 0 && errno == ENOSYS);
  const unsigned long set_flags = _IOW('f', 2, long);
  MUST(ioctl(open("file", O_RDONLY), set_flags, &(long){0}) < 0 && errno == EOPNOTSUPP);
}

Test(keeper, calls_that_would_go_round_it_are_absent) {
  put("file", "old");
  isolated(try_other_ways);
}

Test(keeper, with_no_keeper_every_call_fails) {
  put("file", "old");
  rf_keeper keeper = {0};
  cr_assert(rf_keeper_prepare(&keeper));
  close(keeper.handover[0]);
  pid_t child = fork();
  if (child == 0) {
    MUST(!rf_keeper_submit(&keeper));
    for (int file = 3; file < 1024; file++) close(file);
    MUST(unlink("file") != 0 && errno == ENOSYS);
    _exit(0);
  }
  await(child);
  cr_expect(holds("file", "old") && rf_scratch_remove(keeper.scratch));
  free(keeper.scratch);
}

Test(keeper, only_an_abandoned_scratch_folder_is_swept) {
  setenv("TMPDIR", top, 1);
  int lock = -1;
  char *scratch = rf_scratch_make(&lock);
  rf_scratch_sweep();
  cr_expect(rf_is_folder(scratch));
  close(lock);
  rf_scratch_sweep();
  cr_expect_not(rf_is_folder(scratch));
  free(scratch);
}
