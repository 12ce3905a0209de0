#include "supervisor/program/files/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/program/files/handlers.h"
#include "supervisor/program/files/working_folder.h"

enum { MAX_LINKS = 40 };

typedef struct {
  const rf_call *call;
  rf_walk *walk;
  int links;
} walker;

static int walk_names(walker *self, const char *path, int flags);

static int arrive_at(walker *self, rf_node *node) {
  rf_entry *entry = &self->walk->entry;
  int error = rf_look(self->call->view, node, entry);
  if (node->is_changed || entry->copy != NULL) self->walk->is_plain = false;
  if (error == -ENAMETOOLONG) return rf_refuse(self->call, "a file's full path is too long");
  return error;
}

static bool has_changed_ancestor(const rf_node *node) {
  while (node->parent != node && !node->is_changed) node = node->parent;
  return node->is_changed;
}

static int start_in(walker *self, rf_node *folder) {
  rf_entry *entry = &self->walk->entry;
  if (has_changed_ancestor(folder)) self->walk->is_plain = false;
  int error = arrive_at(self, folder);
  if (error == -EACCES) return rf_refuse_at(self->call, "no path leads to", entry, EACCES);
  return error;
}

// The user may have given the program a descriptor to write to.
static bool is_open_for_writing(const char *link) {
  struct stat status;
  return strstr(link, "/fd/") != NULL && lstat(link, &status) == 0 &&
         (status.st_mode & S_IWUSR) != 0;
}

// A link under /proc leads to an open file, whatever has become of its name.
static int jump(walker *self, const char *link) {
  rf_view *view = self->call->view;
  rf_entry *entry = &self->walk->entry;
  char target[PATH_MAX];
  struct stat status;
  ssize_t length = readlink(link, target, sizeof target - 1);
  if (length < 0 || stat(link, &status) != 0) return -errno;
  target[length] = '\0';
  bool is_own = rf_is_in_scratch(view, target);
  rf_node *node = is_own || status.st_nlink > 0 ? rf_node_at_host(view, target) : NULL;
  if (S_ISDIR(status.st_mode)) return node != NULL ? start_in(self, node) : -ENOENT;
  *entry = (rf_entry){.node = node, .exists = true, .is_descriptor = true, .status = status};
  RF_SET_TEXT(entry->host, link);
  entry->is_kernels = rf_is_kernels(target);
  if (is_own && node != NULL && node->real != NULL && !node->is_gone) {
    return rf_look(view, node, entry);  // a copy, with its real owner
  }
  entry->is_real = !is_own && node != NULL && !is_open_for_writing(link);
  int error = entry->is_real ? rf_prefer_copy(view, entry) : 0;
  if (entry->copy != NULL) self->walk->is_plain = false;
  return error;
}

static int follow_kernels_link(walker *self) {
  rf_entry *entry = &self->walk->entry;
  char link[PATH_MAX];
  RF_SET_TEXT(link, entry->host);
  pid_t process = (pid_t)strtol(link + strlen("/proc/"), NULL, 10);
  bool is_cwd = strcmp(entry->node->name, "cwd") == 0;
  rf_node *moved_to = is_cwd ? rf_moved_to(self->call->view, process) : NULL;
  if (moved_to == NULL) return jump(self, link);
  self->walk->is_plain = false;
  return start_in(self, moved_to);
}

static bool is_process_link(const rf_entry *entry) {
  const char *after = entry->host + strlen("/proc/");
  return entry->is_kernels && entry->host[1] == 'p' && *after >= '1' && *after <= '9';
}

// The keeper's own /proc/self is not the caller's.
static ssize_t read_link(const rf_call *call, const char *host, char target[PATH_MAX]) {
  bool is_process = strcmp(host, "/proc/self") == 0;
  if (!is_process && strcmp(host, "/proc/thread-self") != 0) {
    return readlink(host, target, PATH_MAX - 1);
  }
  long process = rf_caller_status(call, "Tgid", 10);
  return snprintf(target, PATH_MAX, is_process ? "%ld" : "%ld/task/%d", process, call->thread);
}

static int follow(walker *self, int flags) {
  rf_entry *entry = &self->walk->entry;
  if (++self->links > MAX_LINKS) return -ELOOP;
  if (is_process_link(entry)) return follow_kernels_link(self);
  char target[PATH_MAX];
  ssize_t length = read_link(self->call, entry->host, target);
  if (length < 0) return -errno;
  target[length] = '\0';
  int error = target[0] != '/' ? arrive_at(self, entry->node->parent) : 0;
  return error != 0 ? error : walk_names(self, target, flags);
}

// A program can learn a scratch file's path, as from getsockname.
static rf_node *child_of(walker *self, rf_node *folder, const char *name) {
  rf_view *view = self->call->view;
  if (folder->real == NULL || strcmp(folder->real, view->scratch) != 0) {
    return rf_child_node(view, folder, name);
  }
  char *host = rf_format("%s/%s", view->scratch, name);
  rf_node *node = rf_node_at_host(view, host);
  free(host);
  self->walk->is_plain = false;
  return node != NULL && !node->is_gone ? node : NULL;
}

static int step(walker *self, const char *name) {
  rf_walk *walk = self->walk;
  rf_entry *entry = &walk->entry;
  if (!entry->exists) return -ENOENT;
  if (!S_ISDIR(entry->status.st_mode)) return -ENOTDIR;
  rf_node *folder = entry->node;
  walk->has_slash = false;
  walk->ending = strcmp(name, ".") == 0    ? RF_ENDS_IN_DOT
                 : strcmp(name, "..") == 0 ? RF_ENDS_IN_DOTS
                                           : RF_ENDS_IN_NAME;
  // To look at a name in a real folder is itself the check that it may be searched.
  bool is_checked = !entry->is_real || walk->ending != RF_ENDS_IN_NAME;
  if (is_checked && access(entry->host, X_OK) != 0) return -errno;
  if (walk->ending == RF_ENDS_IN_DOT) return 0;
  if (walk->ending == RF_ENDS_IN_DOTS) return start_in(self, folder->parent);
  if (strlen(name) > NAME_MAX) return -ENAMETOOLONG;
  rf_node *child = folder->is_gone ? NULL : child_of(self, folder, name);
  int error = child != NULL ? arrive_at(self, child) : -ENOENT;
  if (error != -EACCES || !is_checked) return error;
  return rf_refuse_at(self->call, "only a change of mode would let it reach", entry, 0);
}

static int walk_names(walker *self, const char *path, int flags) {
  rf_walk *walk = self->walk;
  int error = path[0] == '/' ? arrive_at(self, self->call->view->root) : 0;
  walk->ending = RF_ENDS_IN_ROOT;
  for (path += strspn(path, "/"); *path != '\0' && error == 0;) {
    char name[NAME_MAX + 2];
    size_t length = strcspn(path, "/");
    rf_copy_text(name, length < sizeof name ? length + 1 : sizeof name, path);
    bool has_slash = path[length] == '/';
    path += length + strspn(path + length, "/");
    bool follows = *path != '\0' || (has_slash ? (flags & RF_WALK_TO_NAME) == 0
                                               : (flags & AT_SYMLINK_NOFOLLOW) == 0);
    error = step(self, name);
    if (error == 0 && follows && S_ISLNK(walk->entry.status.st_mode)) {
      error = follow(self, *path == '\0' ? flags & RF_WALK_TO_NAME : 0);
    }
    walk->has_slash |= has_slash;
  }
  return error;
}

static int start_at(walker *self, int descriptor) {
  const rf_call *call = self->call;
  rf_node *moved_to = descriptor == AT_FDCWD ? rf_moved_to(call->view, call->thread) : NULL;
  if (moved_to != NULL) {
    self->walk->is_plain = false;
    return start_in(self, moved_to);
  }
  const rf_link link = rf_link_to(call, descriptor);
  int error = jump(self, link.path);
  if (error == -ENOENT && access(link.path, F_OK) != 0) return -EBADF;
  if (error != -EACCES && error != -ENAMETOOLONG) return error;
  return rf_refuse(call, "a process's open files cannot be seen: %s", strerror(-error));
}

static void begin(rf_walk *walk, int folder) {
  walk->is_plain = true;
  walk->has_slash = false;
  walk->ending = RF_ENDS_IN_DOT;
  walk->folder = folder;
}

static int walk_from_start(const rf_call *call, int flags, rf_walk *walk) {
  walker self = {.call = call, .walk = walk};
  const char *path = walk->path;
  if (path[0] == '\0' && (flags & AT_EMPTY_PATH) == 0) return -ENOENT;
  int error = path[0] != '/' ? start_at(&self, walk->folder) : 0;
  return error != 0 || path[0] == '\0' ? error : walk_names(&self, path, flags);
}

int rf_walk_text(const rf_call *call, int folder, const char *path, int flags, rf_walk *walk) {
  begin(walk, folder);
  RF_SET_TEXT(walk->path, path);
  return walk_from_start(call, flags, walk);
}

int rf_walk_path(const rf_call *call, long folder, long path, int flags, rf_walk *walk) {
  if (path == RF_NO_PATH && (int)folder == AT_FDCWD) folder = -1;
  if (path == RF_NO_PATH) return rf_walk_text(call, (int)folder, "", AT_EMPTY_PATH, walk);
  begin(walk, (int)folder);
  int error = rf_fetch_text(call, path, walk->path);
  return error != 0 ? error : walk_from_start(call, flags, walk);
}

int rf_find(const rf_call *call, int flags, rf_walk *walk) {
  flags &= AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH;
  int error = rf_walk_path(call, call->words[0], call->words[1], flags, walk);
  if (error != 0) return error;
  if (!walk->entry.exists) return -ENOENT;
  return walk->has_slash && !S_ISDIR(walk->entry.status.st_mode) ? -ENOTDIR : 0;
}

bool rf_kernel_finds(const rf_call *call, const rf_walk *walk, const char *host) {
  const rf_link link = rf_link_to(call, walk->folder);
  const char *start = walk->path[0] == '/' ? "" : link.path;
  char *path = rf_format("%s%s%s", start, walk->path[0] != '\0' ? "/" : "", walk->path);
  struct stat found;
  struct stat wanted;
  bool is_same = stat(path, &found) == 0 && stat(host, &wanted) == 0 &&
                 rf_is_same_id(rf_id_of(&found), rf_id_of(&wanted));
  free(path);
  return is_same;
}

int rf_host_flags(const rf_entry *entry) {
  return entry->is_descriptor ? 0 : AT_SYMLINK_NOFOLLOW;
}
