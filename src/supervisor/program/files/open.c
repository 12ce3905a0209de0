#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/util.h"
#include "supervisor/files.h"
#include "supervisor/program/files/copy.h"
#include "supervisor/program/files/handlers.h"
#include "supervisor/program/files/names.h"

static int flags_of(const rf_call *call) {
  int flags = (int)call->words[2];
  return (flags & O_PATH) != 0 ? flags & (O_PATH | O_CLOEXEC | O_DIRECTORY | O_NOFOLLOW) : flags;
}

static mode_t mode_of(const rf_call *call) {
  return (mode_t)call->words[3] & 07777 & ~rf_caller_umask(call);
}

static bool writes(int flags) {
  return (flags & (O_ACCMODE | O_TRUNC)) != O_RDONLY;
}

static int rights_for(int flags) {
  return (writes(flags) ? W_OK : 0) | ((flags & O_ACCMODE) != O_WRONLY ? R_OK : 0);
}

static long open_host(const rf_call *call, const void *host) {
  int flags = flags_of(call);
  int own = (flags & ~(O_CREAT | O_EXCL | O_NOFOLLOW | O_PATH)) | O_NOCTTY | O_CLOEXEC;
  return rf_answer_with_file(call, open(host, own), flags);
}

static int create(const char *host, const void *call) {
  return open(host, flags_of(call) | O_EXCL | O_CLOEXEC, mode_of(call));
}

static bool is_coverage(const rf_walk *walk) {
  static const char *const endings[] = {".gcda", ".profraw", ".sancov"};
  const rf_entry *entry = &walk->entry;
  if (entry->node == NULL || entry->node->is_changed || entry->is_descriptor) return false;
  for (size_t i = 0; i < RF_COUNT(endings); i++) {
    if (rf_ends_with(entry->node->name, endings[i])) return true;
  }
  return false;
}

// Gives whether the folder is a real one, in its real place. It is made so if the run added it.
static bool make_real(rf_view *view, rf_node *folder) {
  if (folder->parent == folder) return true;
  if (!make_real(view, folder->parent)) return false;
  if (!folder->is_made || folder->hides_real) return !folder->is_changed;
  char *path = rf_path_of(folder);
  bool is_real = rf_make_folders(path);
  free(path);
  if (is_real) rf_become_real(view, folder);
  return is_real;
}

// Coverage adds up over the runs, in real files. Gives -EXDEV in a folder that was moved or
// replaced.
static long open_coverage(const rf_call *call, const rf_node *node) {
  char *path = rf_path_of(node);
  mode_t own_mask = umask(rf_caller_umask(call));
  bool has_folder = make_real(call->view, node->parent);
  int file = has_folder ? open(path, flags_of(call) | O_CLOEXEC, (mode_t)call->words[3]) : -1;
  umask(own_mask);
  free(path);
  return has_folder ? rf_answer_with_file(call, file, flags_of(call)) : -EXDEV;
}

static long open_nameless(const rf_call *call, const rf_entry *folder) {
  if (access(folder->host, W_OK | X_OK) != 0) return -errno;
  int file = open(call->view->scratch, flags_of(call) | O_CLOEXEC, mode_of(call));
  struct stat status;
  if (file >= 0 && fstat(file, &status) == 0) rf_name_inode(call->view, &status, folder->node);
  return rf_answer_with_file(call, file, flags_of(call));
}

static long open_folder(const rf_call *call, const rf_walk *walk) {
  const rf_entry *entry = &walk->entry;
  int flags = flags_of(call);
  if ((flags & O_TMPFILE) == O_TMPFILE) return open_nameless(call, entry);
  if (writes(flags) || (flags & O_CREAT) != 0) return -EISDIR;
  if (walk->is_plain) return RF_PASS_ON;
  if ((flags & O_PATH) == 0 && access(entry->host, R_OK) != 0) return -errno;
  long result = open_host(call, entry->node->real != NULL ? entry->node->real : entry->host);
  return result == -EACCES ? rf_refuse_at(call, "the keeper may not read", entry, 0) : result;
}

// The kernel hands over no O_PATH descriptor, so one for reading stands in where it can.
// lchmod opens a symlink only to find that it must give EOPNOTSUPP, which its callers expect.
static long open_as_path(const rf_call *call, const rf_entry *entry) {
  if (S_ISLNK(entry->status.st_mode)) {
    rf_doubt_at(call, "it failed after O_PATH was denied it on", entry);
    return -EOPNOTSUPP;
  }
  long result = S_ISREG(entry->status.st_mode) ? open_host(call, entry->host) : -EACCES;
  return result == -EACCES ? rf_refuse_at(call, "it uses O_PATH on", entry, 0) : result;
}

static long open_to_write(const rf_call *call, rf_entry *entry) {
  int flags = flags_of(call);
  if (entry->is_real && access(entry->host, rights_for(flags)) != 0) return -errno;
  int error = rf_make_changeable(call, entry, (flags & O_TRUNC) ? RF_FOR_EMPTYING : RF_FOR_WRITING);
  long result = error != 0 ? error : open_host(call, entry->host);
  if (result >= 0) rf_note_written(entry);
  return result;
}

static long open_existing(const rf_call *call, rf_walk *walk) {
  rf_entry *entry = &walk->entry;
  mode_t mode = entry->status.st_mode;
  int flags = flags_of(call);
  if ((flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL)) return -EEXIST;
  if (S_ISDIR(mode)) return open_folder(call, walk);
  if (walk->has_slash || (flags & O_DIRECTORY) != 0) return -ENOTDIR;
  if (S_ISREG(mode) && writes(flags) && !entry->is_kernels) return open_to_write(call, entry);
  if (walk->is_plain) return RF_PASS_ON;
  if ((flags & O_PATH) != 0) return open_as_path(call, entry);
  if (S_ISLNK(mode)) return -ELOOP;
  bool may_block = !S_ISREG(mode) && (flags & O_NONBLOCK) == 0;
  return may_block ? rf_answer_aside(call, open_host, entry->host) : open_host(call, entry->host);
}

long rf_on_open(const rf_call *call) {
  int flags = flags_of(call);
  bool creates = (flags & O_CREAT) != 0;
  bool only_looks = !creates && !writes(flags);
  if (only_looks && !call->view->has_changes) return RF_PASS_ON;
  if (creates && (flags & O_DIRECTORY) != 0) return -EINVAL;
  bool follows = (flags & O_NOFOLLOW) == 0 && !(creates && (flags & O_EXCL) != 0);
  int how = (follows ? 0 : AT_SYMLINK_NOFOLLOW) | (creates ? RF_WALK_TO_NAME : 0);
  rf_walk walk;
  int error = rf_walk_path(call, call->words[0], call->words[1], how, &walk);
  if (only_looks && walk.is_plain) return RF_PASS_ON;
  if (error != 0) return error;
  if (creates && walk.has_slash && walk.ending == RF_ENDS_IN_NAME) return -EISDIR;
  long coverage =
      writes(flags) && is_coverage(&walk) ? open_coverage(call, walk.entry.node) : -EXDEV;
  if (coverage != -EXDEV) return coverage;
  if (walk.entry.exists) return open_existing(call, &walk);
  long file = creates ? rf_add_name(call, &walk, create, call) : -ENOENT;
  return file < 0 ? file : rf_answer_with_file(call, (int)file, flags);
}
