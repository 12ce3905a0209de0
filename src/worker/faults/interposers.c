// The calls that riffle stands in front of only so that they can fail. A whole program's model has
// the rest already.
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "worker/faults/faults.h"
#include "worker/sched/real.h"

// NOLINTBEGIN(bugprone-macro-parentheses,readability-redundant-declaration)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#ifdef RF_PRELOADED
#define FRONT(type, name, parameters) \
  RF_INTERPOSE type name parameters;  \
  RF_DECLARE_REAL(name);              \
  type name parameters
#define NEXT(name) RF_REAL(name)
#else
// The name is weak, so that a test may have its own. A sanitizer's is weak too and comes first, but
// it goes by way of __interceptor_NAME, which is there to be replaced.
#define FRONT(type, name, parameters)                                                       \
  __attribute__((weak)) type ___interceptor_##name parameters;                              \
  static type(*next_##name(void)) parameters {                                              \
    static rf_any_function found;                                                           \
    if (___interceptor_##name != NULL) return ___interceptor_##name;                        \
    if (__atomic_load_n(&found, __ATOMIC_RELAXED) == NULL) {                                \
      __atomic_store_n(&found, rf_find_next(#name), __ATOMIC_RELAXED);                      \
    }                                                                                       \
    return (type(*) parameters)__atomic_load_n(&found, __ATOMIC_RELAXED);                   \
  }                                                                                         \
  RF_INTERPOSE type __interceptor_##name parameters;                                        \
  RF_INTERPOSE __attribute__((                                                              \
      weak, alias("__interceptor_" #name))) type rf_front_##name parameters __asm__(#name); \
  type __interceptor_##name parameters
#define NEXT(name) next_##name()
#endif

#define FAILING(type, name, parameters, arguments, fails, failure) \
  FRONT(type, name, parameters) {                                  \
    return fails ? failure : NEXT(name) arguments;                 \
  }
// For a call that has another name with 64, which is the same function.
#ifdef RF_PRELOADED
#define FAILING_64(type, name, ...) FAILING(type, name, __VA_ARGS__) RF_ALIAS(name, name##64);
#else
#define FAILING_64(type, name, ...) \
  FAILING(type, name, __VA_ARGS__) FAILING(type, name##64, __VA_ARGS__)
#endif

#define READ_FAILS(call, size, flags) rf_read_fails(call, file, size, flags, RF_SITE)
#define WRITE_FAILS(call, size) rf_write_fails(call, file, size, RF_SITE)
#define OPEN_FAILS(call) rf_open_fails(call, AT_FDCWD, path, RF_SITE)

FAILING(int, fsync, (int file), (file), rf_sync_fails("fsync", file, RF_SITE), -1)
FAILING(int, fdatasync, (int file), (file), rf_sync_fails("fdatasync", file, RF_SITE), -1)
FAILING(int, renameat, (int from_folder, const char *from, int folder, const char *to),
        (from_folder, from, folder, to), rf_rename_fails(folder, to, RF_SITE), -1)
FAILING(int, renameat2,
        (int from_folder, const char *from, int folder, const char *to, unsigned flags),
        (from_folder, from, folder, to, flags), rf_rename_fails(folder, to, RF_SITE), -1)
FAILING(int, connect, (int file, __CONST_SOCKADDR_ARG address, socklen_t size),
        (file, address, size), rf_connect_fails(file, RF_SITE), -1)
FAILING(DIR *, opendir, (const char *path), (path), OPEN_FAILS("opendir"), NULL)
FAILING_64(int, creat, (const char *path, mode_t mode), (path, mode), OPEN_FAILS("creat"), -1)
FAILING_64(int, mkstemp, (char *path), (path), OPEN_FAILS("mkstemp"), -1)
FAILING_64(int, mkostemp, (char *path, int flags), (path, flags), OPEN_FAILS("mkostemp"), -1)
FAILING_64(ssize_t, preadv, (int file, const struct iovec *pieces, int count, off_t at),
           (file, pieces, count, at), READ_FAILS("preadv", NULL, 0), -1)
FAILING_64(ssize_t, pwritev, (int file, const struct iovec *pieces, int count, off_t at),
           (file, pieces, count, at), WRITE_FAILS("pwritev", NULL), -1)
FAILING_64(ssize_t, sendfile, (int file, int from, off_t *at, size_t size), (file, from, at, size),
           WRITE_FAILS("sendfile", &size), -1)
FAILING(ssize_t, copy_file_range,
        (int from, off_t *from_at, int file, off_t *at, size_t size, unsigned flags),
        (from, from_at, file, at, size, flags), WRITE_FAILS("copy_file_range", &size), -1)

#ifdef RF_PRELOADED

RF_ALIAS(connect, __connect);

#else

FAILING(ssize_t, read, (int file, void *bytes, size_t size), (file, bytes, size),
        READ_FAILS("read", &size, 0), -1)
FAILING(ssize_t, __read_chk, (int file, void *bytes, size_t size, size_t room),
        (file, bytes, size, room), READ_FAILS("read", &size, 0), -1)
FAILING(ssize_t, readv, (int file, const struct iovec *pieces, int count), (file, pieces, count),
        READ_FAILS("readv", NULL, 0), -1)
FAILING(ssize_t, recv, (int file, void *bytes, size_t size, int flags), (file, bytes, size, flags),
        READ_FAILS("recv", &size, flags), -1)
FAILING_64(ssize_t, pread, (int file, void *bytes, size_t size, off_t at), (file, bytes, size, at),
           READ_FAILS("pread", NULL, 0), -1)
FAILING(ssize_t, write, (int file, const void *bytes, size_t size), (file, bytes, size),
        WRITE_FAILS("write", &size), -1)
FAILING(ssize_t, writev, (int file, const struct iovec *pieces, int count), (file, pieces, count),
        WRITE_FAILS("writev", NULL), -1)
FAILING(ssize_t, send, (int file, const void *bytes, size_t size, int flags),
        (file, bytes, size, flags), WRITE_FAILS("send", &size), -1)
FAILING_64(ssize_t, pwrite, (int file, const void *bytes, size_t size, off_t at),
           (file, bytes, size, at), WRITE_FAILS("pwrite", &size), -1)
FAILING(int, rename, (const char *from, const char *to), (from, to),
        rf_rename_fails(AT_FDCWD, to, RF_SITE), -1)
FAILING_64(FILE *, fopen, (const char *path, const char *mode), (path, mode), OPEN_FAILS("fopen"),
           NULL)

// Like the real ones, these take a mode whether or not one was passed.
#define OPENING(name, parameters, folder, ...)                                                \
  FRONT(int, name, parameters) {                                                              \
    va_list rest;                                                                             \
    va_start(rest, flags);                                                                    \
    mode_t mode = va_arg(rest, mode_t);                                                       \
    va_end(rest);                                                                             \
    return rf_open_fails("open", folder, path, RF_SITE) ? -1 : NEXT(name)(__VA_ARGS__, mode); \
  }

OPENING(open, (const char *path, int flags, ...), AT_FDCWD, path, flags)
OPENING(open64, (const char *path, int flags, ...), AT_FDCWD, path, flags)
OPENING(openat, (int folder, const char *path, int flags, ...), folder, folder, path, flags)
OPENING(openat64, (int folder, const char *path, int flags, ...), folder, folder, path, flags)

FRONT(int, close, (int file)) {
  if (!rf_sync_fails("close", file, RF_SITE)) return NEXT(close)(file);
  RF_KEEP_ERRNO;
  NEXT(close)(file);
  return -1;
}

#endif
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
// NOLINTEND(bugprone-macro-parentheses,readability-redundant-declaration)
