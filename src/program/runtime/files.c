// A point before each call that opens or changes a file, since threads race on files as on memory.
#undef _FORTIFY_SOURCE
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "program/runtime/descriptors.h"
#include "sched/real.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists
#define AFTER_A_POINT(type, name, parameters, arguments) \
  RF_DECLARE_REAL(name);                                 \
  RF_INTERPOSE type name parameters {                    \
    if (rf_io_is_scheduled()) rf_file_point(RF_SITE);    \
    return RF_REAL(name) arguments;                      \
  }                                                      \
  struct rf_needs_a_semicolon

#define OPEN(name, parameters, arguments)                                       \
  RF_DECLARE_REAL(name);                                                        \
  RF_INTERPOSE int name parameters {                                            \
    va_list rest;                                                               \
    va_start(rest, flags);                                                      \
    bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE; \
    mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;                          \
    va_end(rest);                                                               \
    if (rf_io_is_scheduled()) rf_file_point(RF_SITE);                           \
    return RF_REAL(name) arguments;                                             \
  }                                                                             \
  struct rf_needs_a_semicolon
// NOLINTEND(bugprone-macro-parentheses)

OPEN(open, (const char *path, int flags, ...), (path, flags, mode));
OPEN(open64, (const char *path, int flags, ...), (path, flags, mode));
OPEN(openat, (int folder, const char *path, int flags, ...), (folder, path, flags, mode));
OPEN(openat64, (int folder, const char *path, int flags, ...), (folder, path, flags, mode));
AFTER_A_POINT(FILE *, fopen, (const char *restrict path, const char *restrict mode), (path, mode));
AFTER_A_POINT(FILE *, fopen64, (const char *restrict path, const char *restrict mode),
              (path, mode));
AFTER_A_POINT(int, fclose, (FILE * stream), (stream));
AFTER_A_POINT(ssize_t, pread, (int file, void *bytes, size_t size, off_t at),
              (file, bytes, size, at));
AFTER_A_POINT(ssize_t, pread64, (int file, void *bytes, size_t size, off64_t at),
              (file, bytes, size, at));
AFTER_A_POINT(ssize_t, pwrite, (int file, const void *bytes, size_t size, off_t at),
              (file, bytes, size, at));
AFTER_A_POINT(ssize_t, pwrite64, (int file, const void *bytes, size_t size, off64_t at),
              (file, bytes, size, at));
AFTER_A_POINT(int, rename, (const char *from, const char *to), (from, to));
AFTER_A_POINT(int, remove, (const char *path), (path));
AFTER_A_POINT(int, unlink, (const char *path), (path));
AFTER_A_POINT(int, mkdir, (const char *path, mode_t mode), (path, mode));
AFTER_A_POINT(int, rmdir, (const char *path), (path));
