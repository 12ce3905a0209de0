#include "supervisor/program/files/working_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "supervisor/program/files/handlers.h"
#include "supervisor/program/files/walk.h"

// The mark is the node's number in the soft RLIMIT_LOCKS, which Linux has ignored since 2.4. Like a
// working folder, it is shared by threads, copied by fork and kept by exec.
static const rlim_t first_mark = (rlim_t)1 << 48;

rf_node *rf_moved_to(const rf_view *view, pid_t thread) {
  struct rlimit limit;
  if (!view->has_moved_a_process || prlimit(thread, RLIMIT_LOCKS, NULL, &limit) != 0) return NULL;
  rlim_t number = limit.rlim_cur - first_mark;
  return number < view->node_count ? view->nodes[number] : NULL;
}

// NULL takes the mark off.
static int mark(const rf_call *call, const rf_node *folder) {
  if (folder == NULL && rf_moved_to(call->view, call->thread) == NULL) return 0;
  call->view->has_moved_a_process = true;
  struct rlimit limit;
  if (prlimit(call->thread, RLIMIT_LOCKS, NULL, &limit) == 0) {
    limit.rlim_cur = folder != NULL ? first_mark + folder->number : limit.rlim_max;
    if (prlimit(call->thread, RLIMIT_LOCKS, &limit, NULL) == 0) return 0;
  }
  return rf_refuse(call, "it enters a folder that it made, and RLIMIT_LOCKS cannot be set: %s",
                   strerror(errno));
}

long rf_on_chdir(const rf_call *call) {
  rf_walk walk;
  int error = rf_find(call, 0, &walk);
  if (error != 0) return error;
  const rf_entry *entry = &walk.entry;
  if (!S_ISDIR(entry->status.st_mode)) return -ENOTDIR;
  if (access(entry->host, X_OK) != 0) return -errno;
  const char *real = entry->node->real;
  if (walk.is_plain || (real != NULL && rf_kernel_finds(call, &walk, real))) {
    error = mark(call, NULL);
    return error != 0 ? error : RF_PASS_ON;
  }
  walk.folder = AT_FDCWD;
  walk.path[0] = '\0';
  bool is_there = real != NULL && rf_kernel_finds(call, &walk, real);
  return mark(call, is_there ? NULL : entry->node);
}

long rf_on_getcwd(const rf_call *call) {
  rf_walk walk;
  int error = rf_walk_text(call, AT_FDCWD, "", AT_EMPTY_PATH, &walk);
  if (walk.is_plain) return RF_PASS_ON;
  if (error != 0 || walk.entry.node->is_gone) return -ENOENT;
  char *path = rf_path_of(walk.entry.node);
  size_t size = strlen(path) + 1;
  error = size > (size_t)call->words[1] ? -ERANGE : rf_deliver(call, call->words[0], path, size);
  free(path);
  return error != 0 ? error : (long)size;
}
