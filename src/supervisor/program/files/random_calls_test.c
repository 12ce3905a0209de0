#include "supervisor/program/files/random_calls_test.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/util.h"
#include "supervisor/files.h"

enum { SLOTS = 3, LONG_AGO_S = 1000000 };

static rf_random dice;
static FILE *out;
static const char *home;
static int slots[SLOTS];

static unsigned roll(size_t sides) {
  return (unsigned)(rf_random_next(&dice) % sides);
}

#define ONE_OF(type, ...) ((type[]){__VA_ARGS__}[roll(RF_COUNT(((type[]){__VA_ARGS__})))])

typedef struct {
  int folder;
  char path[PATH_MAX];
} place;

static const char *any_name(void) {
  return ONE_OF(const char *, "a", "b", "c", "d", "e");
}

static place any_place(void) {
  unsigned slot = roll((size_t)5 * SLOTS);
  place at = {.folder = slot < SLOTS && slots[slot] >= 0 ? slots[slot] : AT_FDCWD};
  bool is_absolute = roll(6) == 0;
  char *end = stpcpy(at.path, is_absolute ? home : "");
  for (unsigned left = ONE_OF(unsigned, 1, 1, 1, 2, 2, 3); left > 0; left--) {
    if (end > at.path) end = stpcpy(end, "/");
    end = stpcpy(end, roll(12) == 0 ? ONE_OF(const char *, ".", "..") : any_name());
  }
  if (roll(15) == 0) stpcpy(end, "/");
  fprintf(out, " %d:%s", at.folder == AT_FDCWD ? -1 : (int)slot,
          at.path + (is_absolute ? strlen(home) : 0));
  return at;
}

static int any_slot(void) {
  unsigned slot = roll(SLOTS);
  fprintf(out, " #%u", slot);
  return slots[slot];
}

static int shown(int flags) {
  fprintf(out, " %#o", flags);
  return flags;
}

// Its owner may always read and search it: the keeper refuses a run that needs more.
static mode_t any_mode(void) {
  return (mode_t)shown(ONE_OF(int, 0777, 0755, 0700, 0555, 0500, 01777));
}

static void describe(const struct stat *status, FILE *to) {
  fprintf(to, " mode %o owner %u:%u", status->st_mode, status->st_uid, status->st_gid);
  if (S_ISDIR(status->st_mode)) return;
  fprintf(to, " size %ld links %lu", (long)status->st_size, (unsigned long)status->st_nlink);
  if (status->st_mtime < LONG_AGO_S) fprintf(to, " time %ld", (long)status->st_mtime);
}

static long open_one(void) {
  unsigned slot = roll(SLOTS);
  place at = any_place();
  int flags =
      ONE_OF(int, O_RDONLY, O_RDONLY, O_WRONLY, O_RDWR, O_RDWR | O_APPEND, O_RDWR | O_TRUNC);
  flags |= ONE_OF(int, 0, 0, O_CREAT, O_CREAT, O_CREAT | O_EXCL, O_DIRECTORY, O_NOFOLLOW);
  fprintf(out, " as #%u", slot);
  int file = openat(at.folder, at.path, shown(flags) | O_NONBLOCK, any_mode());
  if (file < 0) return -1;
  if (slots[slot] >= 0) close(slots[slot]);
  slots[slot] = file;
  return 0;
}

static long write_one(void) {
  return write(any_slot(), &"0123456789"[roll(8)], 2);
}

static long read_one(void) {
  char bytes[4] = "";
  long size = read(any_slot(), bytes, 3);
  fprintf(out, " \"%s\"", bytes);
  return size;
}

static long stat_one(void) {
  place at = any_place();
  struct stat status;
  if (fstatat(at.folder, at.path, &status, shown(ONE_OF(int, 0, AT_SYMLINK_NOFOLLOW))) != 0)
    return -1;
  describe(&status, out);
  return 0;
}

static long statx_one(void) {
  place at = any_place();
  struct statx full;
  if (statx(at.folder, at.path, 0, STATX_BASIC_STATS, &full) != 0) return -1;
  return full.stx_mode;
}

static long access_one(void) {
  place at = any_place();
  return faccessat(at.folder, at.path, shown(ONE_OF(int, F_OK, R_OK, W_OK, X_OK)), 0);
}

static long mkdir_one(void) {
  place at = any_place();
  return mkdirat(at.folder, at.path, any_mode());
}

static long unlink_one(void) {
  place at = any_place();
  return unlinkat(at.folder, at.path, shown(ONE_OF(int, 0, AT_REMOVEDIR)));
}

static long rename_one(void) {
  place from = any_place();
  place to = any_place();
  int flags = shown(ONE_OF(int, 0, 0, 0, RENAME_NOREPLACE, RENAME_EXCHANGE));
  long result = renameat2(from.folder, from.path, to.folder, to.path, (unsigned)flags);
  // With such endings two errors often apply, and kernels differ on which they give.
  for (const char *const *end = (const char *const[]){"/", ".", NULL}; *end != NULL; end++) {
    if (rf_ends_with(from.path, *end) || rf_ends_with(to.path, *end)) errno = EINVAL;
  }
  return result;
}

static long link_one(void) {
  place from = any_place();
  place to = any_place();
  return linkat(from.folder, from.path, to.folder, to.path,
                shown(ONE_OF(int, 0, AT_SYMLINK_FOLLOW)));
}

static long symlink_one(void) {
  place at = any_place();
  const char *target = ONE_OF(const char *, "a", "b", "e", "a/b", "../c", "d/", ".", home);
  fprintf(out, " to %s", target == home ? "home" : target);
  return symlinkat(target, at.folder, at.path);
}

static long readlink_one(void) {
  place at = any_place();
  char target[8] = "";
  long size = readlinkat(at.folder, at.path, target, sizeof target - 1);
  fprintf(out, " \"%s\"", target);
  return size;
}

static long chmod_one(void) {
  if (roll(3) == 0) return fchmod(any_slot(), any_mode());
  place at = any_place();
  return fchmodat(at.folder, at.path, any_mode(), 0);
}

static long chown_one(void) {
  place at = any_place();
  return fchownat(at.folder, at.path, (uid_t)-1, getgid() + roll(2), AT_SYMLINK_NOFOLLOW);
}

static long date_one(void) {
  const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = roll(LONG_AGO_S)}};
  if (roll(3) == 0) return futimens(any_slot(), times);
  place at = any_place();
  return utimensat(at.folder, at.path, times, shown(ONE_OF(int, 0, AT_SYMLINK_NOFOLLOW)));
}

static long truncate_one(void) {
  return truncate(any_place().path, shown((int)roll(4)));
}

static long tag_one(void) {
  place at = any_place();
  char value[4];
  if (roll(2) == 0) return getxattr(at.path, "user.tag", value, sizeof value);
  return roll(3) ? setxattr(at.path, "user.tag", "tag", roll(4), 0)
                 : removexattr(at.path, "user.tag");
}

static long chdir_one(void) {
  return roll(4) == 0 ? fchdir(any_slot()) : chdir(any_place().path);
}

static long getcwd_one(void) {
  char path[PATH_MAX];
  if (getcwd(path, sizeof path) == NULL) return -1;
  return fputs(path + strlen(home), out) < 0;
}

static long umask_one(void) {
  umask((mode_t)shown(ONE_OF(int, 0, 022, 077, 0222)));
  return 0;
}

// With room for one or two names at a time.
static long list_one(void) {
  place at = any_place();
  int folder = openat(at.folder, at.path, O_RDONLY | O_DIRECTORY);
  if (folder < 0) return -1;
  _Alignas(struct dirent64) char bytes[48];
  long sum = 0;
  for (ssize_t size; (size = getdents64(folder, bytes, sizeof bytes)) > 0;) {
    for (ssize_t done = 0; done < size;) {
      unsigned short length = 0;
      memcpy(&length, bytes + done + offsetof(struct dirent64, d_reclen), sizeof length);
      const char *name = bytes + done + offsetof(struct dirent64, d_name);
      sum +=
          (long)(rf_hash_number((uint64_t)name[0] << 8 | (uint64_t)name[1], (uint64_t)name[-1]) >>
                 40);
      done += length;
    }
  }
  close(folder);
  return sum;
}

static bool is_at_home(const char *link) {
  char target[PATH_MAX] = "";
  return readlink(link, target, sizeof target - 1) > 0 && strncmp(target, home, strlen(home)) == 0;
}

// No call may start from outside, so none gets further out than its symlinks take it.
static void come_home(void) {
  if (!is_at_home("/proc/self/cwd") && chdir(home) != 0) _exit(1);
  for (int *slot = slots; slot < slots + SLOTS; slot++) {
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", *slot);
    struct stat status;
    if (*slot < 0 || fstat(*slot, &status) != 0) continue;
    if (!S_ISDIR(status.st_mode) || is_at_home(link)) continue;
    close(*slot);
    *slot = -1;
  }
}

#define CALL(name) {#name, name##_one}

void rf_make_random_calls(uint64_t seed, unsigned count, const char *root, FILE *transcript) {
  static const struct {
    const char *name;
    long (*make)(void);
  } calls[] = {CALL(open),   CALL(open),   CALL(open),   CALL(write),    CALL(write),
               CALL(read),   CALL(stat),   CALL(stat),   CALL(statx),    CALL(access),
               CALL(mkdir),  CALL(mkdir),  CALL(unlink), CALL(unlink),   CALL(rename),
               CALL(rename), CALL(rename), CALL(link),   CALL(symlink),  CALL(readlink),
               CALL(chmod),  CALL(chown),  CALL(date),   CALL(truncate), CALL(tag),
               CALL(chdir),  CALL(getcwd), CALL(umask),  CALL(list),     CALL(list)};
  dice = (rf_random){seed};
  out = transcript;
  home = root;
  memset(slots, -1, sizeof slots);
  if (chdir(home) != 0) _exit(1);
  for (unsigned i = 0; i < count; i++) {
    unsigned chosen = roll(RF_COUNT(calls));
    fputs(calls[chosen].name, out);
    long result = calls[chosen].make();
    fprintf(out, " = %ld %s\n", result, result < 0 ? strerror(errno) : "");
    come_home();
  }
}

static void describe_content(const char *path, const struct stat *status, FILE *description) {
  char bytes[PATH_MAX];
  ssize_t size = S_ISLNK(status->st_mode) ? readlink(path, bytes, sizeof bytes) : 0;
  int file = S_ISREG(status->st_mode) ? open(path, O_RDONLY) : -1;
  if (file >= 0) size = read(file, bytes, sizeof bytes);
  if (file >= 0) close(file);
  fprintf(description, " tag %zd ", lgetxattr(path, "user.tag", NULL, 0));
  for (ssize_t i = 0; i < size; i++) fputc(bytes[i] != '\0' ? bytes[i] : '_', description);
}

void rf_describe_tree(const char *folder, FILE *description) {
  struct dirent **names = NULL;
  int count = scandir(folder, &names, NULL, alphasort);
  for (int i = 0; i < count; i++) {
    char *path = rf_format("%s/%s", folder, names[i]->d_name);
    struct stat status;
    if (names[i]->d_name[0] != '.' && lstat(path, &status) == 0) {
      fputs(path, description);
      describe(&status, description);
      describe_content(path, &status, description);
      fputc('\n', description);
      if (S_ISDIR(status.st_mode)) rf_describe_tree(path, description);
    }
    free(path);
    free(names[i]);
  }
  free(names);
}
