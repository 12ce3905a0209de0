// A point before each call that opens or changes a file, since threads race on files as on memory.
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "worker/faults/faults.h"
#include "worker/preload/core_files.h"
#include "worker/preload/descriptors.h"
#include "worker/preload/entropy.h"
#include "worker/preload/late.h"
#include "worker/preload/stamps.h"
#include "worker/sched/real.h"

RF_INTERPOSE int __open_2(const char *path, int flags);
RF_INTERPOSE int __openat_2(int folder, const char *path, int flags);
RF_INTERPOSE ssize_t __pread_chk(int file, void *bytes, size_t size, off_t at, size_t room);

RF_DECLARE_REAL(open);
RF_DECLARE_REAL(openat);
RF_DECLARE_REAL(__openat_2);
RF_DECLARE_REAL(fopen);
RF_DECLARE_REAL(fclose);
RF_DECLARE_REAL(pread);
RF_DECLARE_REAL(__pread_chk);
RF_DECLARE_REAL(pwrite);
RF_DECLARE_REAL(rename);
RF_DECLARE_REAL(remove);
RF_DECLARE_REAL(unlink);
RF_DECLARE_REAL(mkdir);
RF_DECLARE_REAL(rmdir);

static void point(const void *site) {
  if (rf_io_is_scheduled()) rf_file_point(site);
}

static bool takes_mode(int flags) {
  return (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
}

static void stamp_opened(int file, int folder, const char *path, int flags) {
  if (file < 0) return;
  bool is_emptied = (flags & (O_TRUNC | O_EXCL)) != 0;
  if (is_emptied) rf_stamp_change_of(file);
  if ((flags & O_CREAT) != 0) rf_stamp_creation(file, folder, path);
}

// What riffle shows in place of one of the kernel's files, or -1. The seal keeps faults from it.
static int open_stand_in(const char *path) {
  int copy = rf_open_core_file(path);
  if (copy < 0) copy = rf_open_uuid_file(path);
  if (copy < 0) return -1;
  lseek(copy, 0, SEEK_SET);
  fcntl(copy, F_ADD_SEALS, F_SEAL_WRITE);
  return copy;
}

static int open_file(int folder, const char *path, int flags, mode_t mode, const void *site) {
  if ((flags & O_ACCMODE) != O_RDONLY) rf_consider_starting_late();
  point(site);
  int file = (flags & O_ACCMODE) == O_RDONLY ? open_stand_in(path) : -1;
  if (file >= 0) return file;
  if (rf_open_fails("open", folder, path, site)) return -1;
  // A sanitizer may know only the first of these.
  file = folder == AT_FDCWD ? RF_REAL(open)(path, flags, mode)
                            : RF_REAL(openat)(folder, path, flags, mode);
  stamp_opened(file, folder, path, flags);
  return file;
}

RF_INTERPOSE int open(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return open_file(AT_FDCWD, path, flags, mode, RF_SITE);
}

RF_INTERPOSE int openat(int folder, const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return open_file(folder, path, flags, mode, RF_SITE);
}

// The real fortified call ends a program that left out the mode.
int __open_2(const char *path, int flags) {
  if (takes_mode(flags)) return RF_REAL(__openat_2)(AT_FDCWD, path, flags);
  return open_file(AT_FDCWD, path, flags, 0, RF_SITE);
}

int __openat_2(int folder, const char *path, int flags) {
  if (takes_mode(flags)) return RF_REAL(__openat_2)(folder, path, flags);
  return open_file(folder, path, flags, 0, RF_SITE);
}

RF_INTERPOSE FILE *fopen(const char *restrict path, const char *restrict mode) {
  if (mode[0] != 'r') rf_consider_starting_late();
  point(RF_SITE);
  int copy = mode[0] == 'r' ? open_stand_in(path) : -1;
  if (copy >= 0) return fdopen(copy, mode);
  if (rf_open_fails("fopen", AT_FDCWD, path, RF_SITE)) return NULL;
  FILE *stream = RF_REAL(fopen)(path, mode);
  if (stream != NULL && mode[0] != 'r') {
    stamp_opened(fileno(stream), AT_FDCWD, path, mode[0] == 'w' ? O_CREAT | O_TRUNC : O_CREAT);
  }
  return stream;
}

RF_INTERPOSE int fclose(FILE *stream) {
  if (!rf_io_is_scheduled()) return RF_REAL(fclose)(stream);
  rf_file_point(RF_SITE);
  rf_stamp_flush(stream);
  int saved_errno = errno;
  rf_before_close(fileno(stream));
  errno = saved_errno;
  RF_TAIL_CALL return RF_REAL(fclose)(stream);  // or its writes would seem riffle's
}

RF_INTERPOSE ssize_t pread(int file, void *bytes, size_t size, off_t at) {
  point(RF_SITE);
  if (rf_read_fails("pread", file, NULL, 0, RF_SITE)) return -1;
  return RF_REAL(pread)(file, bytes, size, at);
}

ssize_t __pread_chk(int file, void *bytes, size_t size, off_t at, size_t room) {
  point(RF_SITE);
  if (rf_read_fails("pread", file, NULL, 0, RF_SITE)) return -1;
  return RF_REAL(__pread_chk)(file, bytes, size, at, room);
}

RF_INTERPOSE ssize_t pwrite(int file, const void *bytes, size_t size, off_t at) {
  point(RF_SITE);
  if (rf_write_fails("pwrite", file, &size, RF_SITE)) return -1;
  ssize_t written = RF_REAL(pwrite)(file, bytes, size, at);
  if (written > 0) rf_stamp_change_of(file);
  return written;
}

static int changed_entry(int result, const char *path) {
  if (result == 0) rf_stamp_parent(AT_FDCWD, path);
  return result;
}

RF_INTERPOSE int rename(const char *from, const char *to) {
  point(RF_SITE);
  if (rf_rename_fails(AT_FDCWD, to, RF_SITE)) return -1;
  return changed_entry(changed_entry(RF_REAL(rename)(from, to), from), to);
}

RF_INTERPOSE int remove(const char *path) {
  point(RF_SITE);
  return changed_entry(RF_REAL(remove)(path), path);
}

RF_INTERPOSE int unlink(const char *path) {
  point(RF_SITE);
  return changed_entry(RF_REAL(unlink)(path), path);
}

RF_INTERPOSE int mkdir(const char *path, mode_t mode) {
  point(RF_SITE);
  if (RF_REAL(mkdir)(path, mode) != 0) return -1;
  rf_stamp_change_at(AT_FDCWD, path);
  return changed_entry(0, path);
}

RF_INTERPOSE int rmdir(const char *path) {
  point(RF_SITE);
  return changed_entry(RF_REAL(rmdir)(path), path);
}

_Static_assert(sizeof(off_t) == sizeof(off64_t), "the names with 64 are mere aliases");

RF_ALIAS(open, open64);
RF_ALIAS(open, __open);
RF_ALIAS(open, __open64);
RF_ALIAS(__open_2, __open64_2);
RF_ALIAS(openat, openat64);
RF_ALIAS(__openat_2, __openat64_2);
RF_ALIAS(fopen, fopen64);
RF_ALIAS(fopen, _IO_fopen);
RF_ALIAS(fclose, _IO_fclose);
RF_ALIAS(pread, pread64);
RF_ALIAS(pread, __pread64);
RF_ALIAS(__pread_chk, __pread64_chk);
RF_ALIAS(pwrite, pwrite64);
RF_ALIAS(pwrite, __pwrite64);
