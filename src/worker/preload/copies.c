// Closing and duplicating descriptors, which waiters and timers must hear of.
#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

#include "worker/faults/faults.h"
#include "worker/preload/descriptors.h"
#include "worker/preload/timers.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(close);
RF_DECLARE_REAL(dup);
RF_DECLARE_REAL(dup2);
RF_DECLARE_REAL(dup3);
RF_DECLARE_REAL(fcntl);

RF_INTERPOSE int close(int file) {
  if (!rf_io_is_scheduled()) return RF_REAL(close)(file);
  rf_file_point(RF_SITE);
  rf_before_close(file);
  int error = rf_sync_fails("close", file, RF_SITE) ? errno : 0;
  int result = RF_REAL(close)(file);
  rf_wake_ready_threads();
  return error != 0 ? rf_through_errno(error) : result;
}

static void before_replacing(int replaced, int by) {
  if (rf_io_is_scheduled() && replaced != by && fcntl(by, F_GETFD) >= 0) rf_before_close(replaced);
}

RF_INTERPOSE int dup2(int file, int replaced) {
  before_replacing(replaced, file);
  return rf_copy_timer(file, RF_REAL(dup2)(file, replaced));
}

RF_INTERPOSE int dup3(int file, int replaced, int flags) {
  if ((flags & ~O_CLOEXEC) == 0) before_replacing(replaced, file);
  return rf_copy_timer(file, RF_REAL(dup3)(file, replaced, flags));
}

RF_INTERPOSE int dup(int file) {
  return rf_copy_timer(file, RF_REAL(dup)(file));
}

// Like the real one, it takes a third argument whether or not one was passed.
RF_INTERPOSE int fcntl(int file, int command, ...) {
  va_list rest;
  va_start(rest, command);
  int result = RF_REAL(fcntl)(file, command, va_arg(rest, void *));
  va_end(rest);
  return command == F_DUPFD || command == F_DUPFD_CLOEXEC ? rf_copy_timer(file, result) : result;
}

RF_ALIAS(fcntl, fcntl64);
RF_ALIAS(fcntl, __fcntl);
RF_ALIAS(close, __close);
RF_ALIAS(dup2, __dup2);
