#include "lib/chunk/http/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"
#include "lib/chunk/error.h"

static pthread_t writer;
static _Thread_local bool is_writer;
static _Atomic off_t start = -1;  // of our part of the file, while that may be withdrawn
static _Atomic off_t offered_bytes;

bool rf_output_write(const void *bytes, size_t size_bytes, rf_download_error *error) {
  offered_bytes += (off_t)size_bytes;
  for (size_t at = 0; at < size_bytes;) {
    ssize_t written = write(STDOUT_FILENO, (const char *)bytes + at, size_bytes - at);
    if (written >= 0) {
      at += (size_t)written;
    } else if (errno == EAGAIN) {
      poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
    } else if (errno != EINTR) {
      rf_download_error_set(error, RF_CAUSE_RESOURCES, "cannot write the result: %s",
                            strerror(errno));
      return false;
    }
  }
  return true;
}

void rf_output_withdraw(void) {
  struct stat file;
  if (start < 0 || fstat(STDOUT_FILENO, &file) != 0) return;
  if (file.st_size <= start || file.st_size > start + offered_bytes) return;
  if (ftruncate(STDOUT_FILENO, start) == 0) lseek(STDOUT_FILENO, start, SEEK_SET);
}

// Only on the writer's own thread is it certain that no write follows.
static void on_signal(int number) {
  if (!is_writer) {
    pthread_kill(writer, number);
    return;
  }
  rf_output_withdraw();
  signal(number, SIG_DFL);
  raise(number);
}

void rf_output_make_provisional(void) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
  struct stat file;
  if (fstat(STDOUT_FILENO, &file) != 0 || !S_ISREG(file.st_mode)) return;
  bool appends = fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND;
  if (!appends && lseek(STDOUT_FILENO, 0, SEEK_CUR) != file.st_size) return;
  start = file.st_size;
  writer = pthread_self();
  is_writer = true;
  for (size_t i = 0; i < RF_COUNT(numbers); i++) {
    if (signal(numbers[i], on_signal) == SIG_IGN) signal(numbers[i], SIG_IGN);  // as under nohup
  }
}

void rf_output_keep(void) {
  start = -1;
}
