// The calls that change a file without opening it for writing.
#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "supervisor/program/files/copy.h"
#include "supervisor/program/files/handlers.h"
#include "supervisor/program/files/walk.h"

typedef enum { ANYONE, WRITER, OWNER_OR_WRITER, OWNER } who_may;

// A copy of another's file is the keeper's own, so the kernel would allow too much.
static int check_rights(const rf_entry *entry, who_may who) {
  struct statvfs mount;
  if (entry->is_real && statvfs(entry->host, &mount) == 0 && (mount.f_flag & ST_RDONLY) != 0) {
    return S_ISLNK(entry->status.st_mode) ? 0 : -EROFS;
  }
  bool is_owner = geteuid() == 0 || geteuid() == entry->status.st_uid;
  if (who == ANYONE || (who != WRITER && is_owner)) return 0;
  if (who == OWNER) return -EPERM;
  return S_ISLNK(entry->status.st_mode) ? 0 : (int)rf_or_errno(access(entry->host, W_OK));
}

// Gives 0 only if the keeper is to change the entry's host.
static long prepare(const rf_call *call, who_may who, rf_walk *walk) {
  if (((int)call->words[2] & ~(AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH)) != 0) return -EINVAL;
  rf_entry *entry = &walk->entry;
  int error = rf_find(call, (int)call->words[2], walk);
  if (error != 0) return error;
  if (entry->is_kernels && walk->is_plain) return RF_PASS_ON;
  if (entry->is_real || entry->copy != NULL) error = check_rights(entry, who);
  return error != 0 ? error : rf_make_changeable(call, entry, RF_FOR_ATTRIBUTES);
}

static long changed(const rf_entry *entry, int result) {
  if (result != 0) return -errno;
  rf_note_written(entry);
  return 0;
}

long rf_on_chmod(const rf_call *call) {
  rf_walk walk;
  long result = prepare(call, OWNER, &walk);
  if (result != 0) return result;
  if (S_ISLNK(walk.entry.status.st_mode)) return -EOPNOTSUPP;
  return changed(&walk.entry, chmod(walk.entry.host, (mode_t)call->words[3]));
}

long rf_on_chown(const rf_call *call) {
  uid_t owner = (uid_t)call->words[3];
  gid_t group = (gid_t)call->words[4];
  rf_walk walk;
  const rf_entry *entry = &walk.entry;
  long result = prepare(call, owner == (uid_t)-1 && group == (gid_t)-1 ? ANYONE : OWNER, &walk);
  if (result != 0) return result;
  return changed(entry, fchownat(AT_FDCWD, entry->host, owner, group, rf_host_flags(entry)));
}

// The older calls give microseconds, or seconds alone.
static int fetch_times(const rf_call *call, struct timespec times[2]) {
  long unit_ns = call->words[4];
  long given[4] = {0};
  times[0] = times[1] = (struct timespec){.tv_nsec = UTIME_NOW};
  if (call->words[3] == 0) return 0;
  int error = rf_fetch(call, call->words[3], given, (unit_ns > 0 ? 4 : 2) * sizeof(long));
  for (size_t i = 0; i < 2 && error == 0; i++) {
    long fraction = unit_ns > 0 ? given[2 * i + 1] : 0;
    if (unit_ns > 1 && (fraction < 0 || fraction >= 1000000000 / unit_ns)) return -EINVAL;
    times[i] = (struct timespec){given[unit_ns > 0 ? 2 * i : i], fraction * unit_ns};
  }
  return error;
}

long rf_on_utimens(const rf_call *call) {
  struct timespec times[2];
  long result = fetch_times(call, times);
  if (result != 0) return result;
  if (times[0].tv_nsec == UTIME_OMIT && times[1].tv_nsec == UTIME_OMIT) return 0;
  rf_call named = *call;
  if (call->words[1] == 0 && (int)call->words[0] != AT_FDCWD) named.words[1] = RF_NO_PATH;
  bool is_now = times[0].tv_nsec == UTIME_NOW && times[1].tv_nsec == UTIME_NOW;
  rf_walk walk;
  const rf_entry *entry = &walk.entry;
  if ((result = prepare(&named, is_now ? OWNER_OR_WRITER : OWNER, &walk)) != 0) return result;
  return changed(entry, utimensat(AT_FDCWD, entry->host, times, rf_host_flags(entry)));
}

long rf_on_setxattr(const rf_call *call) {
  static char value[XATTR_SIZE_MAX];
  char name[PATH_MAX];
  size_t size = (size_t)call->words[5];
  if (size > sizeof value) return -E2BIG;
  rf_walk walk;
  long result = rf_fetch_text(call, call->words[3], name);
  if (result == 0) result = rf_fetch(call, call->words[4], value, size);
  if (result == 0) result = prepare(call, OWNER_OR_WRITER, &walk);
  if (result != 0) return result;
  __typeof__(setxattr) *set = walk.entry.is_descriptor ? setxattr : lsetxattr;
  return changed(&walk.entry, set(walk.entry.host, name, value, size, (int)call->words[6]));
}

long rf_on_removexattr(const rf_call *call) {
  char name[PATH_MAX];
  rf_walk walk;
  const rf_entry *entry = &walk.entry;
  long result = rf_fetch_text(call, call->words[3], name);
  if (result == 0) result = prepare(call, OWNER_OR_WRITER, &walk);
  if (result != 0) return result;
  return changed(entry, (entry->is_descriptor ? removexattr : lremovexattr)(entry->host, name));
}

long rf_on_truncate(const rf_call *call) {
  off_t size = call->words[3];
  rf_walk walk;
  rf_entry *entry = &walk.entry;
  int error = size < 0 ? -EINVAL : rf_find(call, 0, &walk);
  if (error != 0) return error;
  if (!S_ISREG(entry->status.st_mode)) return S_ISDIR(entry->status.st_mode) ? -EISDIR : -EINVAL;
  if (entry->is_kernels && walk.is_plain) return RF_PASS_ON;
  error = check_rights(entry, WRITER);
  if (error == 0) error = rf_make_changeable(call, entry, size ? RF_FOR_WRITING : RF_FOR_EMPTYING);
  return error != 0 ? error : changed(entry, truncate(entry->host, size));
}

static bool move_to_copy_of_folder(const rf_call *call, const rf_entry *entry) {
  int descriptor = (int)call->words[0];
  rf_descriptor_state state;
  if (!rf_read_descriptor(call, descriptor, &state)) return false;
  if (state.has_lock || (state.flags & O_PATH) != 0) return true;
  int copy = open(entry->host, O_RDONLY | O_CLOEXEC);
  if (copy < 0) return false;
  bool is_moved = rf_replace_descriptor(call, descriptor, copy, &state);
  close(copy);
  return is_moved;
}

// A lock on the real file would be felt by other workers, and by the user.
long rf_on_flock(const rf_call *call) {
  rf_walk walk;
  rf_entry *entry = &walk.entry;
  int error = rf_find(call, 0, &walk);
  if (error != 0) return error;
  bool is_folder = S_ISDIR(entry->status.st_mode);
  if (entry->is_kernels || (!is_folder && !S_ISREG(entry->status.st_mode))) return RF_PASS_ON;
  if ((error = rf_make_changeable(call, entry, RF_FOR_ATTRIBUTES)) != 0) return error;
  if (!is_folder || entry->copy == NULL || move_to_copy_of_folder(call, entry)) return RF_PASS_ON;
  return rf_refuse_at(call, "it locks", entry, errno);
}
