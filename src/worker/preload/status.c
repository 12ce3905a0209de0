// The calls that read and set the times of files. None is a scheduling point.
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

#include "worker/preload/stamps.h"
#include "worker/sched/core.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(stat);
RF_DECLARE_REAL(lstat);
RF_DECLARE_REAL(fstat);
RF_DECLARE_REAL(fstatat);
RF_DECLARE_REAL(statx);
RF_DECLARE_REAL(utimensat);
RF_DECLARE_REAL(futimens);
RF_DECLARE_REAL(ftruncate);
RF_DECLARE_REAL(truncate);
RF_DECLARE_REAL(fflush);

_Static_assert(sizeof(struct stat) == sizeof(struct stat64), "the names with 64 are mere aliases");

static int shown(int result, struct stat *status) {
  if (result == 0) rf_show_stamps(status);
  return result;
}

// The keeper's filter takes a call with AT_EMPTY_PATH for an fstat.
static int needed_flags(const char *volatile path, int flags) {
  return (flags & AT_EMPTY_PATH) != 0 && path != NULL && path[0] != '\0' ? flags & ~AT_EMPTY_PATH
                                                                         : flags;
}

RF_INTERPOSE int stat(const char *restrict path, struct stat *restrict status) {
  return shown(RF_REAL(stat)(path, status), status);
}

RF_INTERPOSE int lstat(const char *restrict path, struct stat *restrict status) {
  return shown(RF_REAL(lstat)(path, status), status);
}

RF_INTERPOSE int fstat(int file, struct stat *status) {
  return shown(RF_REAL(fstat)(file, status), status);
}

RF_INTERPOSE int fstatat(int folder, const char *restrict path, struct stat *restrict status,
                         int flags) {
  return shown(RF_REAL(fstatat)(folder, path, status, needed_flags(path, flags)), status);
}

// Programs that were linked before glibc 2.33 call these, with a version that has one value.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists
#define OLD_NAME(old, parameters, call) \
  RF_INTERPOSE int old parameters;      \
  int old parameters {                  \
    (void)version;                      \
    return call;                        \
  }                                     \
  RF_ALIAS(old, old##64)
// NOLINTEND(bugprone-macro-parentheses)

OLD_NAME(__xstat, (int version, const char *path, struct stat *status), stat(path, status));
OLD_NAME(__lxstat, (int version, const char *path, struct stat *status), lstat(path, status));
OLD_NAME(__fxstat, (int version, int file, struct stat *status), fstat(file, status));
OLD_NAME(__fxstatat, (int version, int folder, const char *path, struct stat *status, int flags),
         fstatat(folder, path, status, flags));

static struct timespec from_statx(struct statx_timestamp time) {
  return (struct timespec){time.tv_sec, time.tv_nsec};
}

static struct statx_timestamp to_statx(struct timespec time) {
  return (struct statx_timestamp){.tv_sec = time.tv_sec, .tv_nsec = (uint32_t)time.tv_nsec};
}

RF_INTERPOSE int statx(int folder, const char *restrict path, int flags, unsigned mask,
                       struct statx *restrict full) {
  const unsigned needed = STATX_TYPE | STATX_INO | STATX_ATIME | STATX_MTIME | STATX_CTIME;
  flags = needed_flags(path, flags);
  if (rf_self == NULL) return RF_REAL(statx)(folder, path, flags, mask, full);
  if (RF_REAL(statx)(folder, path, flags, mask | needed, full) != 0) return -1;
  struct stat status = {.st_dev = makedev(full->stx_dev_major, full->stx_dev_minor),
                        .st_ino = full->stx_ino,
                        .st_mode = full->stx_mode,
                        .st_atim = from_statx(full->stx_atime),
                        .st_mtim = from_statx(full->stx_mtime),
                        .st_ctim = from_statx(full->stx_ctime)};
  struct timespec birth = from_statx(full->stx_btime);
  rf_show_birth(&status, &birth);
  rf_show_stamps(&status);
  full->stx_dev_major = major(status.st_dev);
  full->stx_dev_minor = minor(status.st_dev);
  full->stx_ino = status.st_ino;
  full->stx_atime = to_statx(status.st_atim);
  full->stx_mtime = to_statx(status.st_mtim);
  full->stx_ctime = to_statx(status.st_ctim);
  full->stx_btime = to_statx(birth);
  return 0;
}

static rf_stamp_setting setting_of(const struct timespec *times, size_t index) {
  if (times == NULL || times[index].tv_nsec == UTIME_NOW) return RF_STAMP_NOW;
  return times[index].tv_nsec == UTIME_OMIT ? RF_STAMP_KEPT : RF_STAMP_GIVEN;
}

static int note_setting(int folder, const char *path, const struct timespec *times, int flags) {
  struct stat status;
  if (rf_self != NULL && RF_REAL(fstatat)(folder, path, &status, flags) == 0) {
    rf_stamp_setting_of(&status, setting_of(times, 0), setting_of(times, 1));
  }
  return 0;
}

RF_INTERPOSE int utimensat(int folder, const char *path, const struct timespec times[2],
                           int flags) {
  if (RF_REAL(utimensat)(folder, path, times, flags) != 0) return -1;
  return note_setting(folder, path, times, flags);
}

RF_INTERPOSE int futimens(int file, const struct timespec times[2]) {
  if (RF_REAL(futimens)(file, times) != 0) return -1;
  return note_setting(file, "", times, AT_EMPTY_PATH);
}

static struct timespec from_timeval(struct timeval time) {
  bool is_valid = time.tv_usec >= 0 && time.tv_usec < 1000000;
  return (struct timespec){time.tv_sec, is_valid ? time.tv_usec * 1000 : -1};
}

#define FROM_TIMEVALS(times) \
  ((times) != NULL ? (struct timespec[]){from_timeval((times)[0]), from_timeval((times)[1])} : NULL)

RF_INTERPOSE int utimes(const char *path, const struct timeval times[2]) {
  return utimensat(AT_FDCWD, path, FROM_TIMEVALS(times), 0);
}

RF_INTERPOSE int lutimes(const char *path, const struct timeval times[2]) {
  return utimensat(AT_FDCWD, path, FROM_TIMEVALS(times), AT_SYMLINK_NOFOLLOW);
}

RF_INTERPOSE int futimes(int file, const struct timeval times[2]) {
  return futimens(file, FROM_TIMEVALS(times));
}

RF_INTERPOSE int utime(const char *path, const struct utimbuf *times) {
  if (times == NULL) return utimes(path, NULL);
  return utimes(path, (struct timeval[]){{.tv_sec = times->actime}, {.tv_sec = times->modtime}});
}

RF_INTERPOSE int ftruncate(int file, off_t size) {
  if (RF_REAL(ftruncate)(file, size) != 0) return -1;
  rf_stamp_change_of(file);
  return 0;
}

RF_INTERPOSE int truncate(const char *path, off_t size) {
  if (RF_REAL(truncate)(path, size) != 0) return -1;
  return note_setting(AT_FDCWD, path, (struct timespec[]){{0, UTIME_OMIT}, {0, UTIME_NOW}}, 0);
}

RF_INTERPOSE int fflush(FILE *stream) {
  rf_stamp_flush(stream);
  RF_TAIL_CALL return RF_REAL(fflush)(stream);  // as in fclose
}

RF_ALIAS(stat, stat64);
RF_ALIAS(lstat, lstat64);
RF_ALIAS(fstat, fstat64);
RF_ALIAS(fstatat, fstatat64);
RF_ALIAS(ftruncate, ftruncate64);
RF_ALIAS(truncate, truncate64);
RF_ALIAS(fflush, _IO_fflush);
