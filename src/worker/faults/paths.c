#include "worker/faults/paths.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "worker/faults/stacks.h"
#include "worker/harness/run.h"
#include "worker/sched/real.h"

static char first_folder[PATH_MAX];

void rf_paths_set_up(void) {
  if (getcwd(first_folder, sizeof first_folder) == NULL) first_folder[0] = '\0';
}

static void path_of_file(int file, char path[PATH_MAX]) {
  char link[48];
  snprintf(link, sizeof link, "/proc/thread-self/fd/%d", file);
  ssize_t size = readlink(link, path, PATH_MAX - 1);
  path[size > 0 ? size : 0] = '\0';
}

// By its words alone, since the file may not be there yet, and realpath allocates.
static void make_absolute(const char *folder, const char *path, char whole[PATH_MAX]) {
  char joined[2 * PATH_MAX];
  snprintf(joined, sizeof joined, "%s/%s", path[0] == '/' ? "" : folder, path);
  size_t used = 0;
  for (char *rest = joined, *word; (word = strsep(&rest, "/")) != NULL;) {
    if (strcmp(word, "..") == 0) {
      const char *slash = memrchr(whole, '/', used);
      used = slash != NULL ? (size_t)(slash - whole) : 0;
    } else if (word[0] != '\0' && strcmp(word, ".") != 0 && used + strlen(word) + 2 < PATH_MAX) {
      used += (size_t)snprintf(whole + used, PATH_MAX - used, "/%s", word);
    }
  }
  whole[used] = '\0';
}

static bool is_at_or_under(const char *named, const char *path) {
  char top[PATH_MAX];
  make_absolute(first_folder, named, top);
  size_t length = strlen(top);
  return strncmp(path, top, length) == 0 && (path[length] == '\0' || path[length] == '/');
}

bool rf_is_wanted_path(int folder, const char *path) {
  RF_UNSEEN;
  RF_KEEP_ERRNO;
  const char *named = rf_share->job.terms.paths;
  if (path == NULL) return false;
  char start[PATH_MAX] = "/relative";
  if (named[0] != '\0' && folder != AT_FDCWD) path_of_file(folder, start);
  if (named[0] != '\0' && folder == AT_FDCWD && getcwd(start, sizeof start) == NULL) return false;
  char whole[PATH_MAX];
  make_absolute(start, path, whole);
  return named[0] != '\0' ? rf_any_in_list(named, is_at_or_under, whole)
                          : !rf_any_in_list("/proc:/sys:/dev", is_at_or_under, whole);
}

bool rf_is_wanted_file(int file) {
  const char *named = rf_share->job.terms.paths;
  if (named[0] == '\0') return true;
  char path[PATH_MAX];
  path_of_file(file, path);
  const char *alias = file == STDIN_FILENO ? "/dev/stdin" : "/dev/stdout";
  return rf_any_in_list(named, is_at_or_under, path) ||
         (file <= STDOUT_FILENO && rf_any_in_list(named, is_at_or_under, alias));
}
