// What a real system could do to a call on a file, pipe or socket. The numbers of the outcomes are
// part of the case format.
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/util.h"
#include "protocol/file_id.h"
#include "worker/faults/begin.h"
#include "worker/faults/faults.h"
#include "worker/faults/paths.h"
#include "worker/faults/stacks.h"
#include "worker/harness/run.h"
#include "worker/sched/model/process.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(fstat);

enum {
  READS = 1 << RF_CHOICE_READ,
  WRITES = 1 << RF_CHOICE_WRITE,
  DISTURBANCES = 1 << RF_CHOICE_SHORT | 1 << RF_CHOICE_EINTR,
  MOST_BROKEN_FILES = 8,
  ENDLESS_RETRIES = 2000000,
};

typedef enum {
  LEFT_ALONE,
  DISK_FILE,
  PIPED_INPUT,  // a file that stands in for the pipe that the user gave
  PIPE,
  CONNECTION,  // a stream over a network
} file_kind;

static rf_file_id input, errors;

// What goes on failing.
static struct {
  bool is_disk_full;
  rf_file_id unreadable[MOST_BROKEN_FILES], unwritable[MOST_BROKEN_FILES];
  uint32_t retries;
} lasting;

static mode_t look_at(int file, rf_file_id *id) {
  struct stat status;
  if (RF_REAL(fstat)(file, &status) != 0) return 0;
  *id = rf_id_of(&status);
  return status.st_mode;
}

void rf_calls_set_up(void) {
  look_at(STDIN_FILENO, &input);
  look_at(STDERR_FILENO, &errors);
  rf_paths_set_up();
}

void rf_calls_begin(void) {
  memset(&lasting, 0, sizeof lasting);
}

static int option_of(int socket, int option) {
  int value = 0;
  getsockopt(socket, SOL_SOCKET, option, &value, &(socklen_t){sizeof value});
  return value;
}

// As what stands in for a file of /proc or /sys is.
static bool is_sealed(int file) {
  int seals = fcntl(file, F_GET_SEALS);
  return seals > 0 && (seals & F_SEAL_WRITE) != 0;
}

static bool is_on_a_disk(int file) {
  struct statfs system;
  if (fstatfs(file, &system) != 0 || (system.f_type == TMPFS_MAGIC && is_sealed(file)))
    return false;
  return system.f_type != PROC_SUPER_MAGIC && system.f_type != SYSFS_MAGIC &&
         system.f_type != CGROUP_SUPER_MAGIC && system.f_type != CGROUP2_SUPER_MAGIC;
}

static file_kind kind_of(int file, rf_file_id *id) {
  RF_UNSEEN;
  RF_KEEP_ERRNO;
  mode_t mode = look_at(file, id);
  if (mode == 0 || file == STDERR_FILENO || rf_is_same_id(*id, errors) ||
      !rf_is_wanted_file(file)) {
    return LEFT_ALONE;
  }
  if (rf_is_same_id(*id, input) && rf_share->job.terms.input_is_pipe) return PIPED_INPUT;
  if (S_ISREG(mode) && is_on_a_disk(file)) return DISK_FILE;
  if (S_ISFIFO(mode)) return PIPE;
  bool is_stream = S_ISSOCK(mode) && option_of(file, SO_TYPE) == SOCK_STREAM;
  return is_stream && option_of(file, SO_DOMAIN) != AF_UNIX ? CONNECTION : LEFT_ALONE;
}

// Such a loop may have no scheduling point, and so would be taken for a long computation.
static bool fails_again(int error) {
  if (++lasting.retries == ENDLESS_RETRIES) {
    rf_report_stuck("livelock", "A call that goes on failing was made two million times.");
    rf_abandon(RF_RUN_STUCK, "livelock");
  }
  errno = error;
  return true;
}

static bool is_among(const rf_file_id *broken, rf_file_id id) {
  for (size_t i = 0; i < MOST_BROKEN_FILES; i++) {
    if (rf_is_same_id(broken[i], id)) return true;
  }
  return false;
}

// It looks at the file anew: a run that was forked at this very call has an output of its own.
static bool break_for_good(rf_file_id *broken, int file, const char *call) {
  size_t slot = 0;
  while (slot < MOST_BROKEN_FILES - 1 && broken[slot].inode != 0) slot++;
  look_at(file, &broken[slot]);
  return rf_note_failed_call(call, EIO, ", from now on");
}

// The other end hears of it too, and later calls fail or end as they would after a real reset.
static bool reset(const char *call, int socket, int error) {
  shutdown(socket, SHUT_RDWR);
  if (rf_sched.check_descriptors != NULL) rf_sched.check_descriptors(false);
  return rf_note_failed_call(call, error, "");
}

static void shorten(const char *call, size_t *size, const void *site) {
  bool can = size != NULL && *size > 1;
  uint32_t outcome = rf_fault(RF_CHOICE_SHORT, can ? 4 : 1, site);
  if (outcome == 0 || !can) return;
  *size = outcome == 1 ? 1 : outcome == 2 ? *size / 2 : *size - 1;
  char what[48];
  {
    RF_UNSEEN;
    snprintf(what, sizeof what, "is cut short at %zu byte%s", *size, *size == 1 ? "" : "s");
  }
  rf_note_disturbance(call, what);
}

static bool waits(int file) {
  return (fcntl(file, F_GETFL) & O_NONBLOCK) == 0;
}

// Other pipes keep their writers' small messages whole, and have no way to fail a read.
bool rf_read_fails(const char *call, int file, size_t *size, int flags, const void *site) {
  if (!rf_may_fault(READS | DISTURBANCES)) return false;
  rf_file_id id;
  file_kind kind = kind_of(file, &id);
  if (kind == DISK_FILE) {
    if (is_among(lasting.unreadable, id)) return fails_again(EIO);
    uint32_t outcome = rf_fault(RF_CHOICE_READ, 3, site);
    if (outcome == 2) return break_for_good(lasting.unreadable, file, call);
    return outcome == 1 && rf_note_failed_call(call, EIO, "");
  }
  if (kind == CONNECTION && rf_fault(RF_CHOICE_READ, 2, site)) return reset(call, file, ECONNRESET);
  if (kind == PIPED_INPUT && rf_is_interrupted(call, waits(file), true, site)) return true;
  if (kind == PIPED_INPUT || (kind == CONNECTION && (flags & MSG_WAITALL) == 0)) {
    shorten(call, size, site);
  }
  return false;
}

static bool disk_write_fails(const char *call, int file, rf_file_id id, size_t *size,
                             const void *site) {
  enum { FULL_ONCE = 1, FULL, BROKEN_ONCE, BROKEN, FILLS_UP, OUTCOMES };
  if (lasting.is_disk_full) return fails_again(ENOSPC);
  if (is_among(lasting.unwritable, id)) return fails_again(EIO);
  uint32_t outcome = rf_fault(RF_CHOICE_WRITE, OUTCOMES, site);
  if (outcome == 0) return false;
  if (outcome == BROKEN) return break_for_good(lasting.unwritable, file, call);
  if (outcome == BROKEN_ONCE) return rf_note_failed_call(call, EIO, "");
  if (outcome == FULL_ONCE) return rf_note_failed_call(call, ENOSPC, "");
  lasting.is_disk_full = true;
  if (outcome == FULL || size == NULL || *size < 2) {
    return rf_note_failed_call(call, ENOSPC, ", from now on");
  }
  *size /= 2;
  RF_KEEP_ERRNO;
  return !rf_note_failed_call(call, ENOSPC, " half way, and from now on");
}

// The descriptor becomes that of a pipe with no reader, so the real call fails, with its signal.
static void lose_reader(const char *call, int file) {
  int ends[2];
  int flags = (waits(file) ? 0 : O_NONBLOCK) | (fcntl(file, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0);
  rf_note_failed_call(call, EPIPE, "");
  RF_UNSEEN;
  if (pipe2(ends, flags) != 0) return;
  dup3(ends[1], file, flags & O_CLOEXEC);
  close(ends[0]);
  close(ends[1]);
}

// A write that waits is short only when it is interrupted. A pipe loses its reader only if that is
// another process.
bool rf_write_fails(const char *call, int file, size_t *size, const void *site) {
  if (!rf_may_fault(WRITES | DISTURBANCES)) return false;
  rf_file_id id;
  file_kind kind = kind_of(file, &id);
  if (kind == DISK_FILE) return disk_write_fails(call, file, id, size, site);
  if (kind == CONNECTION) {
    uint32_t outcome = rf_fault(RF_CHOICE_WRITE, 3, site);
    if (outcome != 0) return reset(call, file, outcome == 1 ? ECONNRESET : EPIPE) && outcome == 1;
  }
  if (kind == PIPE && rf_may_fault(WRITES)) {
    bool can_break = rf_process.leads_outside != NULL && rf_process.leads_outside(file);
    if (rf_fault(RF_CHOICE_WRITE, can_break ? 2 : 1, site)) lose_reader(call, file);
  }
  bool may_split = kind == CONNECTION || (kind == PIPE && size != NULL && *size > PIPE_BUF);
  if (may_split && !waits(file)) shorten(call, size, site);
  return false;
}

bool rf_sync_fails(const char *call, int file, const void *site) {
  rf_file_id id;
  if (!rf_may_fault(WRITES) || kind_of(file, &id) != DISK_FILE) return false;
  bool is_read_only = (fcntl(file, F_GETFL) & O_ACCMODE) == O_RDONLY;
  uint32_t outcome = is_read_only ? 0 : rf_fault(RF_CHOICE_WRITE, 3, site);
  return outcome != 0 && rf_note_failed_call(call, outcome == 1 ? ENOSPC : EIO, "");
}

bool rf_rename_fails(int folder, const char *path, const void *site) {
  if (!rf_may_fault(WRITES) || !rf_is_wanted_path(folder, path)) return false;
  uint32_t outcome = rf_fault(RF_CHOICE_WRITE, 3, site);
  return outcome != 0 && rf_note_failed_call("rename", outcome == 1 ? ENOSPC : EIO, "");
}

bool rf_open_fails(const char *call, int folder, const char *path, const void *site) {
  if (!rf_may_fault(1U << RF_CHOICE_OPEN) || !rf_is_wanted_path(folder, path)) return false;
  uint32_t outcome = rf_fault(RF_CHOICE_OPEN, 3, site);
  return outcome != 0 && rf_note_failed_call(call, outcome == 1 ? EMFILE : EACCES, "");
}

bool rf_connect_fails(int file, const void *site) {
  return rf_may_fault(1U << RF_CHOICE_OPEN) && rf_share->job.terms.paths[0] == '\0' &&
         option_of(file, SO_TYPE) != SOCK_DGRAM && rf_fault(RF_CHOICE_OPEN, 2, site) != 0 &&
         rf_note_failed_call("connect", ECONNREFUSED, "");
}
