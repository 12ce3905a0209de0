// Files and their times, and random numbers. Each section leaves the folder as it found it.
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <utime.h>

#include "transcript.h"

// What a fortified build calls.
int __open_2(const char *path, int flags);
int __openat_2(int folder, const char *path, int flags);
ssize_t __pread_chk(int file, void *bytes, size_t size, off_t at, size_t room);

// What programs call that were linked before glibc 2.33.
#ifdef __x86_64__
#define OLD_NAME(name) __asm__(".symver " #name "," #name "@GLIBC_2.2.5")
int __xstat(int version, const char *path, struct stat *status);
int __lxstat(int version, const char *path, struct stat *status);
int __fxstat(int version, int file, struct stat *status);
int __fxstatat(int version, int folder, const char *path, struct stat *status, int flags);
OLD_NAME(__xstat);
OLD_NAME(__lxstat);
OLD_NAME(__fxstat);
__asm__(".symver __fxstatat,__fxstatat@GLIBC_2.4");
#endif

static void old_names(void) {
#ifdef __x86_64__
  struct stat status = {0};
  SHOW(__xstat(1, "/proc/self", &status) + S_ISDIR(status.st_mode));
  SHOW(__lxstat(1, "/proc/self", &status) + S_ISLNK(status.st_mode));
  SHOW(__fxstat(1, -1, &status));
  SHOW(__fxstatat(1, AT_FDCWD, "absent", &status, 0));
#endif
}

static void libraries(void) {
  void *library = dlopen("libm.so.6", RTLD_NOW);
  SHOW(library != NULL ? dlclose(library) : -2);
  SHOW(dlopen("absent.so", RTLD_NOW));
}

static void files(void) {
  char bytes[8];
  SHOW(open("absent", O_RDONLY));
  SHOW(openat(-1, "absent", O_RDONLY));
  SHOW(__open_2("absent", O_RDONLY));
  SHOW(__openat_2(AT_FDCWD, "absent", O_RDONLY));
  // NOLINTNEXTLINE(clang-analyzer-unix.Stream): it cannot open
  SHOW(fopen("absent/file", "w") == NULL ? -1 : 0);
  SHOW(mkdir("folder", 0700));
  SHOW(mkdir("folder", 0700));
  int file = open("folder/file", O_RDWR | O_CREAT | O_EXCL, 0600);
  struct stat status;
  SHOW(fstat(file, &status) + status.st_mode);
  SHOW(pwrite(file, "abc", 3, 2));
  SHOW(pwrite(file, "abc", 3, -1));
  SHOW(pread(file, bytes, sizeof bytes, 1));
  SHOW(__pread_chk(-1, bytes, 1, 0, 1));
  SHOW(ftruncate(file, -1));
  SHOW(truncate("folder", 0));
  SHOW(close(file));
  SHOW(stat("absent", &status));
  SHOW(lstat("absent", &status));
  SHOW(fstatat(-1, "absent", &status, 0));
  SHOW(statx(AT_FDCWD, "absent", 0, STATX_SIZE, &(struct statx){0}));
  SHOW(utime("absent", NULL));
  SHOW(utimes("folder", (struct timeval[2]){{.tv_usec = -1}}));
  SHOW(futimes(-1, NULL));
  SHOW(rmdir("folder"));
  SHOW(unlink("folder"));
  SHOW(rename("absent", "folder/other"));
  SHOW(rename("folder/file", "folder/other"));
  SHOW(remove("folder/other"));
  SHOW(remove("folder/other"));
  SHOW(rmdir("folder"));
}

// The kernel's stamps may lag the clock by a tick.
enum { TICK_NS = 15 * MILLISECOND_NS };

static int64_t began_ns;

static void let_time_pass(void) {
  usleep(3 * TICK_NS / 1000);
  began_ns = now_ns(CLOCK_REALTIME);
}

// 0 if it is from before the last pause, 1 if from after it, and 2 if from the future.
static int age_of(struct timespec time) {
  return ns_of(time) > now_ns(CLOCK_REALTIME) ? 2 : ns_of(time) > began_ns - TICK_NS;
}

static int age(const char *path) {
  struct stat status;
  struct statx full;
  MUST(stat(path, &status) == 0 && statx(AT_FDCWD, path, 0, STATX_MTIME, &full) == 0);
  MUST(full.stx_mtime.tv_sec == status.st_mtim.tv_sec);
  MUST(full.stx_mtime.tv_nsec == status.st_mtim.tv_nsec);
  return 10 * age_of(status.st_ctim) + age_of(status.st_mtim);
}

static void file_times(void) {
  MUST(mkdir("dated", 0700) == 0);
  FILE *stream = fopen("dated/stream", "w");
  int file = open("dated/file", O_WRONLY | O_CREAT, 0600);
  MUST(stream != NULL && file >= 0);
  let_time_pass();
  SHOW(age("dated") + age("dated/stream") + age("dated/file"));
  SHOW(fputs("x", stream) + fflush(stream) + age("dated/stream"));
  SHOW(write(file, "x", 1) + age("dated/file"));
  SHOW(fputs("x", stream) + fclose(stream));
  let_time_pass();
  SHOW(age("dated/stream") + age("dated/file"));
  SHOW(ftruncate(file, 0) + age("dated/file"));
  SHOW(futimens(file, (struct timespec[2]){{0}}) + age("dated/file"));
  SHOW(lutimes("dated/stream", NULL) + age("dated/stream"));
  SHOW(unlink("dated/stream") + age("dated"));

  const struct timespec given = *soon(CLOCK_REALTIME);
  struct stat status;
  SHOW(utimensat(AT_FDCWD, "dated/file", (struct timespec[]){given, given}, 0));
  let_time_pass();
  SHOW(fstat(file, &status) + ns_of(status.st_mtim) - ns_of(given));
  SHOW(stat("/bin/sh", &status) + status.st_mtime);
  MUST(unlink("dated/file") == 0 && rmdir("dated") == 0);
}

static void random_numbers(void) {
  char bytes[300];
  SHOW(getrandom(bytes, sizeof bytes, 0));
  SHOW(getrandom(bytes, 1, ~0U));
  SHOW(getentropy(bytes, 256));
  SHOW(getentropy(bytes, sizeof bytes));
  arc4random_buf(bytes, sizeof bytes);
  SHOW(memcmp(bytes, bytes + 100, 100) != 0);
  uint32_t first = arc4random();
  SHOW(first != arc4random() || first != arc4random());
  SHOW(arc4random_uniform(0) + arc4random_uniform(1));
}

// The calls that riffle stands in front of only so that --faults can fail them.
static void fallible_calls(void) {
  char names[2][16] = {"one-XXXXXX", "two-XXXXXX"};
  int one = mkstemp(names[0]);
  int two = mkostemp(names[1], O_CLOEXEC);
  struct iovec piece = {(char[]){"text"}, 4};
  SHOW(pwritev(one, &piece, 1, 2));
  SHOW(preadv(one, &piece, 1, 4));
  SHOW(sendfile(two, one, &(off_t){1}, 3));
  SHOW(copy_file_range(one, &(off_t){5}, two, NULL, 9, 0));
  SHOW(fsync(two) + fdatasync(two));
  SHOW(fsync(-1));
  SHOW(connect(two, NULL, 0));
  SHOW(renameat2(AT_FDCWD, names[0], AT_FDCWD, names[1], RENAME_NOREPLACE));
  SHOW(renameat(AT_FDCWD, names[0], AT_FDCWD, names[1]));
  SHOW(creat("absent/file", 0600));
  SHOW(opendir(names[1]) == NULL ? -1 : 0);
  SHOW(mmap(NULL, 0, PROT_READ, MAP_PRIVATE, one, 0));
  MUST(close(one) == 0 && close(two) == 0 && unlink(names[1]) == 0);
}

static void show_block(void *block, size_t alignment) {
  void *volatile kept = block;
  SHOW(kept == NULL ? -1 : (long)((uintptr_t)kept % alignment));
  free(kept);
}

static void allocators(void) {
  volatile size_t too_much = PTRDIFF_MAX;
  void *block = NULL;
  show_block(malloc(too_much), 1);
  show_block(calloc(too_much, 4), 1);
  void *volatile none = NULL;
  show_block(realloc(none, 100), 16);
  show_block(strdup("text"), 16);
  show_block(reallocarray(NULL, too_much, 4), 1);
  show_block(strndup("text", 2), 16);
  show_block(aligned_alloc(256, 512), 256);
  show_block(memalign(256, 1), 256);
  SHOW(posix_memalign(&block, 3, 1));
}

const section file_sections[] = {{"fallible-calls", fallible_calls},
                                 {"allocators", allocators},
                                 {"files", files},
                                 {"old-names", old_names},
                                 {"libraries", libraries},
                                 {"file-times", file_times},
                                 {"random-numbers", random_numbers},
                                 {NULL, NULL}};
