#include "supervisor/program/files/call.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/memory.h"

enum { PAGE_BYTES = 4096 };

void rf_answer(const rf_call *call, long result) {
  if (result == RF_ANSWERED) return;
  struct seccomp_notif_resp answer = {.id = call->id};
  if (result == RF_PASS_ON) {
    answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  } else if (result < 0) {
    answer.error = (int)result;
  } else {
    answer.val = result;
  }
  ioctl(call->keeper->listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);  // it may have been killed
}

long rf_or_errno(long result) {
  return result < 0 ? -errno : result;
}

// A caller that was killed leaves nothing under /proc, which is no reason to refuse.
int rf_refuse(const rf_call *call, const char *format, ...) {
  rf_keeper *keeper = call->keeper;
  bool waits = ioctl(keeper->listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &call->id) == 0;
  if ((keeper->refusal[0] != '\0' && !keeper->is_mere_doubt) || !waits) return -ENOSYS;
  keeper->is_mere_doubt = false;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(keeper->refusal, sizeof keeper->refusal, format, arguments);
  va_end(arguments);
  return -ENOSYS;
}

int rf_refuse_at(const rf_call *call, const char *doing, const rf_entry *entry, int error) {
  char *path = entry->node != NULL ? rf_path_of(entry->node) : rf_format("%s", entry->host);
  rf_refuse(call, "%s %s%s%s", doing, path, error != 0 ? ": " : "", error ? strerror(error) : "");
  free(path);
  return -ENOSYS;
}

void rf_doubt_at(const rf_call *call, const char *doing, const rf_entry *entry) {
  if (call->keeper->refusal[0] != '\0') return;
  rf_refuse_at(call, doing, entry, 0);
  call->keeper->is_mere_doubt = true;
}

long rf_answer_aside(const rf_call *call, long (*make)(const rf_call *, const void *),
                     const void *argument) {
  rf_keeper *keeper = call->keeper;
  pid_t helper = fork();
  if (helper < 0) return rf_refuse(call, "fork failed: %s", strerror(errno));
  if (helper > 0) {
    keeper->helpers = rf_grow(keeper->helpers, keeper->helper_count, sizeof helper);
    keeper->helpers[keeper->helper_count++] = helper;
    return RF_ANSWERED;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  rf_answer(call, make(call, argument));
  _exit(0);
}

static int moved(const rf_call *call, ssize_t done, size_t size) {
  if (done >= 0 || errno == EFAULT) return done == (ssize_t)size ? 0 : -EFAULT;
  return rf_refuse(call, "a process keeps its memory from being read: %s", strerror(errno));
}

int rf_fetch(const rf_call *call, long address, void *bytes, size_t size) {
  const struct iovec theirs = {(void *)address, size};
  const struct iovec ours = {bytes, size};
  return moved(call, process_vm_readv(call->thread, &ours, 1, &theirs, 1, 0), size);
}

int rf_deliver(const rf_call *call, long address, const void *bytes, size_t size) {
  const struct iovec theirs = {(void *)address, size};
  const struct iovec ours = {(void *)bytes, size};
  return moved(call, process_vm_writev(call->thread, &ours, 1, &theirs, 1, 0), size);
}

// A page at a time, since the next may not be mapped.
int rf_fetch_text(const rf_call *call, long address, char text[PATH_MAX]) {
  for (size_t have = 0; have < PATH_MAX;) {
    size_t size = PAGE_BYTES - ((size_t)address + have) % PAGE_BYTES;
    if (size > PATH_MAX - have) size = PATH_MAX - have;
    int error = rf_fetch(call, address + (long)have, text + have, size);
    if (error != 0 || memchr(text + have, '\0', size) != NULL) return error;
    have += size;
  }
  return -ENAMETOOLONG;
}

// The text starts with a newline, so that every key follows one.
static bool read_report(const char *path, char *text, size_t room) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  ssize_t size = read(file, text + 1, room - 2);
  close(file);
  text[0] = '\n';
  text[size > 0 ? size + 1 : 1] = '\0';
  return size > 0;
}

static long number_after(const char *text, const char *key, int base) {
  char line[32];
  snprintf(line, sizeof line, "\n%s:", key);
  const char *found = strstr(text, line);
  return found != NULL ? strtol(found + strlen(line), NULL, base) : -1;
}

long rf_caller_status(const rf_call *call, const char *key, int base) {
  char path[48];
  char text[1024];
  snprintf(path, sizeof path, "/proc/%d/status", call->thread);
  return read_report(path, text, sizeof text) ? number_after(text, key, base) : -1;
}

mode_t rf_caller_umask(const rf_call *call) {
  const rf_keeper *keeper = call->keeper;
  return keeper->has_seen_umask ? (mode_t)rf_caller_status(call, "Umask", 8) & 0777 : keeper->umask;
}

rf_link rf_link_to(const rf_call *call, int descriptor) {
  rf_link link;
  snprintf(link.path, sizeof link.path, descriptor == AT_FDCWD ? "/proc/%d/cwd" : "/proc/%d/fd/%d",
           call->thread, descriptor);
  return link;
}

bool rf_read_descriptor(const rf_call *call, int descriptor, rf_descriptor_state *state) {
  char path[48];
  char text[256];
  snprintf(path, sizeof path, "/proc/%d/fdinfo/%d", call->thread, descriptor);
  if (!read_report(path, text, sizeof text)) return false;
  *state = (rf_descriptor_state){.position = number_after(text, "pos", 10),
                                 .flags = (int)number_after(text, "flags", 8),
                                 .has_lock = strstr(text, "\nlock:") != NULL};
  return true;
}

static int add_descriptor(const rf_call *call, int file, int open_flags, uint32_t how, int place) {
  const struct seccomp_notif_addfd order = {.id = call->id,
                                            .flags = how,
                                            .srcfd = (uint32_t)file,
                                            .newfd = (uint32_t)place,
                                            .newfd_flags = (uint32_t)open_flags & O_CLOEXEC};
  return ioctl(call->keeper->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &order);
}

bool rf_replace_descriptor(const rf_call *call, int descriptor, int file,
                           const rf_descriptor_state *state) {
  return lseek(file, state->position, SEEK_SET) == state->position &&
         add_descriptor(call, file, state->flags, SECCOMP_ADDFD_FLAG_SETFD, descriptor) >= 0;
}

// The caller goes on only once the keeper has let go, or a FIFO's end could outlive its close.
long rf_answer_with_file(const rf_call *call, int file, int open_flags) {
  if (file < 0) return -errno;
  long result = rf_or_errno(add_descriptor(call, file, open_flags, 0, 0));
  close(file);
  return result;
}
