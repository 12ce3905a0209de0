// The checks come in the kernel's order, since that decides which error a call gives.
#include "supervisor/program/files/names.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "supervisor/program/files/copy.h"
#include "supervisor/program/files/handlers.h"
#include "supervisor/program/files/listing.h"

enum { TO_NAME = AT_SYMLINK_NOFOLLOW | RF_WALK_TO_NAME };

static const uint64_t first_made_inode = (uint64_t)0x7266 << 32;

static bool is_folder(const rf_entry *entry) {
  return entry->exists && S_ISDIR(entry->status.st_mode);
}

static long leave_to_kernel(const rf_call *call, const rf_walk *walk) {
  return walk->is_plain ? RF_PASS_ON : rf_refuse_at(call, "it changes", &walk->entry, 0);
}

static int may_change_folder(const rf_call *call, const rf_entry *entry, rf_entry *folder) {
  int error = rf_look(call->view, entry->node->parent, folder);
  return error != 0 ? error : (int)rf_or_errno(access(folder->host, W_OK | X_OK));
}

static void touch_folder(const rf_entry *folder) {
  clock_gettime(CLOCK_REALTIME, &folder->node->touched);
  if (folder->is_real) return;
  utimensat(AT_FDCWD, folder->host, (struct timespec[]){{0, UTIME_OMIT}, {0, UTIME_NOW}}, 0);
}

void rf_name_inode(rf_view *view, const struct stat *scratch_file, const rf_node *folder) {
  rf_set_shown_id(view, scratch_file,
                  (rf_file_id){folder->shown.device, first_made_inode + view->made_count++});
}

static void inherit_group(const rf_entry *folder, const char *host, const struct stat *status) {
  if ((folder->status.st_mode & S_ISGID) == 0) return;
  if (lchown(host, (uid_t)-1, folder->status.st_gid) == 0 && S_ISDIR(status->st_mode)) {
    chmod(host, (status->st_mode & 07777) | S_ISGID);
  }
}

static int make_link(const char *host, const void *source) {
  const rf_entry *entry = source;
  return linkat(AT_FDCWD, entry->host, AT_FDCWD, host,
                entry->is_descriptor ? AT_SYMLINK_FOLLOW : 0);
}

static int may_take(const rf_walk *walk) {
  return walk->entry.exists || walk->ending != RF_ENDS_IN_NAME ? -EEXIST : 0;
}

long rf_add_name(const rf_call *call, const rf_walk *walk, rf_maker *make, const void *argument) {
  rf_entry folder;
  int error = may_take(walk);
  if (error != 0) return error;
  if (walk->entry.is_kernels) return leave_to_kernel(call, walk);
  if ((error = may_change_folder(call, &walk->entry, &folder)) != 0) return error;
  rf_node *node = rf_vacate(call->view, walk->entry.node);
  char host[PATH_MAX];
  rf_scratch_path(call->view, node->number, 0, host);
  int result = make(host, argument);
  if (result < 0 && (errno == ENOSPC || errno == EDQUOT)) return rf_refuse(call, "TMPDIR is full");
  struct stat status;
  if (result < 0 || lstat(host, &status) != 0) return -errno;
  if (make != make_link) {
    rf_name_inode(call->view, &status, folder.node);
    inherit_group(&folder, host, &status);
  }
  node->is_made = true;
  node->type = status.st_mode & S_IFMT;
  node->shown = rf_shown_id(call->view, rf_id_of(&status));
  touch_folder(&folder);
  return result;
}

// Only a folder's name may have a slash after it.
static int walk_to_new_name(const rf_call *call, const long *words, bool is_for_folder,
                            rf_walk *walk) {
  int error = rf_walk_path(call, words[0], words[1], TO_NAME, walk);
  if (error == 0) error = may_take(walk);
  return error == 0 && walk->has_slash && !is_for_folder ? -ENOENT : error;
}

static long add_named(const rf_call *call, bool is_for_folder, rf_maker *make,
                      const void *argument) {
  rf_walk walk;
  int error = walk_to_new_name(call, call->words, is_for_folder, &walk);
  return error != 0 ? error : rf_add_name(call, &walk, make, argument);
}

static mode_t masked_mode(const rf_call *call) {
  return (mode_t)call->words[2] & ~rf_caller_umask(call);
}

static int make_folder(const char *host, const void *call) {
  return mkdir(host, masked_mode(call));
}

static int make_node(const char *host, const void *call) {
  return mknod(host, masked_mode(call), (unsigned)((const rf_call *)call)->words[3]);
}

static int make_symlink(const char *host, const void *target) {
  return symlink(target, host);
}

long rf_on_mkdir(const rf_call *call) {
  return add_named(call, true, make_folder, call);
}

long rf_on_mknod(const rf_call *call) {
  return add_named(call, false, make_node, call);
}

long rf_on_symlink(const rf_call *call) {
  char target[PATH_MAX];
  int error = rf_fetch_text(call, call->words[2], target);
  if (error != 0) return error;
  return target[0] == '\0' ? -ENOENT : add_named(call, false, make_symlink, target);
}

// A file's own device is no guide: on overlayfs it differs from its folder's.
static bool cross_devices(const rf_call *call, const rf_entry *one, const rf_entry *other) {
  rf_entry folder;
  if (one->node == NULL) return false;
  rf_look(call->view, one->node->parent, &folder);
  return one->node->parent->shown.device != other->node->parent->shown.device;
}

long rf_on_link(const rf_call *call) {
  int flags = (int)call->words[2];
  if ((flags & ~(AT_SYMLINK_FOLLOW | AT_EMPTY_PATH)) != 0) return -EINVAL;
  rf_walk from;
  rf_walk to;
  rf_entry folder;
  int error = rf_find(call, flags | ((flags & AT_SYMLINK_FOLLOW) ? 0 : AT_SYMLINK_NOFOLLOW), &from);
  if (error == 0) error = walk_to_new_name(call, call->words + 3, false, &to);
  if (error != 0) return error;
  rf_entry *source = &from.entry;
  if (source->is_kernels || cross_devices(call, source, &to.entry)) return -EXDEV;
  if ((error = may_change_folder(call, &to.entry, &folder)) != 0) return error;
  if (is_folder(source)) return -EPERM;
  error = rf_make_changeable(call, source, RF_FOR_ATTRIBUTES);
  return error != 0 ? error : rf_add_name(call, &to, make_link, source);
}

static int may_remove(const rf_call *call, const rf_entry *entry, bool as_folder,
                      rf_entry *folder) {
  int error = may_change_folder(call, entry, folder);
  if (error != 0) return error;
  uid_t user = geteuid();
  bool is_owner = user == 0 || user == entry->status.st_uid || user == folder->status.st_uid;
  if ((folder->status.st_mode & S_ISVTX) != 0 && !is_owner) return -EPERM;
  if (as_folder != is_folder(entry)) return as_folder ? -ENOTDIR : -EISDIR;
  bool is_mounted_on = as_folder && entry->node->shown.device != folder->node->shown.device;
  return is_mounted_on ? -EBUSY : 0;
}

// Gives the name that is then free. A real file's other names must show one link fewer.
static int take_away(const rf_call *call, rf_entry *entry, rf_node **free_name) {
  bool has_other_names = S_ISREG(entry->status.st_mode) && entry->status.st_nlink > 1;
  int error = is_folder(entry) ? rf_check_empty(call, entry) : 0;
  if (entry->is_real && has_other_names && access(entry->host, R_OK) == 0) {
    error = rf_make_changeable(call, entry, RF_FOR_ATTRIBUTES);
  }
  if (error != 0) return error;
  // A folder stays, empty, for whoever is in it.
  if (entry->node->is_made && !is_folder(entry)) unlink(entry->host);
  if (entry->copy != NULL && !is_folder(entry)) rf_drop_link_of_copy(call->view, entry->copy);
  *free_name = rf_vacate(call->view, entry->node);
  return 0;
}

long rf_on_unlink(const rf_call *call) {
  static const int folder_errors[] = {
      [RF_ENDS_IN_DOT] = -EINVAL, [RF_ENDS_IN_DOTS] = -ENOTEMPTY, [RF_ENDS_IN_ROOT] = -EBUSY};
  if (((int)call->words[2] & ~AT_REMOVEDIR) != 0) return -EINVAL;
  bool as_folder = (int)call->words[2] != 0;
  rf_walk walk;
  rf_entry *entry = &walk.entry;
  int error = rf_walk_path(call, call->words[0], call->words[1], TO_NAME, &walk);
  if (error != 0) return error;
  if (walk.ending != RF_ENDS_IN_NAME) return as_folder ? folder_errors[walk.ending] : -EISDIR;
  if (!entry->exists) return -ENOENT;
  if (entry->is_kernels) return leave_to_kernel(call, &walk);
  if (walk.has_slash && !as_folder) return is_folder(entry) ? -EISDIR : -ENOTDIR;
  rf_entry folder;
  rf_node *free_name = NULL;
  error = may_remove(call, entry, as_folder, &folder);
  if (error == 0) error = take_away(call, entry, &free_name);
  if (error == 0) touch_folder(&folder);
  return error;
}

static int check_paths_of_rename(const rf_call *call, const rf_walk *from, const rf_walk *to,
                                 unsigned flags) {
  bool exchanges = (flags & RENAME_EXCHANGE) != 0;
  bool keeps = (flags & RENAME_NOREPLACE) != 0;
  if (from->ending != RF_ENDS_IN_NAME) return -EBUSY;
  if (to->ending != RF_ENDS_IN_NAME) return keeps ? -EEXIST : -EBUSY;
  if (cross_devices(call, &from->entry, &to->entry)) return -EXDEV;
  if (!from->entry.exists || (exchanges && !to->entry.exists)) return -ENOENT;
  if (keeps && to->entry.exists) return -EEXIST;
  if (from->has_slash && !is_folder(&from->entry)) return -ENOTDIR;
  if (to->has_slash && !is_folder(exchanges ? &to->entry : &from->entry)) return -ENOTDIR;
  if (rf_is_below(to->entry.node, from->entry.node)) return -EINVAL;
  if (rf_is_below(from->entry.node, to->entry.node)) return exchanges ? -EINVAL : -ENOTEMPTY;
  return 0;
}

// A folder that gets a new parent has its ".." rewritten.
static int may_move(const rf_entry *entry, const rf_entry *to) {
  if (!is_folder(entry) || entry->node->parent == to->node->parent) return 0;
  return (int)rf_or_errno(access(entry->host, W_OK));
}

static int move(const rf_call *call, rf_entry *from, rf_entry *to, bool exchanges) {
  rf_entry folders[2];
  int error = may_remove(call, from, is_folder(from), &folders[0]);
  if (error != 0) return error;
  error = to->exists ? may_remove(call, to, is_folder(exchanges ? to : from), &folders[1])
                     : may_change_folder(call, to, &folders[1]);
  if (error == 0) error = may_move(from, to);
  if (error == 0 && exchanges) error = may_move(to, from);
  rf_node *place = to->node;
  if (error == 0 && !exchanges && to->exists) error = take_away(call, to, &place);
  if (error != 0) return error;
  rf_exchange(call->view, from->node, to->exists ? place : rf_vacate(call->view, place));
  touch_folder(&folders[0]);
  touch_folder(&folders[1]);
  return 0;
}

long rf_on_rename(const rf_call *call) {
  unsigned flags = (unsigned)call->words[2];
  if (flags != 0 && flags != RENAME_NOREPLACE && flags != RENAME_EXCHANGE) return -EINVAL;
  rf_walk from;
  rf_walk to;
  int error = rf_walk_path(call, call->words[0], call->words[1], TO_NAME, &from);
  if (error == 0) error = rf_walk_path(call, call->words[3], call->words[4], TO_NAME, &to);
  if (error == 0) error = check_paths_of_rename(call, &from, &to, flags);
  if (error != 0) return error;
  if (from.entry.is_kernels && to.entry.is_kernels) {
    return leave_to_kernel(call, from.is_plain ? &to : &from);
  }
  bool is_same =
      to.entry.exists && rf_is_same_id(rf_id_of(&from.entry.status), rf_id_of(&to.entry.status));
  return is_same ? 0 : move(call, &from.entry, &to.entry, flags == RENAME_EXCHANGE);
}
