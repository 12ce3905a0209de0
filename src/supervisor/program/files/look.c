// The calls that only look at a file.
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/memory.h"
#include "supervisor/program/files/handlers.h"
#include "supervisor/program/files/walk.h"
#include "supervisor/program/files/working_folder.h"

// Gives 0 only if the keeper must answer for the file.
static long find_changed(const rf_call *call, rf_walk *walk) {
  int error = rf_find(call, (int)call->words[2], walk);
  bool is_touched = error == 0 && walk->entry.node != NULL && walk->entry.node->touched.tv_sec != 0;
  return walk->is_plain && !is_touched ? RF_PASS_ON : error;
}

long rf_on_stat(const rf_call *call) {
  rf_walk walk;
  long result = find_changed(call, &walk);
  if (result != 0) return result;
  return rf_deliver(call, call->words[3], &walk.entry.status, sizeof walk.entry.status);
}

static struct statx_timestamp to_statx(struct timespec time) {
  return (struct statx_timestamp){.tv_sec = time.tv_sec, .tv_nsec = (uint32_t)time.tv_nsec};
}

long rf_on_statx(const rf_call *call) {
  rf_walk walk;
  long result = find_changed(call, &walk);
  if (result != 0) return result;
  const rf_entry *entry = &walk.entry;
  const struct stat *status = &entry->status;
  struct statx full = {0};
  unsigned mask = (unsigned)call->words[3] | STATX_BASIC_STATS;
  if (statx(AT_FDCWD, entry->host, rf_host_flags(entry), mask, &full) != 0) return -errno;
  full.stx_dev_major = major(status->st_dev);
  full.stx_dev_minor = minor(status->st_dev);
  full.stx_ino = status->st_ino;
  full.stx_nlink = (uint32_t)status->st_nlink;
  full.stx_mode = (uint16_t)status->st_mode;
  full.stx_uid = status->st_uid;
  full.stx_gid = status->st_gid;
  full.stx_mtime = to_statx(status->st_mtim);
  full.stx_ctime = to_statx(status->st_ctim);
  return rf_deliver(call, call->words[4], &full, sizeof full);
}

long rf_on_statfs(const rf_call *call) {
  rf_walk walk;
  struct statfs status;
  long result = find_changed(call, &walk);
  if (result == 0) result = rf_or_errno(statfs(walk.entry.host, &status));
  return result != 0 ? result : rf_deliver(call, call->words[3], &status, sizeof status);
}

long rf_on_access(const rf_call *call) {
  rf_walk walk;
  long result = find_changed(call, &walk);
  if (result != 0 || S_ISLNK(walk.entry.status.st_mode)) return result;
  return rf_or_errno(access(walk.entry.host, (int)call->words[3]));
}

// What a link under /proc shows in the view, for the caller to free; or NULL if the same as it is.
static char *shown_target(const rf_call *call, const rf_entry *link, const char *target) {
  pid_t process = (pid_t)strtol(link->host + strlen("/proc/"), NULL, 10);
  if (strncmp(link->host, "/proc/", strlen("/proc/")) != 0 || process == 0) return NULL;
  rf_node *node = strcmp(link->node->name, "cwd") == 0 ? rf_moved_to(call->view, process) : NULL;
  if (node == NULL) node = rf_node_at_host(call->view, target);
  if (node == NULL) return NULL;
  char *path = rf_path_of(node);
  char *shown = rf_format("%s%s", path, node->is_gone ? " (deleted)" : "");
  free(path);
  return shown;
}

long rf_on_readlink(const rf_call *call) {
  if ((int)call->words[4] <= 0) return -EINVAL;
  rf_walk walk;
  const rf_entry *entry = &walk.entry;
  int error = rf_find(call, (int)call->words[2], &walk);
  if (error != 0) return walk.is_plain ? RF_PASS_ON : error;
  if (walk.is_plain && (!entry->is_kernels || entry->is_descriptor)) return RF_PASS_ON;
  if (!S_ISLNK(entry->status.st_mode)) return walk.path[0] == '\0' ? -ENOENT : -EINVAL;
  char target[PATH_MAX] = "";
  if (readlink(entry->host, target, sizeof target - 1) < 0) return -errno;
  char *shown = shown_target(call, entry, target);
  if (shown == NULL && walk.is_plain) return RF_PASS_ON;
  size_t size = strnlen(shown != NULL ? shown : target, (size_t)(int)call->words[4]);
  error = rf_deliver(call, call->words[3], shown != NULL ? shown : target, size);
  free(shown);
  return error != 0 ? error : (long)size;
}

// With no name, it lists them.
static long read_attribute(const rf_call *call, const char *name) {
  static char value[XATTR_SIZE_MAX];
  rf_walk walk;
  long result = find_changed(call, &walk);
  if (result != 0) return result;
  const char *host = walk.entry.host;
  bool follows = walk.entry.is_descriptor;
  size_t room = (size_t)call->words[5] < sizeof value ? (size_t)call->words[5] : sizeof value;
  ssize_t size = name != NULL ? (follows ? getxattr : lgetxattr)(host, name, value, room)
                              : (follows ? listxattr : llistxattr)(host, value, room);
  if (size <= 0 || room == 0) return rf_or_errno(size);
  result = rf_deliver(call, call->words[4], value, (size_t)size);
  return result != 0 ? result : size;
}

long rf_on_getxattr(const rf_call *call) {
  char name[PATH_MAX];
  int error = rf_fetch_text(call, call->words[3], name);
  return error != 0 ? error : read_attribute(call, name);
}

long rf_on_listxattr(const rf_call *call) {
  return read_attribute(call, NULL);
}

static bool grants_rights(const struct stat *status) {
  return geteuid() != 0 && (((status->st_mode & S_ISUID) != 0 && status->st_uid != geteuid()) ||
                            ((status->st_mode & S_ISGID) != 0 && status->st_gid != getegid()));
}

// Only the kernel can make this call, and it takes the path as it stands.
long rf_on_exec(const rf_call *call) {
  rf_walk walk;
  const rf_entry *entry = &walk.entry;
  int error = rf_find(call, (int)call->words[2], &walk);
  if (error == 0 && grants_rights(&entry->status)) {
    rf_doubt_at(call, "it failed, and the filter denies setuid and setgid rights to", entry);
  }
  if (walk.is_plain || error != 0) return walk.is_plain ? RF_PASS_ON : error;
  if (!S_ISREG(entry->status.st_mode) || access(entry->host, X_OK) != 0) return -EACCES;
  bool is_as_it_was = entry->copy != NULL && !entry->copy->has_no_stale_reader;
  const char *host = is_as_it_was ? entry->node->real : entry->host;
  if (host != NULL && rf_kernel_finds(call, &walk, host) && access(host, X_OK) == 0) {
    return RF_PASS_ON;
  }
  return rf_refuse_at(call, "only its own changes would let it execute", entry, 0);
}
