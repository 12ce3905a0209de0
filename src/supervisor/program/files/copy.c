#include "supervisor/program/files/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/memory.h"
#include "supervisor/program/files/readers.h"

enum { PIECE_BYTES = 8 << 20 };

static bool copy_range(const rf_call *call, int from, int to, off_t start, off_t end) {
  if (lseek(to, start, SEEK_SET) < 0) return false;
  while (start < end) {
    off_t size = end - start < PIECE_BYTES ? end - start : PIECE_BYTES;
    ssize_t sent = sendfile(to, from, &start, (size_t)size);
    if (sent <= 0) return sent == 0;
    if (call->keeper->progress != NULL) ++*call->keeper->progress;
  }
  return true;
}

// Holes stay holes.
static bool copy_bytes(const rf_call *call, const rf_entry *entry, int to) {
  int from = open(entry->host, O_RDONLY | O_CLOEXEC);
  if (from < 0) return false;
  bool is_done = true;
  bool is_cloned = ioctl(to, FICLONE, from) == 0;
  for (off_t end = 0; is_done && !is_cloned && end < entry->status.st_size;) {
    off_t start = lseek(from, end, SEEK_DATA);
    if (start < 0 && errno == ENXIO) break;
    end = start < 0 ? -1 : lseek(from, start, SEEK_HOLE);
    is_done = end > start && copy_range(call, from, to, start, end);
  }
  close(from);
  return is_done && ftruncate(to, entry->status.st_size) == 0;
}

static bool copy_content(const rf_call *call, const rf_entry *entry, rf_copy_purpose purpose,
                         const char *path) {
  if (S_ISDIR(entry->status.st_mode)) return mkdir(path, 0700) == 0;
  if (S_ISLNK(entry->status.st_mode)) {
    char target[PATH_MAX] = "";
    return readlink(entry->node->real, target, sizeof target - 1) > 0 && symlink(target, path) == 0;
  }
  int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return false;
  bool is_done =
      purpose == RF_FOR_EMPTYING || entry->status.st_size == 0 || copy_bytes(call, entry, file);
  return close(file) == 0 && is_done;
}

// As many as the scratch folder's file system takes.
static void copy_extended_attributes(const char *from, const char *to) {
  static char names[XATTR_LIST_MAX];
  static char value[XATTR_SIZE_MAX];
  ssize_t size = listxattr(from, names, sizeof names);
  for (const char *name = names; name < names + size; name += strlen(name) + 1) {
    ssize_t length = getxattr(from, name, value, sizeof value);
    if (length >= 0) setxattr(to, name, value, (size_t)length, 0);
  }
}

static mode_t rights_to(const char *path) {
  return (access(path, R_OK) == 0 ? S_IRUSR : 0) | (access(path, W_OK) == 0 ? S_IWUSR : 0) |
         (access(path, X_OK) == 0 ? S_IXUSR : 0);
}

// Another's file becomes the keeper's, with the rights that the keeper had to it.
static bool copy_attributes(const rf_entry *entry, const char *path, rf_copy *copy) {
  const struct stat *status = &entry->status;
  copy->is_anothers =
      lchown(path, status->st_uid, status->st_gid) != 0 && status->st_uid != geteuid();
  if (!S_ISLNK(status->st_mode)) {
    copy_extended_attributes(entry->host, path);
    mode_t mode = status->st_mode & 07777;
    if (copy->is_anothers) mode = (mode & 077) | rights_to(entry->host);
    if (chmod(path, mode) != 0) return false;
  }
  const struct timespec times[] = {status->st_atim, status->st_mtim};
  return utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool copy_links(const rf_view *view, const struct stat *status, const char *path,
                       rf_copy *copy) {
  for (; !S_ISDIR(status->st_mode) && copy->links < status->st_nlink; copy->links++) {
    char further[PATH_MAX];
    rf_scratch_path(view, copy->number, copy->links + 1, further);
    if (link(path, further) != 0) return false;
  }
  return true;
}

static int make_copy(const rf_call *call, rf_entry *entry, rf_copy_purpose purpose) {
  const struct stat *status = &entry->status;
  if (!S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode) && !S_ISLNK(status->st_mode)) {
    return rf_refuse_at(call, "it changes the special file", entry, 0);
  }
  rf_copy made = {.real = rf_id_of(status),
                  .number = entry->node->number,
                  .links = 1,
                  .owner = status->st_uid,
                  .group = status->st_gid,
                  .mode = status->st_mode};
  char path[PATH_MAX];
  rf_scratch_path(call->view, made.number, 1, path);
  struct stat own;
  if (!copy_content(call, entry, purpose, path) || !copy_attributes(entry, path, &made) ||
      !copy_links(call->view, status, path, &made) || lstat(path, &own) != 0) {
    int error = errno;
    remove(path);
    return rf_refuse_at(call, "no copy could be made in TMPDIR of", entry, error);
  }
  rf_add_copy(call->view, rf_duplicate(&made, 1, sizeof made));
  rf_set_shown_id(call->view, &own, made.real);
  return rf_prefer_copy(call->view, entry);
}

int rf_make_changeable(const rf_call *call, rf_entry *entry, rf_copy_purpose purpose) {
  call->view->edition++;
  int error = entry->is_real ? make_copy(call, entry, purpose) : 0;
  rf_copy *copy = entry->copy;
  if (error != 0 || copy == NULL || copy->has_no_stale_reader) return error;
  if (!S_ISREG(entry->status.st_mode)) return 0;
  if (!rf_move_readers(call, copy->real, entry->host)) {
    return rf_refuse_at(call, "a descriptor could not be moved to the copy of", entry, errno);
  }
  if (purpose == RF_FOR_ATTRIBUTES) return 0;
  copy->has_no_stale_reader = !rf_has_reader(call, copy->real);
  if (copy->has_no_stale_reader) return 0;
  return rf_refuse_at(call, "a mapping, or another process's descriptor, would miss its writes to",
                      entry, 0);
}

void rf_note_written(const rf_entry *entry) {
  if (entry->copy != NULL) entry->node->is_written = true;
}
